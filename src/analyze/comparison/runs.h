/* runs.h: what the passes of a comparison share. Ranks and steps are indexes into a cluster's. */
#pragma once
#include "analyze/comparison/comparison.h"
#include "analyze/comparison/series.h"
#include "analyze/replay/replay.h"

typedef struct {
    const rs_chain *chain;
    const rs_matching *matching;
    const rs_cluster *cluster;
    double *steps_ns; /* NaN for the steps that do not count */
    rs_series step;
    bool overlooks_ranks;    /* it seems whole, but the other run shows that the job has more */
    const rs_cluster *twins; /* the other run, when a rank has the same job there; else NULL */
} rs_compared;

static inline bool rs_counts_step(const rs_compared *run, uint32_t step)
{
    return step != RS_NONE && !isnan(run->steps_ns[step]);
}

/* A mean over other ranks would show a change where only the capture differs. */
static inline bool rs_counts_in_mean(const rs_compared *run, const rs_rank *rank)
{
    return !run->twins || rs_cluster_rank(run->twins, rank->id);
}

/* Without tasks, a wait for members that were not captured passes for transfer. */
static inline bool rs_knows_waiting(const rs_compared *run, const rs_call *call)
{
    const rs_instance *instance = rs_seat_count(call) ? rs_instance_of(run->matching, call) : NULL;
    return !isnan(call->wait_ns) && !run->overlooks_ranks &&
           (!instance || !instance->absent || instance->from_tasks || instance->hidden_ns > 0);
}

/* The place in `other` of a rank of `run`, or RS_NONE. */
static inline uint32_t rs_twin_of(const rs_compared *run, uint32_t rank, const rs_compared *other)
{
    return rs_rank_index(other->cluster, run->cluster->ranks.at[rank].id);
}

/* By their members alone. */
bool rs_have_same_groups(const rs_compared *runs);

/* The tables. Each takes both runs, in the order of rs_side. */
void rs_compare_times(const rs_compared *runs, rs_run_changes *changes);
void rs_compare_groups(const rs_compared *runs, rs_arena *arena, rs_run_changes *changes);
void rs_compare_operators(const rs_compared *runs, rs_run_changes *changes);
/* The shapes that make most of the change of the operators of this name, or NULL. */
const char *rs_shapes_to_blame(const rs_run_changes *changes, const char *name);

/* Adds the causes by undoing each in a replay of the slower run. False when that cannot be replayed. */
bool rs_find_causes_by_replay(const rs_compared *runs, rs_arena *arena, rs_run_changes *changes);
