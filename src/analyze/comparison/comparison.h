/* comparison.h: how the step changed between two runs, and what changed it. docs/compare.md has the method.
 * Times are nanoseconds per step, with NaN for what a side does not have; ranks are global ids. */
#pragma once
#include "analyze/replay/chain.h"
#include "analyze/selection.h"

typedef enum { RS_BASELINE, RS_NEW, RS_SIDE_COUNT } rs_side;

/* The first four add up to the step. Communication is waiting and transfer together, as far as no computing
 * covers them, and is known even where the two cannot be told apart. */
typedef enum {
    RS_SPENT_COMPUTING,
    RS_SPENT_WAITING,
    RS_SPENT_TRANSFER,
    RS_SPENT_IDLE,
    RS_SPENT_COMMUNICATION,
    RS_SPENT_COUNT
} rs_spent;

/* One figure on both sides. */
typedef struct {
    double ns[RS_SIDE_COUNT];
} rs_both;

static inline double rs_difference(rs_both both)
{
    return both.ns[RS_NEW] - both.ns[RS_BASELINE];
}

/* What a side lacks counts as nothing here, so that what came or went is ranked by its size. */
static inline double rs_gross_difference(rs_both both)
{
    return (isnan(both.ns[RS_NEW]) ? 0 : both.ns[RS_NEW]) -
           (isnan(both.ns[RS_BASELINE]) ? 0 : both.ns[RS_BASELINE]);
}

/* Of one rank, or the mean over those of a stage or of a run. */
typedef struct {
    int32_t id;
    bool present[RS_SIDE_COUNT];
    rs_both spent[RS_SPENT_COUNT];
} rs_time_row;

/* The mean over its captured members of their time in its operations, covered by computing or not. */
typedef struct {
    const char *kind;   /* may be NULL */
    rs_rank_list ranks; /* empty for all groups of a kind */
    rs_both time, waiting, transfer;
} rs_group_row;

/* The mean over the ranks that have kernels. */
typedef struct {
    const char *name, *shapes; /* no shapes unless both sides record them */
    rs_both time;
    double calls[RS_SIDE_COUNT];
} rs_operator_change;

typedef struct {
    rs_spent part;
    double ns;                 /* what it adds to the step */
    rs_both own;               /* its own time, as a mean over its ranks or groups */
    rs_rank_list ranks;        /* empty when it is spread over the job */
    int32_t stage;             /* that holds all of `ranks`, or RS_NO_RANK */
    const char *name, *shapes; /* of an operator; with shapes when one set of them makes most of the change */
    const char *groups;        /* the kinds of group whose transfers changed; may be NULL */
} rs_cause;

typedef struct {
    rs_both step;
    double noise_ns; /* what the scatter between steps could make of the difference; NaN when unknown */
    size_t step_counts[RS_SIDE_COUNT];
    bool same_layout;                 /* a rank has the same job on both sides */
    bool same_operators;              /* the two name their kernels alike, so they can be compared */
    bool replayed;                    /* else the causes are differences of the mean rank */
    rs_time_row mean_rank;            /* where a slow rank shows as the others' waiting */
    double caused_ns[RS_SPENT_COUNT]; /* the change by its cause, where it shows as computing */
    RS_VEC(rs_cause) causes;          /* the largest in the change's direction first */
    RS_VEC(rs_time_row) ranks, stages;
    RS_VEC(rs_group_row) groups, group_kinds; /* these and the operators: the largest difference first */
    RS_VEC(rs_operator_change) operators;
} rs_run_changes;

static inline bool rs_tells_waiting(const rs_run_changes *changes)
{
    return !isnan(rs_difference(changes->mean_rank.spent[RS_SPENT_WAITING]));
}

/* Of the selections, only the step counts. Lists and strings last as long as the arena and the clusters. */
void rs_compare_runs(const rs_chain *const chains[RS_SIDE_COUNT],
                     const rs_selection *const selections[RS_SIDE_COUNT], rs_arena *arena,
                     rs_run_changes *changes);
void rs_run_changes_free(rs_run_changes *changes);
