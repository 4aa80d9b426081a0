#include "simulate/job.h"

#include "simulate/incast.h"

const char *const rs_sim_format_names[] = {"ascend-text", "ascend-db", "kineto"};
const char *const rs_sim_fault_names[RS_SIM_FAULT_KINDS] = {
    "slow_device", "slow_host", "slow_link",   "stage_imbalance", "load_imbalance",
    "late_rank",   "incast",    "slow_kernel", "expert_imbalance"};
const char *const rs_sim_case_names[RS_SIM_INCAST_CASES] = {"npu_incast", "switch_one_group",
                                                            "switch_multi_group"};

rs_sim_job rs_sim_job_default(void)
{
    return (rs_sim_job){.tp = 2,
                        .cp = 1,
                        .ep = 1,
                        .dp = 4,
                        .pp = 2,
                        .steps = 5,
                        .layers = 2,
                        .micro_batches = 4,
                        .ranks_per_host = 8,
                        .lasting_noise = 0.01,
                        .segment_noise = 0.03,
                        .skew_ns = 5000000,
                        .seed = 1};
}

static bool check_index(const char *what, int32_t index, int32_t count, rs_error *err)
{
    return index < count ||
           rs_fail(err, RS_ERR_USAGE, "there is no %s %d; the last is %d", what, index, count - 1);
}

static bool check_ranks(const rs_sim_job *job, const rs_ranks *ranks, rs_error *err)
{
    return !ranks->count || check_index("rank", *RS_LAST(*ranks), rs_sim_world_size(job), err);
}

static bool check_fault(const rs_sim_job *job, const rs_sim_fault *fault, rs_error *err)
{
    if (fault->steps.count && (fault->steps.at[0] < 1 || *RS_LAST(fault->steps) > job->steps))
        return rs_fail(err, RS_ERR_USAGE, "the steps are 1 to %d", job->steps);
    if (fault->kind == RS_SIM_STAGE_IMBALANCE && job->pp == 1)
        return rs_fail(err, RS_ERR_USAGE, "it needs two stages or more; raise pp in --strategy");
    if (fault->kind == RS_SIM_LOAD_IMBALANCE && job->dp == 1)
        return rs_fail(err, RS_ERR_USAGE, "it needs two replicas or more; raise dp in --strategy");
    if (fault->kind == RS_SIM_EXPERT_IMBALANCE && job->ep == 1)
        return rs_fail(err, RS_ERR_USAGE, "it needs experts on two ranks or more; raise ep in --strategy");
    if (fault->kind == RS_SIM_EXPERT_IMBALANCE && fault->factor > job->ep)
        return rs_fail(err, RS_ERR_USAGE, "at a factor of ep (%d), one rank has all the tokens", job->ep);
    if (fault->peer != RS_SIM_UNSET && (fault->ranks.count != 1 || fault->ranks.at[0] == fault->peer))
        return rs_fail(err, RS_ERR_USAGE, "a pair is one rank and another as its peer");
    return check_ranks(job, &fault->ranks, err) &&
           check_index("rank", fault->peer, rs_sim_world_size(job), err) &&
           check_index("host", fault->host, rs_sim_host_count(job), err) &&
           check_index("stage", fault->stage, job->pp, err) &&
           check_index("ep_rank", fault->ep_rank, job->ep, err) &&
           check_index("replica", fault->replica, job->dp, err);
}

const rs_sim_incast *rs_sim_incast_of(const rs_sim_job *job)
{
    RS_EACH (const rs_sim_fault, fault, job->faults)
        if (fault->kind == RS_SIM_INCAST)
            return &fault->incast;
    return NULL;
}

static bool prepare_incast(const rs_sim_job *job, rs_sim_fault *fault, rs_error *err)
{
    rs_sim_incast *incast = &fault->incast;
    if (incast != rs_sim_incast_of(job))
        return rs_fail(err, RS_ERR_USAGE, "a job can have only one incast");
    if (!check_ranks(job, &incast->senders, err) ||
        !check_index("rank", incast->target, rs_sim_world_size(job), err) ||
        !check_index("leaf", incast->leaf, job->ranks_per_host, err) ||
        !rs_sim_incast_prepare(job, incast, err))
        return false;
    RS_EACH (const int32_t, sender, incast->senders)
        RS_PUSH(fault->ranks, *sender);
    return true;
}

bool rs_sim_is_hot(const rs_sim_job *job, const rs_sim_fault *fault, int32_t rank, int32_t layer)
{
    int32_t stage = rs_sim_stage_of(job, rank), hot = fault->ep_rank == RS_SIM_ROTATING
                                                          ? (stage * job->layers + layer) % job->ep
                                                          : fault->ep_rank;
    return (fault->stage == RS_SIM_UNSET || fault->stage == stage) &&
           rs_sim_replica_of(job, rank) % job->ep == hot;
}

static bool is_subject(const rs_sim_job *job, const rs_sim_fault *fault, int32_t rank)
{
    if (fault->kind != RS_SIM_EXPERT_IMBALANCE)
        return rs_sim_host_of(job, rank) == fault->host || rs_sim_stage_of(job, rank) == fault->stage ||
               rs_sim_replica_of(job, rank) == fault->replica || rank == fault->peer;
    for (int32_t layer = 0; layer < job->layers; layer++)
        if (rs_sim_is_hot(job, fault, rank, layer))
            return true;
    return false;
}

static void find_ranks(const rs_sim_job *job, rs_sim_fault *fault)
{
    bool hits_all = fault->kind == RS_SIM_SLOW_KERNEL && !fault->ranks.count && fault->host == RS_SIM_UNSET;
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++)
        if (hits_all || is_subject(job, fault, rank))
            RS_PUSH(fault->ranks, rank);
    rs_ranks_make_set(&fault->ranks);
}

bool rs_sim_job_prepare(rs_sim_job *job, rs_error *err)
{
    if ((double)job->tp * job->cp * job->dp * job->pp > RS_MOST_RANKS)
        return rs_fail(err, RS_ERR_USAGE, "tp x cp x dp x pp must be at most %d", RS_MOST_RANKS);
    if (job->dp % job->ep)
        return rs_fail(err, RS_ERR_USAGE, "ep (%d) must divide dp (%d), which includes it", job->ep, job->dp);
    if (job->port_counters && job->format != RS_SIM_ASCEND_DB)
        return rs_fail(err, RS_ERR_USAGE, "only a database holds --port-counters; add --format ascend-db");
    if (!check_ranks(job, &job->omitted, err))
        return rs_wrap(err, "--omit-ranks");
    RS_EACH (rs_sim_fault, fault, job->faults) {
        if (!check_fault(job, fault, err) ||
            (fault->kind == RS_SIM_INCAST && !prepare_incast(job, fault, err)))
            return rs_wrap(err, "--fault %s", fault->spec);
        find_ranks(job, fault);
        for (size_t i = 0; fault->kind == RS_SIM_LATE_RANK && i < fault->ranks.count; i++)
            RS_PUSH(job->omitted, fault->ranks.at[i]);
    }
    rs_ranks_make_set(&job->omitted);
    return job->omitted.count < (size_t)rs_sim_world_size(job) ||
           rs_fail(err, RS_ERR_USAGE, "every rank is omitted or late, so there is nothing to write");
}

void rs_sim_job_free(rs_sim_job *job)
{
    RS_EACH (rs_sim_fault, fault, job->faults) {
        RS_FREE(fault->ranks);
        RS_FREE(fault->steps);
        RS_FREE(fault->incast.senders);
        RS_FREE(fault->incast.receivers);
    }
    RS_FREE(job->faults);
    RS_FREE(job->omitted);
}
