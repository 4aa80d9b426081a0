#include "analyze/experts/plan_search.h"

#include <math.h>

/* With more slots on a device, single trades are fine-grained enough, and pairs too many. */
enum { MOST_SLOTS_FOR_PAIRS = 8, NO_SLOT = -1, DRAWS = 32 };
#define LEAST_GAIN 1e-9

typedef struct {
    rs_placement *now, kept;
    int64_t steps;
    uint64_t random;
} search;

/* One or two slots of the busiest device, for as many of another. */
typedef struct {
    int32_t given[2], taken[2];
    double peak; /* of the two devices afterwards */
} trade;

static int32_t draw(search *s, int32_t count)
{
    s->random = s->random * 6364136223846793005u + 1442695040888963407u;
    return (int32_t)((s->random >> 32) * (uint64_t)count >> 32);
}

static bool may_swap(const rs_placement *p, int32_t a, int32_t b)
{
    return !rs_copies_on(p, a / p->device_slots, p->experts[b]) &&
           !rs_copies_on(p, b / p->device_slots, p->experts[a]);
}

static void swap_ids(int32_t *ids, int32_t a, int32_t b)
{
    int32_t id = ids[a];
    ids[a] = ids[b];
    ids[b] = id;
}

static void swap_slots(rs_placement *p, int32_t a, int32_t b)
{
    double load_a = p->slot_loads[a], load_b = p->slot_loads[b];
    swap_ids(p->experts, a, b);
    p->slot_loads[a] = load_b;
    p->slot_loads[b] = load_a;
    p->device_loads[a / p->device_slots] += load_b - load_a;
    p->device_loads[b / p->device_slots] += load_a - load_b;
}

static double peak_after(const rs_placement *p, int32_t from, int32_t to, double moved)
{
    double a = p->device_loads[from] - moved, b = p->device_loads[to] + moved;
    return a > b ? a : b;
}

static void find_single(search *s, int32_t from, int32_t to, trade *best)
{
    const rs_placement *p = s->now;
    int32_t size = p->device_slots;
    s->steps -= (int64_t)size * size;
    for (int32_t a = from * size; a < (from + 1) * size; a++)
        for (int32_t b = to * size; b < (to + 1) * size; b++) {
            double peak = peak_after(p, from, to, p->slot_loads[a] - p->slot_loads[b]);
            if (peak < best->peak && may_swap(p, a, b))
                *best = (trade){{a, NO_SLOT}, {b, NO_SLOT}, peak};
        }
}

static void find_pair(search *s, int32_t from, int32_t to, trade *best)
{
    const rs_placement *p = s->now;
    int32_t size = p->device_slots;
    s->steps -= (int64_t)size * size * size * size / 4;
    for (int32_t a = from * size; a < (from + 1) * size; a++)
        for (int32_t a2 = from * size; a2 < a; a2++)
            for (int32_t b = to * size; b < (to + 1) * size; b++)
                for (int32_t b2 = to * size; b2 < b; b2++) {
                    double moved =
                        p->slot_loads[a] + p->slot_loads[a2] - p->slot_loads[b] - p->slot_loads[b2];
                    double peak = peak_after(p, from, to, moved);
                    if (peak < best->peak && p->experts[a] != p->experts[a2] &&
                        p->experts[b] != p->experts[b2] && may_swap(p, a, b) && may_swap(p, a2, b2))
                        *best = (trade){{a, a2}, {b, b2}, peak};
                }
}

/* Makes the best trade for the node's busiest device, until there is none. */
static void descend(search *s, int32_t node)
{
    rs_placement *p = s->now;
    int32_t first = node * p->node_devices, end = first + p->node_devices;
    bool has_pairs = p->device_slots >= 4 && p->device_slots <= MOST_SLOTS_FOR_PAIRS;
    while (s->steps > 0) {
        int32_t from = rs_busiest_device(p, first, p->node_devices);
        trade best = {.given = {NO_SLOT}, .peak = p->device_loads[from] * (1 - LEAST_GAIN)};
        s->steps -= 4 * (int64_t)p->node_devices;
        for (int pass = 0; pass <= has_pairs && best.given[0] == NO_SLOT; pass++)
            for (int32_t to = first; to < end; to++)
                if ((p->device_loads[from] + p->device_loads[to]) / 2 < best.peak)
                    (pass ? find_pair : find_single)(s, from, to, &best);
        if (best.given[0] == NO_SLOT)
            break;
        for (int i = 0; i < 2 && best.given[i] != NO_SLOT; i++)
            swap_slots(p, best.given[i], best.taken[i]);
    }
    rs_placement_weigh(p, node);
    s->steps -= 4 * (int64_t)p->node_devices * p->device_slots;
}

/* A random change around the busiest device: a spare copy goes to another expert, or two slots swap. */
static void shake(search *s, int32_t busiest)
{
    rs_placement *p = s->now;
    int32_t node = busiest / p->node_devices, node_slots = p->node_devices * p->device_slots;
    bool moves_copy = p->sizes.slots > p->sizes.experts && draw(s, 4);
    for (int tries = 0; tries < DRAWS; tries++, s->steps -= 8) {
        int32_t a = node * node_slots + draw(s, node_slots);
        int32_t b = draw(s, 2) ? busiest * p->device_slots + draw(s, p->device_slots)
                               : node * node_slots + draw(s, node_slots);
        if (!moves_copy && may_swap(p, a, b)) {
            swap_slots(p, a, b);
            return;
        }
        int32_t slot = draw(s, 4) ? a : b, expert = p->experts[slot == a ? b : a];
        if (moves_copy && p->copies[p->experts[slot]] > 1 &&
            !rs_copies_on(p, slot / p->device_slots, expert)) {
            p->experts[slot] = expert;
            rs_placement_weigh(p, node);
            return;
        }
    }
}

static search begin_descended(rs_placement *p, int64_t steps)
{
    search s = {p, rs_placement_new(p->sizes, p->expert_loads), steps, (uint64_t)steps};
    for (int32_t node = 0; node < p->sizes.nodes; node++)
        descend(&s, node);
    rs_placement_copy(&s.kept, p);
    return s;
}

static void keep_or_undo(search *s, bool keep)
{
    rs_placement_copy(keep ? &s->kept : s->now, keep ? s->now : &s->kept);
    s->steps -= s->now->sizes.slots + 100;
}

void rs_refine_nodes(rs_placement *p, double goal, int64_t steps)
{
    search s = begin_descended(p, steps);
    while (s.steps > 0 && p->node_devices > 1 && rs_placement_peak(p) > goal) {
        int32_t busiest = rs_busiest_device(p, 0, p->sizes.devices), node = busiest / p->node_devices;
        double peak = p->device_loads[busiest];
        for (int32_t shakes = 1 + draw(&s, 2); shakes--;)
            shake(&s, busiest);
        descend(&s, node);
        keep_or_undo(&s, rs_node_peak(p, node) <= peak);
    }
    rs_placement_free(&s.kept);
}

static bool fills_below(search *s, int32_t node, double peak)
{
    rs_placement *p = s->now;
    rs_place_apart(p, node);
    int64_t slots = (int64_t)p->node_devices * p->device_slots,
            experts = (int64_t)p->node_groups * p->group_experts;
    s->steps -= 40 * slots + (slots - experts) * experts;
    descend(s, node);
    return rs_node_peak(p, node) < peak;
}

static double mean_of_node(const rs_placement *p, int32_t node)
{
    double load = 0;
    for (int32_t i = 0; i < p->node_groups; i++)
        load += rs_group_load(p, p->groups[node * p->node_groups + i]);
    return load / p->node_devices;
}

/* Tries each group of the busiest node against each of the others. */
static bool trade_a_group(search *s)
{
    rs_placement *p = s->now;
    int32_t node = rs_busiest_device(p, 0, p->sizes.devices) / p->node_devices;
    double peak = rs_placement_peak(p) * (1 - LEAST_GAIN);
    for (int32_t a = node * p->node_groups; a < (node + 1) * p->node_groups; a++)
        for (int32_t b = 0; b < p->sizes.groups && s->steps > 0; b++) {
            int32_t other = b / p->node_groups;
            if (other == node)
                continue;
            swap_ids(p->groups, a, b);
            bool is_better = fmax(mean_of_node(p, node), mean_of_node(p, other)) < peak &&
                             fills_below(s, node, peak) && fills_below(s, other, peak);
            keep_or_undo(s, is_better);
            if (is_better)
                return true;
        }
    return false;
}

void rs_refine_groups(rs_placement *p, int64_t steps)
{
    if (p->sizes.nodes == 1 || p->node_groups == 1)
        return;
    search s = begin_descended(p, steps);
    while (trade_a_group(&s))
        continue;
    rs_placement_free(&s.kept);
}

/* Swaps the slot with another of its node, or else gives it to that one's expert. */
static bool part_copy(rs_placement *p, int32_t slot, double limit)
{
    int32_t device = slot / p->device_slots, node = device / p->node_devices;
    int32_t node_slots = p->node_devices * p->device_slots;
    for (int32_t other = node * node_slots; other < (node + 1) * node_slots; other++)
        if (peak_after(p, device, other / p->device_slots, p->slot_loads[slot] - p->slot_loads[other]) <=
                limit &&
            may_swap(p, slot, other)) {
            swap_slots(p, slot, other);
            return true;
        }
    for (int32_t i = 0, own = p->experts[slot]; i < p->node_groups * p->group_experts; i++) {
        int32_t expert = rs_node_expert(p, node, i);
        if (rs_copies_on(p, device, expert))
            continue;
        p->experts[slot] = expert;
        rs_placement_weigh(p, node);
        if (rs_node_peak(p, node) <= limit)
            return true;
        p->experts[slot] = own;
    }
    rs_placement_weigh(p, node);
    return false;
}

void rs_part_copies(rs_placement *p)
{
    double limit = rs_placement_peak(p) * (1 + RS_LOAD_ROUNDING);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int32_t slot = 0; slot < p->sizes.slots; slot++)
            if (rs_copies_on(p, slot / p->device_slots, p->experts[slot]) > 1)
                has_changed |= part_copy(p, slot, limit);
    }
}
