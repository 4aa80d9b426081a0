#include "simulate/traffic.h"

#include "base/sort.h"
#include "simulate/fabric.h"

#include <math.h>

/* A direct all-to-all takes its peers on other hosts in rounds, which all members begin together. Each begins
 * on a host at its own like there, so that in a round no two have the same receiver. */
static void take_turns(const rs_sim_job *job, const rs_sim_route *route, int32_t rank, int64_t length_ns,
                       rs_sim_flow *flows, size_t count)
{
    size_t like = 0, turns = 0;
    int64_t left_ns = 0, free_ns = 0;
    int32_t hosts[RS_SIM_MOST_FLOWS];
    rs_sim_flow *crossing[RS_SIM_MOST_FLOWS];
    for (rs_sim_flow *flow = flows; flow < flows + count; flow++) {
        int32_t peer = rs_sim_member(&route->members, flow->peer);
        like += !flow->crosses_hosts && peer < rank;
        if (flow->crosses_hosts && !flow->in_ring) {
            hosts[turns] = rs_sim_host_of(job, peer);
            crossing[turns++] = flow;
            left_ns += flow->duration_ns;
        }
    }
    for (size_t first = 0, end = 0; first < turns; first = end) {
        while (end < turns && hosts[end] == hosts[first])
            end++;
        for (size_t turn = first; turn < end; turn++) {
            rs_sim_flow *flow = crossing[first + (turn - first + like) % (end - first)];
            flow->delay_ns =
                rs_max(free_ns, rs_min(length_ns * (int64_t)turn / (int64_t)turns, length_ns - left_ns));
            free_ns = flow->delay_ns + flow->duration_ns;
            left_ns -= flow->duration_ns;
        }
    }
}

size_t rs_sim_flows_as_run(const rs_sim_timeline *timeline, int32_t step, const rs_sim_meeting *meeting,
                           const rs_sim_instruction *instruction, int32_t rank,
                           rs_sim_flow flows[RS_SIM_MOST_FLOWS])
{
    const rs_sim_route *route = &meeting->route;
    size_t count =
        rs_sim_flows_of(timeline->job, &timeline->conditions[step], route, instruction, rank, flows);
    int32_t first = rs_sim_position(&route->members, rank) / route->block * route->block;
    int64_t start_ns = 0;
    for (int32_t i = first; i < first + route->block; i++)
        start_ns =
            rs_max(start_ns, timeline->arrivals.at[meeting->first_arrival + (size_t)i] + RS_SIM_SETUP_NS);
    if (instruction->op.planted && flows->size_bytes)
        flows->duration_ns = meeting->throttled_ns;
    if (instruction->op.kind == RS_SIM_ALL_TO_ALL)
        take_turns(timeline->job, route, rank, meeting->ring_start_ns - start_ns, flows, count);
    for (rs_sim_flow *flow = flows; flow < flows + count; flow++)
        flow->delay_ns += flow->in_ring ? meeting->ring_start_ns : start_ns;
    return count;
}

static void add_crossings(rs_sim_timeline *timeline, int32_t step, int32_t rank)
{
    const rs_sim_program *program = &timeline->programs[rs_sim_stage_of(timeline->job, rank)];
    RS_EACH (const rs_sim_instruction, each, *program) {
        const rs_sim_event *event =
            &timeline->events[rank][(size_t)step * program->count + (size_t)each->place];
        if (!each->communicates || !event->end_ns)
            continue;
        const rs_sim_meeting *meeting = &timeline->meetings.at[event->meeting];
        rs_sim_flow flows[RS_SIM_MOST_FLOWS];
        size_t count = rs_sim_flows_as_run(timeline, step, meeting, each, rank, flows);
        for (const rs_sim_flow *flow = flows; flow < flows + count; flow++)
            if (flow->crosses_hosts && flow->size_bytes && flow->duration_ns > RS_SIM_FABRIC_LATENCY_NS)
                RS_PUSH(timeline->crossings,
                        (rs_sim_crossing){
                            flow->delay_ns, flow->delay_ns + flow->duration_ns - RS_SIM_FABRIC_LATENCY_NS,
                            flow->size_bytes, rank, rs_sim_member(&meeting->route.members, flow->peer),
                            rs_sim_group_number(timeline->job, each->op.role, rank), each->op.planted});
    }
}

typedef enum { TO_CARD, FROM_LEAF, TO_LEAF } direction;

/* A crossing comes onto a cable, or leaves it. */
typedef struct {
    direction way;
    int32_t target;
    int64_t time_ns;
    bool begins;
    const rs_sim_crossing *crossing;
} change;

typedef RS_VEC(change) changes;
typedef RS_VEC(const rs_sim_crossing *) crossings;

static int by_cable_and_time(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const change *x = a, *y = b;
    return x->way != y->way         ? RS_ORDER(x->way, y->way)
           : x->target != y->target ? RS_ORDER(x->target, y->target)
                                    : RS_ORDER(2 * x->time_ns + x->begins, 2 * y->time_ns + y->begins);
}

static void add_changes(changes *all, direction way, int32_t target, const rs_sim_crossing *crossing)
{
    RS_PUSH(*all, (change){way, target, crossing->start_ns, true, crossing});
    RS_PUSH(*all, (change){way, target, crossing->end_ns, false, crossing});
}

/* What runs from one change to the next. It is an episode when its load is above 1 and it has several
 * senders. */
static rs_sim_episode stretch_after(const rs_sim_job *job, const change *at, const crossings *active)
{
    double capacity =
        RS_SIM_CABLE_BYTES_PER_NS * (at->way == TO_CARD ? 1 : rs_sim_uplinks_of(job, at->target));
    rs_sim_episode stretch = {.kind = at->way == TO_CARD ? RS_SIM_AT_CARD : RS_SIM_ONE_GROUP,
                              .target = at->target,
                              .start_ns = at->time_ns,
                              .end_ns = at[1].time_ns};
    for (size_t i = 0; i < active->count; i++) {
        const rs_sim_crossing *each = active->at[i];
        stretch.load += (double)each->size_bytes / (double)(each->end_ns - each->start_ns) / capacity;
        if (at->way != TO_CARD && each->group != active->at[0]->group)
            stretch.kind = RS_SIM_MULTI_GROUP;
    }
    for (size_t i = 0; stretch.load > 1 && i < active->count; i++)
        RS_PUSH(stretch.senders, active->at[i]->from);
    rs_ranks_make_set(&stretch.senders);
    return stretch;
}

static void sweep(rs_sim_timeline *timeline, int32_t step, const changes *all)
{
    crossings active = {0};
    RS_EACH (const change, at, *all) {
        if (at->begins) {
            RS_PUSH(active, at->crossing);
        } else {
            size_t i = 0;
            while (active.at[i] != at->crossing)
                i++;
            active.at[i] = active.at[--active.count];
        }
        if (active.count < 2 || at[1].time_ns == at->time_ns)
            continue;
        rs_sim_episode stretch = stretch_after(timeline->job, at, &active);
        stretch.step = step;
        if (stretch.senders.count > 1)
            rs_sim_note_overload(&timeline->episodes, &stretch);
        RS_FREE(stretch.senders);
    }
    RS_FREE(active);
}

/* Steps end in a barrier, so each is swept alone. */
void rs_sim_watch_traffic(rs_sim_timeline *timeline)
{
    const rs_sim_job *job = timeline->job;
    for (int32_t step = 1; step <= job->steps; step++) {
        size_t first = timeline->crossings.count;
        for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++)
            add_crossings(timeline, step, rank);
        changes all = {0};
        for (size_t i = first; i < timeline->crossings.count; i++) {
            const rs_sim_crossing *each = &timeline->crossings.at[i];
            int32_t from = rs_sim_leaf_of(job, each->from), to = rs_sim_leaf_of(job, each->to);
            if (each->planted)
                continue;
            add_changes(&all, TO_CARD, each->to, each);
            if (from != to) {
                add_changes(&all, FROM_LEAF, from, each);
                add_changes(&all, TO_LEAF, to, each);
            }
        }
        RS_SORT(all, by_cable_and_time, NULL);
        sweep(timeline, step, &all);
        RS_FREE(all);
    }
}
