/* cluster.h: all ranks of one profile, and what holds across them. */
#pragma once
#include "model/rank.h"
#include "model/strategy.h"

typedef enum { RS_NO, RS_YES, RS_UNCERTAIN } rs_answer;

/* How a group's members are known. */
typedef enum {
    RS_MEMBERS_RECORDED,
    RS_MEMBERS_INFERRED, /* evenly spaced, as the captured members and the peers that they name suggest */
    RS_MEMBERS_OBSERVED, /* only the captured ranks that used it: there may be more */
    RS_MEMBERS_IMPLIED   /* by a strategy, without a profile */
} rs_members_source;

typedef struct {
    uint64_t id;
    const char *name, *label, *kind; /* may be NULL */
    rs_rank_list members;
    rs_members_source source;
    int32_t least_size;    /* more than the members' count when links name positions beyond them */
    bool complete;         /* no member can be missing */
    bool kind_is_inferred; /* from the strategy or the traffic, not from a label */
    rs_answer cross_host;
} rs_group;

typedef enum {
    RS_STRATEGY_PROFILE,
    RS_STRATEGY_INFERRED,
    RS_STRATEGY_USER,
    RS_STRATEGY_SAVED
} rs_strategy_source;

typedef struct {
    rs_strategy strategy;     /* complete */
    unsigned same_algorithms; /* a bit for each that gives the same groups, its own included */
} rs_candidate;

typedef RS_VEC(rs_candidate) rs_candidates;

/* The strategy as far as it is known, and how it stood up to the observed groups. */
typedef struct {
    rs_candidates candidates; /* none when it is unknown, several when it is ambiguous; the first is used */
    rs_strategy_source source;
    bool sizes_are_inferred, ep_is_unknown, contradicted;
    size_t groups_checked, groups_unexplained;
} rs_settled_strategy;

typedef struct {
    RS_VEC(rs_rank) ranks; /* by id, never empty */
    RS_VEC(rs_group) groups;
    RS_VEC(int64_t) step_ids; /* of any rank, ascending */
    rs_format format;
    rs_sizes sizes;                 /* as recorded */
    const int32_t *recorded_stages; /* in the order of `ranks`; NULL when the profile records none */
    rs_settled_strategy strategy;
    int32_t stage_count; /* 0 when unknown */
    int32_t world_size;  /* 0 when not recorded */
    int64_t data_bytes;
    rs_arena arena;
} rs_cluster;

/* NULL when that rank was not captured. */
rs_rank *rs_cluster_rank(const rs_cluster *cluster, int32_t id);
/* The group that `rank` knows by this id, or NULL. */
const rs_group *rs_cluster_group(const rs_cluster *cluster, const rs_rank *rank, uint64_t id);
/* The ids of the captured ranks, in `arena`. */
rs_rank_list rs_cluster_rank_ids(const rs_cluster *cluster, rs_arena *arena);
void rs_cluster_free(rs_cluster *cluster);

static inline bool rs_is_benchmark_profile(const rs_cluster *cluster)
{
    return cluster->ranks.at[0].of_benchmark;
}

static inline const char *rs_group_recorded_kind(const rs_group *group)
{
    return group->kind_is_inferred ? NULL : group->kind;
}

static inline bool rs_group_is(const rs_group *group, const char *kind)
{
    return group && group->kind && strcmp(group->kind, kind) == 0;
}
