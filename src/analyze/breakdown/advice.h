/* advice.h: the 5% rule: ranks that should take equally long, and do not. */
#pragma once
#include "analyze/breakdown/breakdown.h"

typedef struct {
    rs_figure figure;
    int32_t stage;      /* RS_NO_RANK when the ranks were not compared as a stage */
    rs_rank_list ranks; /* those compared */
    rs_distribution range;
    double spread; /* the range over the ranks' mean step */
} rs_advice;

typedef struct {
    RS_VEC(rs_advice) items; /* the widest spread first */
    size_t comparisons;      /* sets of at least two ranks that could be compared */
    bool by_stage;
} rs_advice_list;

/* Recomputes each rank's mean over the steps that all comparable ranks have, unless there is none.
 * `rows` holds the steps of the ranks in `means`, in the same order. */
void rs_keep_to_shared_steps(const rs_breakdowns *rows, rs_breakdowns *means);
/* `rows` has one row for each rank, by id. With `by_stage`, only ranks of one stage are compared. */
void rs_advise(const rs_breakdowns *rows, bool by_stage, rs_arena *arena, rs_advice_list *advice);
