/* plan.h: copies of the experts and their places, for every layer of a map. An expert's load is the sum over
 * its slots, and its copies share it equally. */
#pragma once
#include "analyze/experts/balance.h"
#include "analyze/experts/plan_layer.h"

/* What the map gives to the shared expert. The plan keeps it, and its sizes and loads leave it out. */
typedef struct {
    int32_t devices;     /* the first ones, which have no other slot */
    bool has_last_slots; /* of all other devices */
    bool is_irregular;   /* there are such slots elsewhere, so none is kept */
} rs_shared_slots;

typedef struct {
    rs_plan_sizes asked, sizes; /* the latter has one node and one group under the global policy */
    rs_shared_slots shared;
    int32_t row_count, idle_rows; /* those without load get the experts in order */
    rs_layer_plan *layers;        /* the loads of an idle one are NaN */
    double *expert_loads;         /* row after row; NaN where there are no counts */
    int32_t *experts;             /* of each slot, row after row */
    rs_layer_plan total;
    rs_layer_balance *layers_before; /* as measured, and of the routed experts alone like the rest */
    double imbalance_before;
} rs_planned_experts;

/* Of `asked`, the experts must be known. Other sizes that are 0 come from the map. The result is in `arena`.
 */
bool rs_plan_experts(const rs_expert_map *map, rs_plan_sizes asked, int threads, rs_arena *arena,
                     rs_planned_experts *plan, rs_error *err);
