#include "analyze/experts/plan_placement.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* A group, or a copy of an expert. */
typedef struct {
    double load;
    int32_t id;
} item;

rs_placement rs_placement_new(rs_plan_sizes sizes, const double *expert_loads)
{
    return (rs_placement){.sizes = sizes,
                          .device_slots = sizes.slots / sizes.devices,
                          .node_devices = sizes.devices / sizes.nodes,
                          .node_groups = sizes.groups / sizes.nodes,
                          .group_experts = sizes.experts / sizes.groups,
                          .expert_loads = expert_loads,
                          .groups = rs_alloc((size_t)sizes.groups, sizeof(int32_t)),
                          .experts = rs_alloc((size_t)sizes.slots, sizeof(int32_t)),
                          .copies = rs_alloc((size_t)sizes.experts, sizeof(int32_t)),
                          .slot_loads = rs_alloc((size_t)sizes.slots, sizeof(double)),
                          .device_loads = rs_alloc((size_t)sizes.devices, sizeof(double))};
}

void rs_placement_copy(rs_placement *to, const rs_placement *from)
{
    memcpy(to->groups, from->groups, (size_t)to->sizes.groups * sizeof(int32_t));
    memcpy(to->experts, from->experts, (size_t)to->sizes.slots * sizeof(int32_t));
    memcpy(to->copies, from->copies, (size_t)to->sizes.experts * sizeof(int32_t));
    memcpy(to->slot_loads, from->slot_loads, (size_t)to->sizes.slots * sizeof(double));
    memcpy(to->device_loads, from->device_loads, (size_t)to->sizes.devices * sizeof(double));
}

void rs_placement_free(rs_placement *placement)
{
    free(placement->groups);
    free(placement->experts);
    free(placement->copies);
    free(placement->slot_loads);
    free(placement->device_loads);
}

void rs_placement_weigh(rs_placement *p, int32_t node)
{
    int32_t first = node * p->node_devices, end = first + p->node_devices;
    for (int32_t slot = first * p->device_slots; slot < end * p->device_slots; slot++)
        p->copies[p->experts[slot]] = 0;
    for (int32_t slot = first * p->device_slots; slot < end * p->device_slots; slot++)
        p->copies[p->experts[slot]]++;
    for (int32_t device = first; device < end; device++) {
        p->device_loads[device] = 0;
        for (int32_t slot = device * p->device_slots; slot < (device + 1) * p->device_slots; slot++) {
            p->slot_loads[slot] = p->expert_loads[p->experts[slot]] / p->copies[p->experts[slot]];
            p->device_loads[device] += p->slot_loads[slot];
        }
    }
}

int32_t rs_busiest_device(const rs_placement *p, int32_t first, int32_t count)
{
    int32_t busiest = first;
    for (int32_t device = first; device < first + count; device++)
        if (p->device_loads[device] > p->device_loads[busiest])
            busiest = device;
    return busiest;
}

double rs_node_peak(const rs_placement *p, int32_t node)
{
    return p->device_loads[rs_busiest_device(p, node * p->node_devices, p->node_devices)];
}

double rs_placement_peak(const rs_placement *p)
{
    return p->device_loads[rs_busiest_device(p, 0, p->sizes.devices)];
}

int32_t rs_copies_on(const rs_placement *p, int32_t device, int32_t expert)
{
    int32_t count = 0;
    for (int32_t slot = device * p->device_slots; slot < (device + 1) * p->device_slots; slot++)
        count += p->experts[slot] == expert;
    return count;
}

double rs_group_load(const rs_placement *p, int32_t group)
{
    double load = 0;
    for (int32_t i = 0; i < p->group_experts; i++)
        load += p->expert_loads[group * p->group_experts + i];
    return load;
}

static int heaviest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const item *)b)->load, ((const item *)a)->load);
}

static int heaviest_first_by_id(const void *a, const void *b, const void *context)
{
    int order = heaviest_first(a, b, context);
    return order ? order : RS_ORDER(((const item *)a)->id, ((const item *)b)->id);
}

/* From heaviest to lightest, each item goes to the lightest bin that has room. */
static void pack(item *items, int32_t count, int32_t bin_count, int32_t *ids)
{
    int32_t room = count / bin_count;
    struct {
        double load;
        int32_t count;
    } *bins = rs_alloc((size_t)bin_count, sizeof *bins);
    if (room > 1)
        rs_sort(items, (size_t)count, sizeof *items, heaviest_first, NULL);
    for (int32_t i = 0; i < count; i++) {
        int32_t best = 0;
        for (int32_t bin = 1; bin < bin_count; bin++)
            if (bins[bin].count < room && (bins[best].count == room || bins[bin].load < bins[best].load))
                best = bin;
        ids[best * room + bins[best].count++] = items[i].id;
        bins[best].load += items[i].load;
    }
    free(bins);
}

/* Makes `total` copies of the `count` experts at the start of `items`, each time of the one with the most
 * load per copy. Returns the load of the heaviest copy. */
static double replicate(const double *loads, item *items, int32_t count, int32_t total, int32_t most_copies)
{
    int32_t *copies = rs_alloc((size_t)count, sizeof *copies);
    for (int32_t i = 0; i < count; i++) {
        copies[i] = 1;
        items[i].load = loads[items[i].id];
    }
    for (int32_t made = count; made < total; made++) {
        int32_t best = 0;
        for (int32_t i = 1; i < count; i++)
            if (copies[i] < most_copies && (copies[best] == most_copies || items[i].load > items[best].load))
                best = i;
        items[best].load = loads[items[best].id] / ++copies[best];
        items[made].id = best;
    }
    double heaviest = 0;
    for (int32_t i = 0; i < total; i++) {
        items[i] = items[i < count ? i : items[i].id];
        heaviest = fmax(heaviest, items[i].load);
    }
    free(copies);
    return heaviest;
}

static item *copies_of_node(const rs_placement *p, int32_t node, int32_t most_copies)
{
    int32_t count = p->node_groups * p->group_experts, total = p->node_devices * p->device_slots;
    item *items = rs_alloc((size_t)total, sizeof *items);
    for (int32_t i = 0; i < count; i++)
        items[i].id = rs_node_expert(p, node, i);
    replicate(p->expert_loads, items, count, total, most_copies);
    return items;
}

/* The experts in `count` equal runs. */
static item *weighed_runs(const rs_placement *p, int32_t count)
{
    item *runs = rs_alloc((size_t)count, sizeof *runs);
    for (int32_t expert = 0; expert < p->sizes.experts; expert++) {
        int32_t run = expert / (p->sizes.experts / count);
        runs[run] = (item){runs[run].load + p->expert_loads[expert], run};
    }
    return runs;
}

void rs_place_as_eplb(rs_placement *p)
{
    item *groups = weighed_runs(p, p->sizes.groups);
    pack(groups, p->sizes.groups, p->sizes.nodes, p->groups);
    free(groups);
    int32_t total = p->node_devices * p->device_slots;
    for (int32_t node = 0, first = 0; node < p->sizes.nodes; node++, first += total) {
        item *copies = copies_of_node(p, node, INT32_MAX);
        pack(copies, total, p->node_devices, p->experts + first);
        free(copies);
        rs_placement_weigh(p, node);
    }
}

/* Each round deals one copy to each device, the lightest first. Only a round's first expert can have been
 * dealt before, and it has no more copies than there are devices, so it always finds one. */
void rs_place_apart(rs_placement *p, int32_t node)
{
    size_t count = (size_t)p->node_devices;
    item *copies = copies_of_node(p, node, p->node_devices), *next = copies;
    rs_sort(copies, count * (size_t)p->device_slots, sizeof *copies, heaviest_first_by_id, NULL);
    item *devices = rs_alloc(count, sizeof *devices);
    for (int32_t i = 0; i < p->node_devices; i++)
        devices[i].id = node * p->node_devices + i;
    for (int32_t round = 0; round < p->device_slots; round++) {
        rs_sort(devices, count, sizeof *devices, heaviest_first, NULL);
        for (size_t left = count; left--; next++) {
            size_t pick = left;
            while (round && pick && p->experts[devices[pick].id * p->device_slots + round - 1] == next->id)
                pick--;
            item device = devices[pick];
            memmove(devices + pick, devices + pick + 1, (left - pick) * sizeof *devices);
            devices[left] = (item){device.load + next->load, device.id};
            p->experts[device.id * p->device_slots + round] = next->id;
        }
    }
    free(devices);
    free(copies);
    rs_placement_weigh(p, node);
}

/* The heaviest copy that is left when all of `spare` slots go to a run of experts. */
static double copy_bound(const rs_placement *p, int32_t first, int32_t count, int32_t spare)
{
    item *items = rs_alloc((size_t)count + (size_t)spare, sizeof *items);
    for (int32_t i = 0; i < count; i++)
        items[i].id = first + i;
    double heaviest = replicate(p->expert_loads, items, count, count + spare, INT32_MAX);
    free(items);
    return heaviest;
}

/* No packing of `count` whole runs into bins of `room` has a lower peak: the heaviest shares its bin with
 * others, at best the lightest, and of pairs, heavy with light is best. */
static double packing_bound(const rs_placement *p, int32_t count, int32_t room)
{
    item *items = weighed_runs(p, count);
    rs_sort(items, (size_t)count, sizeof *items, heaviest_first, NULL);
    double total = 0, heaviest = 0;
    for (int32_t i = 0; i < count; i++) {
        total += items[i].load;
        heaviest += i == 0 || i > count - room ? items[i].load : 0;
    }
    for (int32_t i = 0; room == 2 && i < count / 2; i++)
        heaviest = fmax(heaviest, items[i].load + items[count - 1 - i].load);
    free(items);
    return fmax(heaviest, total * room / count);
}

double rs_peak_bound(const rs_placement *p)
{
    int32_t spare = p->sizes.slots - p->sizes.experts;
    double bound = fmax(packing_bound(p, p->sizes.groups, p->node_groups) / p->node_devices,
                        spare ? copy_bound(p, 0, p->sizes.experts, spare)
                              : packing_bound(p, p->sizes.experts, p->device_slots));
    for (int32_t group = 0; p->sizes.nodes > 1 && group < p->sizes.groups; group++)
        bound =
            fmax(bound, copy_bound(p, group * p->group_experts, p->group_experts, spare / p->sizes.nodes));
    return bound;
}
