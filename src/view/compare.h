/* compare.h: what changed between two runs, and why. */
#pragma once
#include "analyze/comparison/comparison.h"
#include "view/summary.h"

/* What both clusters must hold. */
#define RS_COMPARE_PARTS RS_ANALYZE_PARTS

typedef enum { RS_APPEARED, RS_WENT, RS_STAYED } rs_finding_fate;

typedef struct {
    rs_finding_fate fate;
    const rs_finding *of[RS_SIDE_COUNT]; /* NULL on the side that lacks it */
} rs_finding_change;

typedef struct {
    rs_question sides[RS_SIDE_COUNT];
    rs_run_changes changes;
    rs_diagnosis diagnoses[RS_SIDE_COUNT];
    RS_VEC(rs_finding_change) findings;
    size_t first_note, note_count; /* its own, in the log */
    double limit;                  /* of the gate, as a fraction; NaN without one */
} rs_run_comparison;

/* Each question has its own cluster and step. The language, arena and log are those of `question`, the new
 * run's. Fails when a side lacks its step. Free `comparison` even then. */
bool rs_view_compare(const rs_question *baseline, const rs_question *question, rs_run_comparison *comparison,
                     rs_error *err);
/* Fails when a step time is unknown, and warns when the noise leaves the gate undecided. */
bool rs_set_gate(rs_run_comparison *comparison, double limit, rs_error *err);
/* The whole document. docs/compare.md lists its fields. */
void rs_compare_json(const rs_run_comparison *comparison, FILE *file);
/* The same without its tables, which grow with the ranks. */
void rs_compare_verdict_json(const rs_run_comparison *comparison, FILE *file);
void rs_run_comparison_free(rs_run_comparison *comparison);

/* As errors, warnings and notes call it. */
static inline const char *rs_side_name(rs_side side)
{
    return side == RS_NEW ? "the new run" : "the baseline";
}

/* Of the step, as a fraction of the baseline's; NaN when unknown. */
double rs_step_change(const rs_run_comparison *comparison);
/* Uncertain when the noise is unknown. */
rs_answer rs_is_beyond_noise(const rs_run_comparison *comparison);
/* The step grew by more than the limit, and not by noise as far as that is known. */
bool rs_fails_gate(const rs_run_comparison *comparison);
