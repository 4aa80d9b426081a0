/* groups.h: the job's communication groups. They are worked out here anew, so that a mistake in the analyses'
 * own layouts cannot hide behind the same mistake in their test data. */
#pragma once
#include "simulate/job.h"

typedef enum {
    RS_SIM_WORLD,
    RS_SIM_DP,
    RS_SIM_DP_CP,
    RS_SIM_CP,
    RS_SIM_MP,
    RS_SIM_TP,
    RS_SIM_PP,
    RS_SIM_EMBEDDING,
    RS_SIM_EP,
    RS_SIM_EXPERT_DP_CP,
    RS_SIM_FIRST_PAIR, /* an incast's first sender with its receiver; the other pairs follow */
    RS_SIM_ROLES = RS_SIM_FIRST_PAIR + RS_SIM_MOST_SENDERS
} rs_sim_role;

typedef struct {
    int32_t count, stride;
} rs_sim_axis;

/* The ranks that differ from `first` along two axes. */
typedef struct {
    int32_t first;
    rs_sim_axis inner, outer;
} rs_sim_group;

/* Whether the framework would have made a group of this role that holds the rank. */
bool rs_sim_has_group(const rs_sim_job *job, rs_sim_role role, int32_t rank);
rs_sim_group rs_sim_group_of(const rs_sim_job *job, rs_sim_role role, int32_t rank);
/* Its place in the order in which the framework makes groups, which profiles use as its name. */
int32_t rs_sim_group_number(const rs_sim_job *job, rs_sim_role role, int32_t rank);

static inline rs_sim_group rs_sim_pair(int32_t a, int32_t b)
{
    return (rs_sim_group){a < b ? a : b, {2, abs(a - b)}, {1, 1}};
}

static inline int32_t rs_sim_group_size(const rs_sim_group *group)
{
    return group->inner.count * group->outer.count;
}

static inline int32_t rs_sim_member(const rs_sim_group *group, int32_t position)
{
    return group->first + position % group->inner.count * group->inner.stride +
           position / group->inner.count * group->outer.stride;
}

static inline int32_t rs_sim_position(const rs_sim_group *group, int32_t rank)
{
    int32_t offset = rank - group->first;
    return offset / group->inner.stride % group->inner.count +
           offset / group->outer.stride % group->outer.count * group->inner.count;
}
