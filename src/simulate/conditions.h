/* conditions.h: what the faults and the lasting noise make of each rank in one step. A new kind of fault is
 * one more case here. */
#pragma once
#include "simulate/program.h"

/* No kernel, launch or transfer takes longer, so that absurd factors cannot overflow a clock. */
#define RS_SIM_LONGEST_NS 5e10

/* How a fault enters a run. A factor of 1 leaves it out. */
typedef struct {
    double factor;
    bool repaired; /* an imbalance keeps its work, spread evenly, and an incast its sends; any other fault is
                      gone */
} rs_sim_dose;

typedef struct {
    double device, launch, loader, port; /* how many times as long as usual each takes */
    rs_sim_load load;
} rs_sim_rank_conditions;

typedef struct {
    const rs_sim_fault *fault;
    double factor;
} rs_sim_strength;

typedef struct {
    int32_t step;
    rs_sim_rank_conditions *ranks;
    RS_VEC(rs_sim_strength) slow_links, slow_kernels, hot_experts;
    bool unhindered; /* an incast's sends pass as if each had the cable to itself */
} rs_sim_conditions;

/* `doses` has one for each of the job's faults. */
rs_sim_conditions rs_sim_conditions_of(const rs_sim_job *job, const rs_sim_program *programs,
                                       const rs_sim_dose *doses, int32_t step);
void rs_sim_conditions_free(rs_sim_conditions *conditions);
/* What the rank has to work on in one kernel. */
rs_sim_load rs_sim_kernel_load(const rs_sim_job *job, const rs_sim_conditions *now, int32_t rank,
                               const rs_sim_instruction *instruction);
/* How many times as long as usual the rank takes for the kernel. */
double rs_sim_kernel_factor(const rs_sim_conditions *now, int32_t rank, const rs_sim_kernel *kernel);
/* 1 when the fault does not touch the link between these ranks. */
double rs_sim_link_factor(const rs_sim_job *job, const rs_sim_strength *slow, int32_t from, int32_t to);
