/* plan_placement.h: which expert each slot of one layer holds, and the greedy ways to fill the slots. */
#pragma once
#include "base/memory.h"

/* Nodes divide groups and devices, groups divide experts, devices divide slots, and a device has no more
 * slots than its node has experts. */
typedef struct {
    int32_t experts, slots, devices, nodes, groups;
} rs_plan_sizes;

/* Loads that differ by less than this share are equal but for rounding. */
#define RS_LOAD_ROUNDING 1e-12

typedef struct {
    rs_plan_sizes sizes;
    int32_t device_slots, node_devices, node_groups, group_experts;
    const double *expert_loads;
    int32_t *groups;  /* node after node */
    int32_t *experts; /* of each slot, device after device */
    int32_t *copies;  /* of each expert */
    double *slot_loads, *device_loads;
} rs_placement;

/* Its slots are yet to be filled. */
rs_placement rs_placement_new(rs_plan_sizes sizes, const double *expert_loads);
void rs_placement_copy(rs_placement *to, const rs_placement *from);
void rs_placement_free(rs_placement *placement);

/* Works out a node's copies and loads from the experts of its slots. */
void rs_placement_weigh(rs_placement *placement, int32_t node);
int32_t rs_busiest_device(const rs_placement *placement, int32_t first, int32_t count);
double rs_node_peak(const rs_placement *placement, int32_t node);
double rs_placement_peak(const rs_placement *placement);
/* How many slots of the device hold the expert. */
int32_t rs_copies_on(const rs_placement *placement, int32_t device, int32_t expert);
double rs_group_load(const rs_placement *placement, int32_t group);

/* The method of DeepSeek's EPLB. A device may get an expert twice. */
void rs_place_as_eplb(rs_placement *placement);
/* Fills a node with the experts of its groups, so that no device gets one twice. */
void rs_place_apart(rs_placement *placement, int32_t node);
/* No placement of these sizes has a lower peak. */
double rs_peak_bound(const rs_placement *placement);

static inline int32_t rs_node_expert(const rs_placement *placement, int32_t node, int32_t index)
{
    int32_t size = placement->group_experts;
    return placement->groups[node * placement->node_groups + index / size] * size + index % size;
}
