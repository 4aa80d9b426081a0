/* selection.h: the steps and ranks that a question is about. */
#pragma once
#include "model/cluster.h"

/* Zero-initialised it selects everything. */
typedef struct {
    bool one_step;
    int64_t step;
    rs_ranks ranks; /* ascending; empty for all */
} rs_selection;

static inline bool rs_selects_step(const rs_selection *selection, int64_t step)
{
    return !selection->one_step || selection->step == step;
}

static inline bool rs_selects_rank(const rs_selection *selection, int32_t rank)
{
    return !selection->ranks.count || rs_ranks_contain(&selection->ranks, rank);
}
