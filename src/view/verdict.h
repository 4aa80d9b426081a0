/* verdict.h: the findings, how far the replay behind them can be trusted, and the user's own what-ifs. */
#pragma once
#include "analyze/diagnosis/diagnosis.h"
#include "analyze/replay/what_if.h"
#include "view/matching.h"

enum { RS_VERDICT_PARTS = RS_CHAIN_PARTS | RS_PART_SLOWED_FLOWS };

typedef struct {
    const char *change;
    double step_ns, gain_ns; /* NaN when the replay cannot predict */
} rs_prediction;

typedef struct {
    rs_diagnosis diagnosis;
    rs_match_report report;
    RS_VEC(rs_prediction) predictions;
    bool gains_are_rough; /* members are absent, and nothing shows how they would respond */
} rs_verdict;

/* Fails when a change names ranks or groups that are not there. Free `verdict` even then. */
bool rs_view_verdict(const rs_question *question, const rs_thresholds *thresholds, const rs_changes *changes,
                     rs_verdict *verdict, rs_error *err);
/* Its members of the document. */
void rs_put_verdict(const rs_question *question, const rs_verdict *verdict, rs_json_writer *out);
void rs_verdict_free(rs_verdict *verdict);

/* Says what the data could not tell, and what to collect so that it can. */
void rs_note_what_to_collect(const rs_question *question, const rs_chain *chain, const rs_verdict *verdict);
