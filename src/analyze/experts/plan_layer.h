/* plan_layer.h: the placement of one layer. Its peak is never above EPLB's, and a device holds an expert
 * twice only where the search finds no other way to keep that promise. */
#pragma once
#include "analyze/experts/plan_placement.h"

/* Loads of devices. */
typedef struct {
    double mean, peak, eplb_peak, bound;
    int32_t repeats; /* slots whose expert their device holds already */
} rs_layer_plan;

/* Fills `experts`, one for each slot. */
rs_layer_plan rs_plan_layer(rs_plan_sizes sizes, const double *expert_loads, int32_t *experts);
/* The same for a layer whose load is not known: each node's experts in order, over and over. */
void rs_place_evenly(rs_plan_sizes sizes, int32_t *experts);
