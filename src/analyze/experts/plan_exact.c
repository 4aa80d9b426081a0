#include "analyze/experts/plan_search.h"
#include "base/sort.h"

enum { MOST_SLOTS = 32, NO_NODE = -1 };

/* Experts are placed from heaviest to lightest. */
typedef struct {
    rs_placement *best;
    double limit, total;
    int64_t steps;
    bool has_found;
    int32_t order[MOST_SLOTS], experts[MOST_SLOTS], node_of_group[MOST_SLOTS];
    struct {
        int32_t groups, spare_slots;
    } nodes[MOST_SLOTS];
    struct {
        int32_t used;
        double load;
    } devices[MOST_SLOTS];
} search;

static void place_expert(search *s, int32_t turn);

static int by_falling_load(const void *a, const void *b, const void *context)
{
    const double *loads = context;
    return RS_ORDER(loads[*(const int32_t *)b], loads[*(const int32_t *)a]);
}

static void keep(search *s)
{
    rs_placement *p = s->best;
    for (int32_t slot = 0; slot < p->sizes.slots; slot++)
        p->experts[slot] = s->experts[slot];
    for (int32_t node = 0, count = 0; node < p->sizes.nodes; node++) {
        for (int32_t group = 0; group < p->sizes.groups; group++)
            if (s->node_of_group[group] == node)
                p->groups[count++] = group;
        rs_placement_weigh(p, node);
    }
    s->limit = rs_placement_peak(p) * (1 - 1e-9);
    s->has_found = true;
}

/* Whether all the load can still fit below the limit, and all the slots can still be filled. */
static bool has_room(const search *s, int32_t turn)
{
    const rs_placement *p = s->best;
    double room = 0;
    for (int32_t device = 0; device < p->sizes.devices; device++) {
        int32_t open = p->device_slots - s->devices[device].used;
        if (s->devices[device].load > s->limit || open > p->sizes.experts - turn)
            return false;
        room += open ? s->limit : s->devices[device].load;
    }
    return room >= s->total * (1 - RS_LOAD_ROUNDING);
}

/* Puts `left` more copies of the turn's expert on different devices from `first` up to `end`. */
static void place_copies(search *s, int32_t turn, double load, int32_t left, int32_t first, int32_t end)
{
    if (!left) {
        place_expert(s, turn + 1);
        return;
    }
    int32_t size = s->best->device_slots;
    for (int32_t device = first; device + left <= end && s->steps-- > 0; device++) {
        double before = s->devices[device].load;
        int32_t used = s->devices[device].used;
        bool is_like_last =
            device > first && s->devices[device - 1].used == used && s->devices[device - 1].load == before;
        if (used == size || before + load > s->limit || is_like_last)
            continue;
        s->experts[device * size + s->devices[device].used++] = s->order[turn];
        s->devices[device].load += load;
        place_copies(s, turn, load, left - 1, device + 1, end);
        s->devices[device].load = before;
        s->devices[device].used = used;
    }
}

static void place_on_node(search *s, int32_t turn, int32_t node)
{
    int32_t devices = s->best->node_devices, spare = s->nodes[node].spare_slots;
    for (int32_t copies = 1; copies <= devices && copies <= spare + 1; copies++) {
        s->nodes[node].spare_slots = spare + 1 - copies;
        place_copies(s, turn, s->best->expert_loads[s->order[turn]] / copies, copies, node * devices,
                     (node + 1) * devices);
    }
    s->nodes[node].spare_slots = spare;
}

static void place_expert(search *s, int32_t turn)
{
    const rs_placement *p = s->best;
    if (!has_room(s, turn))
        return;
    if (turn == p->sizes.experts) {
        keep(s);
        return;
    }
    int32_t *home = &s->node_of_group[s->order[turn] / p->group_experts];
    if (*home != NO_NODE) {
        place_on_node(s, turn, *home);
        return;
    }
    /* Empty nodes are alike, so only the first is tried. */
    for (int32_t node = 0; node < p->sizes.nodes && (!node || s->nodes[node - 1].groups); node++) {
        if (s->nodes[node].groups == p->node_groups)
            continue;
        *home = node;
        s->nodes[node].groups++;
        place_on_node(s, turn, node);
        s->nodes[node].groups--;
    }
    *home = NO_NODE;
}

bool rs_search_every_placement(rs_placement *placement, double limit, int64_t steps)
{
    rs_plan_sizes sizes = placement->sizes;
    if (sizes.slots > MOST_SLOTS)
        return false;
    search s = {.best = placement, .limit = limit, .steps = steps};
    for (int32_t i = 0; i < sizes.experts; i++) {
        s.order[i] = i;
        s.total += placement->expert_loads[i];
        s.node_of_group[i] = NO_NODE;
        s.nodes[i].spare_slots = (sizes.slots - sizes.experts) / sizes.nodes;
    }
    rs_sort(s.order, (size_t)sizes.experts, sizeof *s.order, by_falling_load, placement->expert_loads);
    place_expert(&s, 0);
    return s.has_found;
}

void rs_search_node(rs_placement *placement, int32_t node, double limit, int64_t steps)
{
    rs_plan_sizes all = placement->sizes,
                  sizes = {all.experts / all.nodes, all.slots / all.nodes, placement->node_devices, 1, 1};
    if (sizes.slots > MOST_SLOTS)
        return;
    double loads[MOST_SLOTS];
    for (int32_t i = 0; i < sizes.experts; i++)
        loads[i] = placement->expert_loads[rs_node_expert(placement, node, i)];
    rs_placement own = rs_placement_new(sizes, loads);
    if (rs_search_every_placement(&own, limit, steps)) {
        for (int32_t slot = 0; slot < sizes.slots; slot++)
            placement->experts[node * sizes.slots + slot] =
                rs_node_expert(placement, node, own.experts[slot]);
        rs_placement_weigh(placement, node);
    }
    rs_placement_free(&own);
}
