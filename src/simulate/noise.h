/* noise.h: random draws that depend only on the seed and on what they are for. So a run without a fault sees
 * the very draws of the run with it, and any thread can draw them again. */
#pragma once
#include "simulate/job.h"

typedef enum {
    RS_SIM_DEVICE_SPEED,
    RS_SIM_HOST_SPEED,
    RS_SIM_PORT_SPEED,
    RS_SIM_SEGMENT_SPEED,
    RS_SIM_KERNEL_JITTER,
    RS_SIM_LAUNCH_JITTER,
    RS_SIM_LOADER_SPEED,
    RS_SIM_TRANSFER_SPEED,
    RS_SIM_END_JITTER,
    RS_SIM_HOST_CLOCK,
    RS_SIM_RANK_CLOCK,
    RS_SIM_FIRST_HEAVY_REPLICA
} rs_sim_purpose;

typedef struct {
    rs_sim_purpose purpose;
    int32_t subject, step, place;
} rs_sim_draw;

/* Above 0 and below 1. */
double rs_sim_uniform(const rs_sim_job *job, rs_sim_draw draw);
/* A log-normal factor around 1. */
double rs_sim_scatter(const rs_sim_job *job, rs_sim_draw draw, double sigma);
/* How far a host's clock is ahead of host 0's. */
int64_t rs_sim_host_clock_ns(const rs_sim_job *job, int32_t host);
/* The same with the rank's own small error in converting device time. */
int64_t rs_sim_rank_clock_ns(const rs_sim_job *job, int32_t rank);
