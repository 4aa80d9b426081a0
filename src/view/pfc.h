/* pfc.h: the answer of `ringside pfc`: a plan, and what the fluid model makes of it. */
#pragma once
#include "analyze/fabric/pfc.h"
#include "model/pfc_plan.h"
#include "view/document.h"

typedef struct {
    const rs_pfc_plan *plan;
    rs_pfc_settings settings; /* complete, with the watermark even when PFC is off */
    rs_pfc_result result;
    int64_t pauses;
    double peak_together; /* of all backlogs; NaN when the history was cut short */
    bool *has_counter;    /* by hop: some path goes on from it */
    bool *is_root;        /* by hop: some pause goes back to it */
} rs_pfc_answer;

/* `most_events` may be 0. Fails when XON is not below the watermark. The plan must outlive the answer. */
bool rs_view_pfc(const rs_question *question, const rs_pfc_plan *plan, size_t most_events,
                 rs_pfc_answer *answer, rs_error *err);
void rs_pfc_answer_free(rs_pfc_answer *answer);
bool rs_pfc_is_over_watermark(const rs_pfc_answer *answer, size_t hop);
/* "contributor" for a flow that passes a root, "victim", or NULL. */
const char *rs_pfc_role(const rs_pfc_answer *answer, size_t flow);
void rs_pfc_json(const rs_question *question, const rs_pfc_answer *answer, FILE *file);

/* pfc_text.c. Amounts are in the plan's units, and "-" when NaN. */
const char *rs_pfc_size_text(const rs_question *question, const rs_pfc_answer *answer, double bytes);
const char *rs_pfc_rate_text(const rs_question *question, const rs_pfc_answer *answer, double rate);
/* In microseconds or ticks, without the unit. */
const char *rs_pfc_time_text(const rs_question *question, const rs_pfc_answer *answer, double time);
/* With the unit. */
const char *rs_pfc_span_text(const rs_question *question, const rs_pfc_answer *answer, double time);
const char *rs_pfc_verdict(const rs_question *question, const rs_pfc_answer *answer);

static inline bool rs_pfc_in_ticks(const rs_pfc_answer *answer)
{
    return answer->plan->units == RS_UNITS_TICKS;
}

/* How many of the model's units of time make one that is shown. */
static inline double rs_pfc_time_unit(const rs_pfc_answer *answer)
{
    return rs_pfc_in_ticks(answer) ? 1 : 1000;
}

static inline bool rs_pfc_has_all_history(const rs_pfc_answer *answer)
{
    return answer->result.history_end_ns == answer->result.end_ns;
}
