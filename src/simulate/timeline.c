/* The ranks of a stage run one program, so they take each instruction together. A stage stops only where it
 * needs another stage, and no queue of events is needed. */
#include "simulate/timeline.h"

#include "simulate/fabric.h"
#include "simulate/noise.h"

#include <assert.h>
#include <math.h>

enum {
    LOADER_NS = 1000000,
    LAUNCH_NS = 30000, /* of host time for each kernel or operation */
    LAUNCH_LATENCY_NS = 10000,
    GAP_NS = 1500, /* between two kernels that are both queued */
    SHORTEST_KERNEL_NS = 3000,
    END_JITTER_NS = 30000
};

typedef struct {
    int64_t host_ns, main_stream_ns, side_stream_ns; /* when each is free */
    double segment;                                  /* the noise until the next operation */
} rank_state;

typedef struct {
    const rs_sim_job *job;
    const rs_sim_program *programs;
    const rs_sim_conditions *now;
    rs_sim_timeline *record; /* or NULL */
    rank_state *ranks;
    size_t *places;        /* by stage */
    rs_sim_event *meeting; /* room for the largest group */
} run;

static const rs_sim_instruction *next_of(const run *r, int32_t stage)
{
    return r->places[stage] < r->programs[stage].count ? &r->programs[stage].at[r->places[stage]] : NULL;
}

static int64_t whole_ns(double ns)
{
    return (int64_t)(ns < RS_SIM_LONGEST_NS ? ns : RS_SIM_LONGEST_NS);
}

/* An even scatter around 1, which is cheaper to draw than a normal one. */
static double jitter(const run *r, rs_sim_purpose purpose, int32_t rank, int32_t place, double width)
{
    return 1 + width * (rs_sim_uniform(r->job, (rs_sim_draw){purpose, rank, r->now->step, place}) - 0.5);
}

static void begin_segment(run *r, int32_t rank, int32_t place)
{
    r->ranks[rank].segment = rs_sim_scatter(
        r->job, (rs_sim_draw){RS_SIM_SEGMENT_SPEED, rank, r->now->step, place}, r->job->segment_noise);
}

static rs_sim_event launch(run *r, int32_t rank, const rs_sim_instruction *instruction)
{
    rank_state *state = &r->ranks[rank];
    state->host_ns +=
        whole_ns(LAUNCH_NS * r->now->ranks[rank].launch * state->segment *
                 jitter(r, RS_SIM_LAUNCH_JITTER, rank, instruction->place, 3 * r->job->segment_noise));
    int64_t free_ns = state->main_stream_ns;
    if (instruction->awaits_side_stream || instruction->op.on_side_stream)
        free_ns = rs_max(free_ns, state->side_stream_ns);
    return (rs_sim_event){.launch_ns = state->host_ns,
                          .start_ns = rs_max(free_ns + GAP_NS, state->host_ns + LAUNCH_LATENCY_NS)};
}

static void finish(run *r, int32_t rank, const rs_sim_instruction *instruction, const rs_sim_event *event)
{
    rank_state *state = &r->ranks[rank];
    int64_t *free_ns = instruction->op.on_side_stream || instruction->op.planted ? &state->side_stream_ns
                                                                                 : &state->main_stream_ns;
    *free_ns = rs_max(*free_ns, event->end_ns);
    if (instruction->blocks_host)
        state->host_ns = event->end_ns;
    if (instruction->communicates)
        begin_segment(r, rank, instruction->place + 1);
    if (r->record)
        r->record->events[rank][(size_t)r->now->step * r->programs[rs_sim_stage_of(r->job, rank)].count +
                                (size_t)instruction->place] = *event;
}

static void run_kernel(run *r, int32_t rank, const rs_sim_instruction *instruction)
{
    rs_sim_load load = rs_sim_kernel_load(r->job, r->now, rank, instruction);
    double work_ns = rs_sim_work_ns(&instruction->kernel, &load);
    if (work_ns == 0)
        return;
    rs_sim_event event = launch(r, rank, instruction);
    event.end_ns =
        event.start_ns +
        whole_ns((SHORTEST_KERNEL_NS + work_ns) * rs_sim_kernel_factor(r->now, rank, &instruction->kernel) *
                 r->ranks[rank].segment *
                 jitter(r, RS_SIM_KERNEL_JITTER, rank, instruction->place, r->job->segment_noise));
    finish(r, rank, instruction, &event);
}

static const rs_sim_instruction *next_of_rank(const run *r, int32_t rank)
{
    return next_of(r, rs_sim_stage_of(r->job, rank));
}

/* Returns when the last transfer ends. */
static int64_t transfer(const run *r, rs_sim_meeting *meeting)
{
    const rs_sim_route *route = &meeting->route;
    int64_t block_start_ns = 0, ring_ns = 0;
    int32_t slowest_in_ring = 0;
    for (int32_t i = 0; i < rs_sim_group_size(&route->members); i++) {
        if (i % route->block == 0) {
            block_start_ns = 0;
            for (int32_t member = i; member < i + route->block; member++)
                block_start_ns = rs_max(block_start_ns, r->meeting[member].start_ns + RS_SIM_SETUP_NS);
            meeting->ring_start_ns = rs_max(meeting->ring_start_ns, block_start_ns);
        }
        int32_t rank = rs_sim_member(&route->members, i);
        rs_sim_flow flows[RS_SIM_MOST_FLOWS];
        size_t count = rs_sim_flows_of(r->job, r->now, route, next_of_rank(r, rank), rank, flows);
        for (const rs_sim_flow *flow = flows; flow < flows + count; flow++) {
            int64_t end_ns = block_start_ns + flow->delay_ns + flow->duration_ns;
            if (flow->in_ring && flow->duration_ns > ring_ns) {
                ring_ns = flow->duration_ns;
                slowest_in_ring = i;
            } else if (!flow->in_ring && end_ns > meeting->ring_start_ns) {
                meeting->ring_start_ns = end_ns;
                meeting->last_done = i;
            }
        }
    }
    meeting->last_done = ring_ns ? slowest_in_ring : meeting->last_done;
    return meeting->ring_start_ns + ring_ns;
}

/* `events` has one for each member. */
static void record_meeting(const run *r, rs_sim_meeting meeting, rs_sim_event *events)
{
    if (!r->record)
        return;
    meeting.first_arrival = r->record->arrivals.count;
    for (int32_t i = 0; i < rs_sim_group_size(&meeting.route.members); i++) {
        events[i].meeting = r->record->meetings.count;
        RS_PUSH(r->record->arrivals, events[i].start_ns);
    }
    RS_PUSH(r->record->meetings, meeting);
}

static void leave(run *r, int32_t rank, const rs_sim_instruction *own, rs_sim_event *event, int64_t end_ns)
{
    double late = rs_sim_uniform(r->job, (rs_sim_draw){RS_SIM_END_JITTER, rank, r->now->step, own->place});
    event->end_ns = end_ns + (r->job->segment_noise > 0 ? whole_ns(late * END_JITTER_NS) : 0);
    finish(r, rank, own, event);
}

static void meet(run *r, const rs_sim_op *op, rs_sim_group members)
{
    int32_t size = rs_sim_group_size(&members);
    for (int32_t i = 0; i < size; i++) {
        int32_t rank = rs_sim_member(&members, i);
        r->meeting[i] = launch(r, rank, next_of_rank(r, rank));
    }
    rs_sim_meeting meeting = {.route = rs_sim_route_of(r->job, op, members)};
    int64_t end_ns = transfer(r, &meeting);
    record_meeting(r, meeting, r->meeting);
    for (int32_t i = 0; i < size; i++) {
        int32_t rank = rs_sim_member(&members, i);
        leave(r, rank, next_of_rank(r, rank), &r->meeting[i], end_ns);
    }
}

/* The sender's or the receiver's part in one of the planted sends, which every stage has next. */
static const rs_sim_instruction *planted_part(const run *r, size_t send, int32_t rank)
{
    const rs_sim_instruction *sending = next_of_rank(r, rank) + 2 * send;
    return sending + (rank != sending->op.from);
}

static rs_sim_send begin_send(run *r, size_t index, rs_sim_meeting *meeting, rs_sim_event ends[2])
{
    const rs_sim_op *op = &next_of(r, 0)[2 * index].op;
    *meeting = (rs_sim_meeting){.route = rs_sim_route_of(r->job, op, rs_sim_members_of(r->job, op, op->from)),
                                .last_done = op->from > op->to};
    for (int32_t i = 0; i < 2; i++) {
        int32_t rank = rs_sim_member(&meeting->route.members, i);
        ends[i] = launch(r, rank, planted_part(r, index, rank));
    }
    rs_sim_flow flows[RS_SIM_MOST_FLOWS];
    rs_sim_flows_of(r->job, r->now, &meeting->route, planted_part(r, index, op->from), op->from, flows);
    double size_bytes = (double)flows->size_bytes,
           rate = fmin(size_bytes / (double)(flows->duration_ns - RS_SIM_FABRIC_LATENCY_NS),
                       RS_SIM_CABLE_BYTES_PER_NS);
    int64_t start_ns = rs_max(ends[0].start_ns, ends[1].start_ns) + RS_SIM_SETUP_NS;
    return (rs_sim_send){start_ns, flows->size_bytes, rate, (double)start_ns + size_bytes / rate};
}

/* The sends hinder each other, so all are launched before any is timed. */
static void run_planted_sends(run *r, size_t count)
{
    rs_sim_send sends[RS_SIM_MOST_SENDERS];
    rs_sim_meeting meetings[RS_SIM_MOST_SENDERS];
    rs_sim_event ends[RS_SIM_MOST_SENDERS][2];
    for (size_t i = 0; i < count; i++)
        sends[i] = begin_send(r, i, &meetings[i], ends[i]);
    if (!r->now->unhindered)
        rs_sim_share_cable(r->job, r->now->step, sends,
                           r->record && r->now->step ? &r->record->episodes : NULL);
    for (size_t i = 0; i < count; i++) {
        int64_t end_ns = llround(sends[i].end_ns) + RS_SIM_FABRIC_LATENCY_NS;
        meetings[i].throttled_ns = end_ns - sends[i].start_ns;
        record_meeting(r, meetings[i], ends[i]);
        for (int32_t end = 0; end < 2; end++) {
            int32_t rank = rs_sim_member(&meetings[i].route.members, end);
            leave(r, rank, planted_part(r, i, rank), &ends[i][end], end_ns);
        }
    }
}

/* Every stage has just left the same all-reduce, so none has to be waited for. */
static void pass_incast(run *r)
{
    size_t count = rs_sim_incast_of(r->job)->senders.count;
    if (r->now->ranks[0].load.incast_elements)
        run_planted_sends(r, count);
    for (int32_t stage = 0; stage < r->job->pp; stage++)
        r->places[stage] += 2 * count;
}

/* The stages that take an instruction together, as a group of stage numbers. */
static rs_sim_group stages_of(const run *r, int32_t stage, const rs_sim_instruction *instruction)
{
    rs_sim_group stages = {stage, {1, 1}, {1, 1}};
    if (instruction->communicates && instruction->op.role == RS_SIM_PP)
        return (rs_sim_group){instruction->op.neighbour < 0 ? stage - 1 : stage, {2, 1}, stages.outer};
    if (instruction->communicates && instruction->op.role == RS_SIM_EMBEDDING)
        return (rs_sim_group){0, {2, r->job->pp - 1}, stages.outer};
    if (instruction->communicates && instruction->op.role == RS_SIM_WORLD)
        return (rs_sim_group){0, {r->job->pp, 1}, stages.outer};
    return stages;
}

/* False when the stage is done, or waits for another. Of several stages, the first leads. */
static bool advance(run *r, int32_t stage)
{
    const rs_sim_instruction *instruction = next_of(r, stage);
    if (!instruction)
        return false;
    if (instruction->op.planted) {
        pass_incast(r);
        return true;
    }
    rs_sim_group stages = stages_of(r, stage, instruction);
    if (stages.first != stage)
        return false;
    for (int32_t i = 1; i < stages.inner.count; i++) {
        const rs_sim_instruction *other = next_of(r, rs_sim_member(&stages, i));
        if (!other || !other->communicates || other->op.role != instruction->op.role ||
            other->op.neighbour != -instruction->op.neighbour)
            return false;
    }
    int32_t size = rs_sim_stage_size(r->job);
    for (int32_t rank = stage * size; rank < (stage + 1) * size; rank++) {
        if (!instruction->communicates) {
            run_kernel(r, rank, instruction);
            continue;
        }
        rs_sim_group members = rs_sim_members_of(r->job, &instruction->op, rank);
        if (members.first == rank)
            meet(r, &instruction->op, members);
    }
    for (int32_t i = 0; i < stages.inner.count; i++)
        r->places[rs_sim_member(&stages, i)]++;
    return true;
}

static rs_sim_host_step *host_step(const run *r, int32_t rank)
{
    return &r->record->host_steps[(size_t)rank * (size_t)(r->job->steps + 1) + (size_t)r->now->step];
}

/* Returns the mean time at which the devices are done. */
static double run_step(run *r)
{
    int32_t world = rs_sim_world_size(r->job);
    for (int32_t rank = 0; rank < world; rank++) {
        if (r->record)
            host_step(r, rank)->start_ns = r->ranks[rank].host_ns;
        r->ranks[rank].host_ns += whole_ns(LOADER_NS * r->now->ranks[rank].loader);
        begin_segment(r, rank, 0);
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (int32_t stage = 0; stage < r->job->pp; stage++)
            while (advance(r, stage))
                moved = true;
    }
    for (int32_t stage = 0; stage < r->job->pp; stage++) {
        assert(!next_of(r, stage));
        r->places[stage] = 0;
    }
    double done_ns = 0;
    for (int32_t rank = 0; rank < world; rank++) {
        r->ranks[rank].host_ns += LAUNCH_NS;
        if (r->record)
            host_step(r, rank)->end_ns = r->ranks[rank].host_ns - GAP_NS;
        done_ns += (double)r->ranks[rank].main_stream_ns;
    }
    return done_ns / world;
}

static int64_t run_job(const rs_sim_job *job, const rs_sim_program *programs, const rs_sim_dose *doses,
                       rs_sim_timeline *record)
{
    size_t world = (size_t)rs_sim_world_size(job);
    run r = {job,
             programs,
             NULL,
             record,
             rs_alloc(world, sizeof *r.ranks),
             rs_alloc((size_t)job->pp, sizeof *r.places),
             rs_alloc(world, sizeof *r.meeting)};
    double warm_ns = 0, done_ns = 0;
    for (int32_t step = 0; step <= job->steps; step++) {
        rs_sim_conditions now = rs_sim_conditions_of(job, programs, doses, step);
        r.now = &now;
        done_ns = run_step(&r);
        warm_ns = step ? warm_ns : done_ns;
        if (record)
            record->conditions[step] = now;
        else
            rs_sim_conditions_free(&now);
    }
    free(r.ranks);
    free(r.places);
    free(r.meeting);
    return llround((done_ns - warm_ns) / job->steps);
}

int64_t rs_sim_step_ns(const rs_sim_job *job, const rs_sim_program *programs, const rs_sim_dose *doses)
{
    return run_job(job, programs, doses, NULL);
}

int64_t rs_sim_timeline_record(rs_sim_timeline *timeline, const rs_sim_dose *doses)
{
    const rs_sim_job *job = timeline->job;
    size_t world = (size_t)rs_sim_world_size(job), steps = (size_t)job->steps + 1;
    timeline->conditions = rs_alloc(steps, sizeof *timeline->conditions);
    timeline->host_steps = rs_alloc(world * steps, sizeof *timeline->host_steps);
    timeline->events = rs_alloc(world, sizeof *timeline->events);
    for (size_t rank = 0; rank < world; rank++)
        timeline->events[rank] = rs_alloc(
            steps * timeline->programs[rs_sim_stage_of(job, (int32_t)rank)].count, sizeof **timeline->events);
    return run_job(job, timeline->programs, doses, timeline);
}

void rs_sim_timeline_free(rs_sim_timeline *timeline)
{
    for (int32_t step = 0; timeline->conditions && step <= timeline->job->steps; step++)
        rs_sim_conditions_free(&timeline->conditions[step]);
    for (int32_t rank = 0; timeline->events && rank < rs_sim_world_size(timeline->job); rank++)
        free(timeline->events[rank]);
    free(timeline->conditions);
    free(timeline->host_steps);
    free(timeline->events);
    RS_FREE(timeline->meetings);
    RS_FREE(timeline->arrivals);
    RS_FREE(timeline->crossings);
    rs_sim_episodes_free(&timeline->episodes);
}
