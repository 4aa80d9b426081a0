/* job.h: what is to be simulated, and which faults are planted in it. */
#pragma once
#include "base/error.h"
#include "model/rank_list.h"
#include "simulate/kernels.h"

typedef enum { RS_SIM_ASCEND_TEXT, RS_SIM_ASCEND_DB, RS_SIM_KINETO } rs_sim_format;

typedef enum {
    RS_SIM_SLOW_DEVICE,
    RS_SIM_SLOW_HOST,
    RS_SIM_SLOW_LINK,
    RS_SIM_STAGE_IMBALANCE,
    RS_SIM_LOAD_IMBALANCE,
    RS_SIM_LATE_RANK,
    RS_SIM_INCAST,
    RS_SIM_SLOW_KERNEL,
    RS_SIM_EXPERT_IMBALANCE,
    RS_SIM_FAULT_KINDS
} rs_sim_fault_kind;

typedef enum { RS_SIM_ANY_LINK, RS_SIM_INSIDE_HOST, RS_SIM_ACROSS_HOSTS } rs_sim_link;

enum { RS_SIM_UNSET = -1, RS_SIM_ROTATING = -2 };

typedef enum { RS_SIM_AT_CARD, RS_SIM_ONE_GROUP, RS_SIM_MULTI_GROUP, RS_SIM_INCAST_CASES } rs_sim_incast_case;

enum { RS_SIM_MOST_SENDERS = 16 };

/* rs_sim_job_prepare fills in what was not given. */
typedef struct {
    rs_sim_incast_case kind;
    int32_t target, leaf; /* the card, or the switch whose uplink is thin; the other is RS_SIM_UNSET */
    int32_t uplinks;      /* the cables in that uplink */
    rs_ranks senders;     /* a set */
    rs_ranks receivers;   /* one for each sender */
} rs_sim_incast;

typedef struct {
    rs_sim_fault_kind kind;
    const char *spec;                   /* as typed */
    rs_ranks ranks;                     /* a set; rs_sim_job_prepare fills it from host, stage or replica */
    rs_ranks steps;                     /* a set; empty for all */
    int32_t host, stage, replica, peer; /* or RS_SIM_UNSET; the replica may be RS_SIM_ROTATING */
    int32_t ep_rank; /* the place of the hot rank in each expert group; may be RS_SIM_ROTATING too */
    rs_sim_kernel_type kernel;
    rs_sim_link link;
    bool stalls_loader;  /* a slow host is late with each step's data, and launches at the usual pace */
    double factor, cost; /* one of them is 0; the cost is a fraction of the step */
    rs_sim_incast incast;
} rs_sim_fault;

typedef struct {
    const char *folder;
    rs_sim_format format;
    int32_t tp, cp, ep, dp, pp;
    int32_t steps; /* numbered from 1; step 0 warms up and is not written */
    int32_t layers /* of each stage */, micro_batches, extra_kernels, ranks_per_host;
    double lasting_noise, segment_noise;
    int64_t skew_ns;
    uint64_t seed;
    uint64_t run_seed; /* redraws the passing noise; 0 for the first run */
    bool overlap, plain_send, no_metadata, no_trace, port_counters;
    rs_ranks omitted; /* a set; rs_sim_job_prepare adds the late ranks */
    RS_VEC(rs_sim_fault) faults;
} rs_sim_job;

extern const char *const rs_sim_format_names[];
extern const char *const rs_sim_fault_names[RS_SIM_FAULT_KINDS];
extern const char *const rs_sim_case_names[RS_SIM_INCAST_CASES];

/* A healthy job of 16 ranks on two hosts. */
rs_sim_job rs_sim_job_default(void);
/* Checks that the sizes and faults fit each other, and finds each fault's ranks. */
bool rs_sim_job_prepare(rs_sim_job *job, rs_error *err);
void rs_sim_job_free(rs_sim_job *job);
/* A job has one at most. NULL without any. */
const rs_sim_incast *rs_sim_incast_of(const rs_sim_job *job);

static inline int32_t rs_sim_most_factor(rs_sim_fault_kind kind)
{
    return kind == RS_SIM_LOAD_IMBALANCE ? 64 : kind == RS_SIM_INCAST ? 5000 : 100000;
}

/* Ranks are numbered as Megatron does by default: tp, cp, ep, the rest of dp, then pp. */
static inline int32_t rs_sim_stage_size(const rs_sim_job *job)
{
    return job->tp * job->cp * job->dp;
}

static inline int32_t rs_sim_world_size(const rs_sim_job *job)
{
    return rs_sim_stage_size(job) * job->pp;
}

static inline int32_t rs_sim_stage_of(const rs_sim_job *job, int32_t rank)
{
    return rank / rs_sim_stage_size(job);
}

static inline int32_t rs_sim_replica_of(const rs_sim_job *job, int32_t rank)
{
    return rank / (job->tp * job->cp) % job->dp;
}

/* Whether an imbalance of experts gives the rank more tokens in that layer of its stage. */
bool rs_sim_is_hot(const rs_sim_job *job, const rs_sim_fault *fault, int32_t rank, int32_t layer);

static inline int32_t rs_sim_host_of(const rs_sim_job *job, int32_t rank)
{
    return rank / job->ranks_per_host;
}

static inline int32_t rs_sim_device_of(const rs_sim_job *job, int32_t rank)
{
    return rank % job->ranks_per_host;
}

static inline int32_t rs_sim_host_count(const rs_sim_job *job)
{
    return rs_sim_host_of(job, rs_sim_world_size(job) - 1) + 1;
}
