/* replay.h: how long the steps would take if segments and transfers had other lengths.
 *
 *     a call is ready when its rank has worked up to it;  it ends a transfer after the last member is ready
 */
#pragma once
#include "analyze/replay/chain.h"

/* The lengths to replay. A repair or a what-if is a change to them. */
typedef struct {
    float *busy_ns, *idle_ns; /* before each mark */
    float *transfer_scales;   /* of each instance */
    float *hidden_ns;         /* each instance's wait for absent members */
} rs_plan;

typedef struct {
    double *step_ns;   /* NaN for a step that no rank has a leg in */
    double *ready_ns;  /* of each call */
    double *latest_ns; /* the last of those in each instance */
} rs_replay;

/* The lengths as measured. */
rs_plan rs_plan_new(const rs_chain *chain);
void rs_plan_reset(const rs_chain *chain, rs_plan *plan);
/* Nothing shows how absent ranks would respond to a change, so predictions take them never to be late. */
void rs_plan_forget_absent(const rs_chain *chain, rs_plan *plan);
void rs_plan_scale_leg(const rs_leg *leg, float *lengths_ns, double factor);
void rs_plan_free(rs_plan *plan);

/* `replay` is zeroed, or the result of an earlier run, whose room is used again. */
void rs_replay_run(const rs_chain *chain, const rs_plan *plan, rs_replay *replay);
double rs_replay_end(const rs_chain *chain, const rs_plan *plan, const rs_replay *replay, uint32_t index);
void rs_replay_free(rs_replay *replay);

/* The measured steps, by the same definition: from the last end of the step before, less any pause outside
 * the steps, or else from the first start, to the last end. The caller frees them. */
double *rs_measured_steps(const rs_chain *chain);
/* The mean distance between the calls' replayed and measured ends, counted within their steps. */
double rs_replay_end_error(const rs_chain *chain, const rs_plan *plan, const rs_replay *replay);
