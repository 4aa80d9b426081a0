#include "simulate/groups.h"

static rs_sim_group axes_of(const rs_sim_job *job, rs_sim_role role)
{
    int32_t replica = job->tp * job->cp, stage = rs_sim_stage_size(job);
    rs_sim_axis none = {1, 1}, tensor = {job->tp, 1}, context = {job->cp, job->tp},
                pipeline = {job->pp, stage};
    switch (role) {
    case RS_SIM_DP:
        return (rs_sim_group){0, {job->dp, replica}, none};
    case RS_SIM_DP_CP:
        return (rs_sim_group){0, {job->dp * job->cp, job->tp}, none};
    case RS_SIM_CP:
        return (rs_sim_group){0, context, none};
    case RS_SIM_MP:
        return (rs_sim_group){0, tensor, pipeline};
    case RS_SIM_TP:
        return (rs_sim_group){0, tensor, none};
    case RS_SIM_PP:
        return (rs_sim_group){0, pipeline, none};
    case RS_SIM_EMBEDDING:
        return (rs_sim_group){0, job->pp > 1 ? (rs_sim_axis){2, stage * (job->pp - 1)} : none, none};
    case RS_SIM_EP:
        return (rs_sim_group){0, {job->ep, replica}, none};
    case RS_SIM_EXPERT_DP_CP:
        return (rs_sim_group){0, context, {job->dp / job->ep, replica * job->ep}};
    default:
        return (rs_sim_group){0, {rs_sim_world_size(job), 1}, none};
    }
}

/* Its `first` is RS_SIM_UNSET when the job has no such pair. */
static rs_sim_group pair_of(const rs_sim_job *job, rs_sim_role role)
{
    const rs_sim_incast *incast = rs_sim_incast_of(job);
    size_t i = role - RS_SIM_FIRST_PAIR;
    if (!incast || incast->kind == RS_SIM_ONE_GROUP || i >= incast->senders.count)
        return (rs_sim_group){RS_SIM_UNSET, {1, 1}, {1, 1}};
    return rs_sim_pair(incast->senders.at[i], incast->receivers.at[i]);
}

bool rs_sim_has_group(const rs_sim_job *job, rs_sim_role role, int32_t rank)
{
    if (role >= RS_SIM_FIRST_PAIR) {
        rs_sim_group pair = pair_of(job, role);
        return pair.first != RS_SIM_UNSET && (rank == pair.first || rank == rs_sim_member(&pair, 1));
    }
    int32_t stage = rs_sim_stage_of(job, rank);
    if (role == RS_SIM_EMBEDDING)
        return stage == 0 || stage == job->pp - 1;
    return job->ep > 1 || (role != RS_SIM_EP && role != RS_SIM_EXPERT_DP_CP);
}

static int32_t offset_along(rs_sim_axis axis, int32_t rank)
{
    return rank / axis.stride % axis.count * axis.stride;
}

rs_sim_group rs_sim_group_of(const rs_sim_job *job, rs_sim_role role, int32_t rank)
{
    if (role >= RS_SIM_FIRST_PAIR)
        return pair_of(job, role);
    rs_sim_group group = axes_of(job, role);
    group.first = rank - offset_along(group.inner, rank) - offset_along(group.outer, rank);
    return group;
}

static int32_t without_axis(rs_sim_axis axis, int32_t rank)
{
    return rank % axis.stride + rank / (axis.stride * axis.count) * axis.stride;
}

int32_t rs_sim_group_number(const rs_sim_job *job, rs_sim_role role, int32_t rank)
{
    rs_sim_group group = axes_of(job, role);
    int32_t number =
        role >= RS_SIM_FIRST_PAIR ? 0 : without_axis(group.inner, without_axis(group.outer, rank));
    for (rs_sim_role earlier = RS_SIM_WORLD; earlier < role; earlier++) {
        group = axes_of(job, earlier);
        number += earlier == RS_SIM_EMBEDDING ? rs_sim_stage_size(job)
                                              : rs_sim_world_size(job) / rs_sim_group_size(&group);
    }
    return number;
}
