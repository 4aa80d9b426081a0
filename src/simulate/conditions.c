#include "simulate/conditions.h"

#include "simulate/incast.h"
#include "simulate/noise.h"

#include <math.h>

static rs_sim_load usual_load(const rs_sim_job *job)
{
    /* Context parallelism is there for longer sequences, so each rank keeps its number of tokens. */
    return (rs_sim_load){.tokens = RS_SIM_SEQUENCE,
                         .token_pairs = (double)RS_SIM_SEQUENCE * RS_SIM_SEQUENCE * job->cp};
}

/* The width of extra matrix products that take as long as the stage's own micro-batches. */
static double doubling_width(const rs_sim_job *job, const rs_sim_program *program)
{
    rs_sim_load load = usual_load(job), none = {0};
    load.expert_tokens = load.tokens * RS_SIM_EXPERTS_PER_TOKEN;
    load.extra_width = 1;
    double own_ns = 0, column_ns = 0;
    RS_EACH (const rs_sim_instruction, each, *program)
        if (!each->communicates)
            *(each->kernel.type == RS_SIM_EXTRA_MATMUL ? &column_ns : &own_ns) +=
                rs_sim_work_ns(&each->kernel, &load) - rs_sim_work_ns(&each->kernel, &none);
    return own_ns / column_ns;
}

static void burden_stage(const rs_sim_job *job, const rs_sim_program *programs, int32_t stage,
                         rs_sim_dose dose, rs_sim_conditions *now)
{
    double width = (dose.factor - 1) * doubling_width(job, &programs[stage]);
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++)
        now->ranks[rank].load.extra_width += dose.repaired                         ? width / job->pp
                                             : rs_sim_stage_of(job, rank) == stage ? width
                                                                                   : 0;
}

static void burden_replica(const rs_sim_job *job, int32_t replica, rs_sim_dose dose, rs_sim_conditions *now)
{
    if (replica == RS_SIM_ROTATING)
        replica =
            ((int32_t)(job->dp * rs_sim_uniform(job, (rs_sim_draw){RS_SIM_FIRST_HEAVY_REPLICA, 0, 0, 0})) +
             now->step) %
            job->dp;
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++) {
        double share = dose.repaired ? 1.0 / job->dp : rs_sim_replica_of(job, rank) == replica;
        now->ranks[rank].load.tokens *= 1 + share * (dose.factor - 1);
        now->ranks[rank].load.token_pairs *= 1 + share * (dose.factor * dose.factor - 1);
    }
}

static void slow_ranks(const rs_sim_fault *fault, double factor, rs_sim_conditions *now)
{
    RS_EACH (const int32_t, rank, fault->ranks) {
        rs_sim_rank_conditions *own = &now->ranks[*rank];
        if (fault->kind == RS_SIM_SLOW_DEVICE)
            own->device *= factor;
        else if (fault->kind == RS_SIM_LATE_RANK || fault->stalls_loader)
            own->loader *= factor;
        else
            own->launch *= factor;
    }
}

static void size_sends(const rs_sim_job *job, rs_sim_dose dose, rs_sim_conditions *now)
{
    now->unhindered = dose.repaired;
    for (int32_t rank = 0; dose.factor > 1 && rank < rs_sim_world_size(job); rank++)
        now->ranks[rank].load.incast_elements =
            llround(dose.factor * RS_SIM_INCAST_BYTES / RS_SIM_ELEMENT_BYTES);
}

/* Routing is even, so the experts of a group share all its tokens. */
static void route_tokens(const rs_sim_job *job, rs_sim_conditions *now)
{
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++) {
        rs_sim_group group = rs_sim_group_of(job, RS_SIM_EP, rank);
        double *routed = &now->ranks[rank].load.expert_tokens;
        *routed = now->ranks[group.first].load.expert_tokens;
        for (int32_t i = 0; rank == group.first && i < job->ep; i++)
            *routed += now->ranks[rs_sim_member(&group, i)].load.tokens * RS_SIM_EXPERTS_PER_TOKEN / job->ep;
    }
}

rs_sim_conditions rs_sim_conditions_of(const rs_sim_job *job, const rs_sim_program *programs,
                                       const rs_sim_dose *doses, int32_t step)
{
    rs_sim_conditions now = {step, rs_alloc((size_t)rs_sim_world_size(job), sizeof *now.ranks), {0}, false};
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++)
        now.ranks[rank] = (rs_sim_rank_conditions){
            .device = rs_sim_scatter(job, (rs_sim_draw){RS_SIM_DEVICE_SPEED, rank, 0, 0}, job->lasting_noise),
            .launch = rs_sim_scatter(job, (rs_sim_draw){RS_SIM_HOST_SPEED, rank, 0, 0}, job->lasting_noise),
            .loader =
                rs_sim_scatter(job, (rs_sim_draw){RS_SIM_LOADER_SPEED, rank, step, 0}, job->segment_noise),
            .port = rs_sim_scatter(job, (rs_sim_draw){RS_SIM_PORT_SPEED, rank, 0, 0}, job->lasting_noise),
            .load = usual_load(job)};
    for (size_t i = 0; i < job->faults.count; i++) {
        const rs_sim_fault *fault = &job->faults.at[i];
        if (fault->steps.count && !rs_ranks_contain(&fault->steps, step))
            continue;
        if (fault->kind == RS_SIM_STAGE_IMBALANCE)
            burden_stage(job, programs, fault->stage, doses[i], &now);
        else if (fault->kind == RS_SIM_LOAD_IMBALANCE)
            burden_replica(job, fault->replica, doses[i], &now);
        else if (fault->kind == RS_SIM_INCAST)
            size_sends(job, doses[i], &now);
        else if (doses[i].repaired)
            continue;
        else if (fault->kind == RS_SIM_SLOW_LINK)
            RS_PUSH(now.slow_links, (rs_sim_slow_link){fault, doses[i].factor});
        else
            slow_ranks(fault, doses[i].factor, &now);
    }
    route_tokens(job, &now);
    return now;
}

void rs_sim_conditions_free(rs_sim_conditions *conditions)
{
    free(conditions->ranks);
    RS_FREE(conditions->slow_links);
}

double rs_sim_link_factor(const rs_sim_job *job, const rs_sim_slow_link *slow, int32_t from, int32_t to)
{
    const rs_sim_fault *fault = slow->fault;
    rs_sim_link link =
        rs_sim_host_of(job, from) == rs_sim_host_of(job, to) ? RS_SIM_INSIDE_HOST : RS_SIM_ACROSS_HOSTS;
    int ends = rs_ranks_contain(&fault->ranks, from) + rs_ranks_contain(&fault->ranks, to);
    bool touched = (fault->link == RS_SIM_ANY_LINK || fault->link == link) &&
                   ends >= (fault->peer == RS_SIM_UNSET ? 1 : 2);
    return touched ? slow->factor : 1;
}
