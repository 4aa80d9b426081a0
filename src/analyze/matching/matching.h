/* matching.h: which operations of different ranks belong together, who waited for whom, and how the clocks
 * differ. docs/findings.md has the method.
 *
 * Here a *call* is one operation on one rank, and an *instance* the calls that make up one collective or one
 * send with its receive. Times are nanoseconds on the first rank's clock, from its first operation; being
 * small, they are doubles, with NaN for unknown. Ranks, steps and groups are indexes into the cluster's. */
#pragma once
#include "base/statistics.h"
#include "model/cluster.h"

#define RS_MATCHING_PARTS (RS_PART_COMM_OPS | RS_PART_LINKS | RS_PART_WAITS)
#define RS_NONE UINT32_MAX

/* A call's part in an instance. */
typedef struct {
    uint32_t instance;
    uint32_t needs;    /* the one call that it waits for when it leaves early; RS_NONE when it needs all */
    float transfer_ns; /* from when those have arrived until it ends */
} rs_seat;

typedef struct {
    double start_ns, end_ns;
    float wait_ns; /* NaN when neither its partners nor its tasks tell */
    uint32_t op;   /* among its rank's */
    uint32_t rank, step;
    uint32_t group;   /* RS_NONE when not recorded */
    rs_seat seats[2]; /* the second is for a batch with two neighbours; else its instance is RS_NONE */
    rs_comm_kind kind;
} rs_call;

typedef struct {
    uint32_t first, count; /* in `members` */
    uint32_t group;        /* may be RS_NONE */
    uint32_t last;         /* the call that arrived last of those captured */
    int32_t absent;        /* members whose calls were not found */
    int32_t awaited;       /* the id of the absent rank that the rest waited for, or RS_NO_RANK */
    uint32_t sort;         /* equal for instances whose transfers should be equally fast */
    bool is_pair;
    bool is_tie;       /* nobody waited for long enough to call `last` late */
    bool from_tasks;   /* `hidden_ns` is measured, not estimated from like instances */
    float transfer_ns; /* with `hidden_ns` taken off */
    float hidden_ns;   /* what all captured members spent waiting for absent ones */
    float typical_ns;  /* the transfer of like instances, scaled to its size; NaN when there are none */
    float size_bytes;
} rs_instance;

/* What a rank's clock reads more than the first rank's. */
typedef struct {
    double offset_ns, drift; /* at `since_ns` on its own clock, and per nanosecond from there */
    double since_ns;
    double error_ns;
    uint32_t root; /* the rank that it is aligned with; 0 unless no shared operations lead there */
    bool weak;     /* it rests on fewer than five operations */
} rs_clock;

typedef RS_VEC(uint32_t) rs_indexes;

typedef struct {
    const rs_cluster *cluster;
    rs_group *groups; /* the cluster's, with the uncaptured members that its strategy implies */
    int64_t origin_ns;
    RS_VEC(rs_call) calls; /* by rank, step and start */
    uint32_t *first_call;  /* of each rank, and one past the last */
    RS_VEC(rs_instance) instances;
    uint32_t *members;
    rs_clock *clocks;
    double misfit_ns; /* the worst disagreement between the clocks and the operations not used to set them */
    bool lacks_ranks; /* the job had ranks that were not captured */
    bool misses_groups; /* a pipeline names none, and those that span its stages cannot be told */
    rs_arena arena;
} rs_matching;

void rs_match(const rs_cluster *cluster, rs_matching *matching);
void rs_matching_free(rs_matching *matching);
/* Of the time in communication, the part whose waiting is known; NaN without any. */
double rs_matched_share(const rs_matching *matching);
/* An epoch time of one rank as a time of the matching. */
double rs_aligned(const rs_matching *matching, uint32_t rank, int64_t epoch_ns);
/* The index of the step with this id, or RS_NONE. */
uint32_t rs_step_index(const rs_cluster *cluster, int64_t id);
/* The index of the rank with this id, or RS_NONE when it was not captured. */
uint32_t rs_rank_index(const rs_cluster *cluster, int32_t id);

static inline double rs_since(int64_t origin_ns, int64_t epoch_ns)
{
    int64_t ns = rs_subtract(epoch_ns, origin_ns);
    return rs_known(ns) ? (double)ns : (double)epoch_ns - (double)origin_ns;
}

static inline double rs_clock_align(const rs_clock *clock, double own_ns)
{
    return own_ns - clock->offset_ns - clock->drift * (own_ns - clock->since_ns);
}

static inline double rs_call_length(const rs_call *call)
{
    return call->end_ns - call->start_ns;
}

static inline const rs_comm_op *rs_call_op(const rs_matching *matching, const rs_call *call)
{
    return &matching->cluster->ranks.at[call->rank].comm_ops.at[call->op];
}

static inline const rs_call *rs_member(const rs_matching *matching, const rs_instance *instance, uint32_t i)
{
    return &matching->calls.at[matching->members[instance->first + i]];
}

static inline const rs_instance *rs_instance_of(const rs_matching *matching, const rs_call *call)
{
    return &matching->instances.at[call->seats[0].instance];
}

static inline size_t rs_seat_count(const rs_call *call)
{
    return (call->seats[0].instance != RS_NONE) + (size_t)(call->seats[1].instance != RS_NONE);
}

/* NULL for RS_NONE. */
static inline const rs_group *rs_group_at(const rs_matching *matching, uint32_t group)
{
    return group == RS_NONE ? NULL : &matching->groups[group];
}
