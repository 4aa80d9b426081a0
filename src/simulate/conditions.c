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
    rs_sim_conditions now = {.step = step,
                             .ranks = rs_alloc((size_t)rs_sim_world_size(job), sizeof *now.ranks)};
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
            RS_PUSH(now.slow_links, (rs_sim_strength){fault, doses[i].factor});
        else if (fault->kind == RS_SIM_SLOW_KERNEL)
            RS_PUSH(now.slow_kernels, (rs_sim_strength){fault, doses[i].factor});
        else if (fault->kind == RS_SIM_EXPERT_IMBALANCE)
            RS_PUSH(now.hot_experts, (rs_sim_strength){fault, doses[i].factor});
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
    RS_FREE(conditions->slow_kernels);
    RS_FREE(conditions->hot_experts);
}

rs_sim_load rs_sim_kernel_load(const rs_sim_job *job, const rs_sim_conditions *now, int32_t rank,
                               const rs_sim_instruction *instruction)
{
    const double least_share = 1.0 / RS_SIM_SEQUENCE; /* a kernel without a token would not be run */
    rs_sim_load load = now->ranks[rank].load;
    if (!instruction->in_experts)
        return load;
    double share = 1;
    RS_EACH (const rs_sim_strength, each, now->hot_experts)
        if (rs_sim_is_hot(job, each->fault, rank, instruction->layer))
            share += each->factor - 1;
        else if (each->fault->stage == RS_SIM_UNSET || each->fault->stage == rs_sim_stage_of(job, rank))
            share -= (each->factor - 1) / (job->ep - 1);
    load.tokens *= fmax(share, least_share);
    load.expert_tokens *= fmax(share, least_share);
    return load;
}

double rs_sim_kernel_factor(const rs_sim_conditions *now, int32_t rank, const rs_sim_kernel *kernel)
{
    double factor = now->ranks[rank].device;
    RS_EACH (const rs_sim_strength, each, now->slow_kernels)
        if (each->fault->kernel == rs_sim_named_type(kernel) && rs_ranks_contain(&each->fault->ranks, rank))
            factor *= each->factor;
    return factor;
}

double rs_sim_link_factor(const rs_sim_job *job, const rs_sim_strength *slow, int32_t from, int32_t to)
{
    const rs_sim_fault *fault = slow->fault;
    rs_sim_link link =
        rs_sim_host_of(job, from) == rs_sim_host_of(job, to) ? RS_SIM_INSIDE_HOST : RS_SIM_ACROSS_HOSTS;
    int ends = rs_ranks_contain(&fault->ranks, from) + rs_ranks_contain(&fault->ranks, to);
    bool touched = (fault->link == RS_SIM_ANY_LINK || fault->link == link) &&
                   ends >= (fault->peer == RS_SIM_UNSET ? 1 : 2);
    return touched ? slow->factor : 1;
}
