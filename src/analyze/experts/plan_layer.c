#include "analyze/experts/plan_layer.h"

#include "analyze/experts/plan_search.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

/* A step is about one comparison of two slots. */
enum { STEPS_PER_SLOT = 8000, EXACT_STEPS = 200000, HARDER = 8 };
/* Counts are no forecast to more digits than this. */
#define NEAR_ENOUGH 1e-4

static void fill_apart(rs_placement *p, const rs_placement *eplb)
{
    rs_placement_copy(p, eplb);
    for (int32_t node = 0; node < p->sizes.nodes; node++)
        rs_place_apart(p, node);
}

static int32_t repeats_on(const rs_placement *p, int32_t first_device, int32_t device_count)
{
    int32_t repeats = 0, size = p->device_slots;
    for (int32_t slot = first_device * size; slot < (first_device + device_count) * size; slot++) {
        int32_t first = slot - slot % size;
        while (p->experts[first] != p->experts[slot])
            first++;
        repeats += first < slot;
    }
    return repeats;
}

/* EPLB's own nodes take the place of those that stay above its peak. */
static void fall_back(rs_placement *p, const rs_placement *eplb, double limit, int64_t steps)
{
    fill_apart(p, eplb);
    rs_refine_nodes(p, limit, steps);
    size_t size = (size_t)p->node_devices * (size_t)p->device_slots;
    for (int32_t node = 0; node < p->sizes.nodes; node++)
        if (rs_node_peak(p, node) > limit) {
            memcpy(p->experts + (size_t)node * size, eplb->experts + (size_t)node * size,
                   size * sizeof *p->experts);
            rs_placement_weigh(p, node);
        }
    rs_part_copies(p);
    rs_refine_nodes(p, 0, steps);
    rs_part_copies(p);
    for (int32_t node = 0; node < p->sizes.nodes; node++)
        if (repeats_on(p, node * p->node_devices, p->node_devices))
            rs_search_node(p, node, rs_placement_peak(p) * (1 + RS_LOAD_ROUNDING),
                           (int64_t)HARDER * EXACT_STEPS);
}

static void improve_on(const rs_placement *eplb, double bound, rs_placement *p)
{
    double limit = rs_placement_peak(eplb) * (1 + RS_LOAD_ROUNDING),
           goal = fmin(bound * (1 + NEAR_ENOUGH), limit);
    int64_t steps = (int64_t)STEPS_PER_SLOT * p->sizes.slots;
    fill_apart(p, eplb);
    rs_refine_groups(p, steps / 2);
    rs_refine_nodes(p, goal, steps);
    rs_search_every_placement(p, rs_placement_peak(p), EXACT_STEPS);
    if (rs_placement_peak(p) > limit)
        rs_refine_nodes(p, limit, HARDER * steps);
    if (rs_placement_peak(p) > limit && !rs_search_every_placement(p, limit, (int64_t)HARDER * EXACT_STEPS))
        fall_back(p, eplb, limit, steps);
}

static int by_id(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

rs_layer_plan rs_plan_layer(rs_plan_sizes sizes, const double *expert_loads, int32_t *experts)
{
    rs_placement eplb = rs_placement_new(sizes, expert_loads), p = rs_placement_new(sizes, expert_loads);
    rs_place_as_eplb(&eplb);
    rs_layer_plan plan = {.eplb_peak = rs_placement_peak(&eplb), .bound = rs_peak_bound(&eplb)};
    improve_on(&eplb, plan.bound, &p);
    plan.peak = rs_placement_peak(&p);
    plan.repeats = repeats_on(&p, 0, sizes.devices);
    for (int32_t expert = 0; expert < sizes.experts; expert++)
        plan.mean += expert_loads[expert] / sizes.devices;
    memcpy(experts, p.experts, (size_t)sizes.slots * sizeof *experts);
    for (int32_t first = 0; first < sizes.slots; first += p.device_slots)
        rs_sort(experts + first, (size_t)p.device_slots, sizeof *experts, by_id, NULL);
    rs_placement_free(&eplb);
    rs_placement_free(&p);
    return plan;
}

void rs_place_evenly(rs_plan_sizes sizes, int32_t *experts)
{
    int32_t node_slots = sizes.slots / sizes.nodes, node_experts = sizes.experts / sizes.nodes;
    for (int32_t slot = 0; slot < sizes.slots; slot++)
        experts[slot] = slot / node_slots * node_experts + slot % node_slots % node_experts;
}
