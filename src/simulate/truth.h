/* truth.h: how strong each planted fault is, and what it truly costs. */
#pragma once
#include "base/json_write.h"
#include "simulate/timeline.h"

typedef struct {
    double factor;
    int64_t cost_ns;       /* per step: what repairing it gains while the other faults stay */
    int64_t cost_alone_ns; /* the same, were it the only fault */
    rs_ranks slowed_ranks; /* for a link: the members of the operations that sent 1 MB or more over it */
    rs_ranks link_ends;    /* and the ranks at either end of those transfers */
} rs_sim_verdict;

typedef struct {
    int64_t step_ns;
    RS_VEC(rs_sim_verdict) faults; /* in the job's order */
    rs_sim_episodes
        episodes; /* by start, which counts from the first communication of the first written rank */
} rs_sim_truth;

/* Finds the factors, records the timeline, and runs the job again without each fault. It fails when a fault
 * cannot reach the cost asked for. Free the truth even then. */
bool rs_sim_truth_find(rs_sim_timeline *timeline, rs_sim_truth *truth, rs_error *err);
void rs_sim_truth_json(const rs_sim_job *job, const rs_sim_truth *truth, FILE *file);
void rs_sim_truth_free(rs_sim_truth *truth);
