/* cluster.h: all ranks of one profile, and what holds across them. */
#pragma once
#include "model/rank.h"

typedef enum { RS_NO, RS_YES, RS_UNCERTAIN } rs_answer;

/* How a group's members are known. */
typedef enum {
    RS_MEMBERS_RECORDED,
    RS_MEMBERS_INFERRED, /* evenly spaced, as the captured members and the peers that they name suggest */
    RS_MEMBERS_OBSERVED  /* only the captured ranks that used it: there may be more */
} rs_members_source;

typedef struct {
    uint64_t id;
    const char *name, *label, *kind; /* may be NULL */
    rs_rank_list members;
    rs_members_source source;
    int32_t least_size; /* more than the members' count when links name positions beyond them */
    bool complete;      /* no member can be missing */
    rs_answer cross_host;
} rs_group;

typedef struct {
    RS_VEC(rs_rank) ranks; /* by id, never empty */
    RS_VEC(rs_group) groups;
    RS_VEC(int64_t) step_ids; /* of any rank, ascending */
    rs_format format;
    rs_sizes sizes;
    rs_answer pipeline_before_data; /* in the order of the ranks, as the recorded groups show it */
    int32_t world_size;             /* 0 when not recorded */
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

static inline bool rs_group_is(const rs_group *group, const char *kind)
{
    return group && group->kind && strcmp(group->kind, kind) == 0;
}
