#include "analyze/replay/replay.h"

rs_plan rs_plan_new(const rs_chain *chain)
{
    size_t marks = chain->marks.count, instances = chain->matching->instances.count;
    rs_plan plan = {rs_alloc(marks, sizeof(float)), rs_alloc(marks, sizeof(float)),
                    rs_alloc(instances, sizeof(float)), rs_alloc(instances, sizeof(float))};
    rs_plan_reset(chain, &plan);
    return plan;
}

void rs_plan_reset(const rs_chain *chain, rs_plan *plan)
{
    memcpy(plan->busy_ns, chain->busy_ns.at, chain->marks.count * sizeof(float));
    memcpy(plan->idle_ns, chain->idle_ns.at, chain->marks.count * sizeof(float));
    for (size_t i = 0; i < chain->matching->instances.count; i++) {
        plan->transfer_scales[i] = 1;
        plan->hidden_ns[i] = chain->matching->instances.at[i].hidden_ns;
    }
}

void rs_plan_forget_absent(const rs_chain *chain, rs_plan *plan)
{
    memset(plan->hidden_ns, 0, chain->matching->instances.count * sizeof(float));
}

void rs_plan_scale_leg(const rs_leg *leg, float *lengths_ns, double factor)
{
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        lengths_ns[m] *= (float)factor;
}

void rs_plan_free(rs_plan *plan)
{
    free(plan->busy_ns);
    free(plan->idle_ns);
    free(plan->transfer_scales);
    free(plan->hidden_ns);
}

double rs_replay_end(const rs_chain *chain, const rs_plan *plan, const rs_replay *replay, uint32_t index)
{
    const rs_call *call = &chain->matching->calls.at[index];
    double end_ns = replay->ready_ns[index];
    if (chain->detached[index])
        return end_ns + rs_call_length(call);
    for (const rs_seat *seat = call->seats; seat < call->seats + 2 && seat->instance != RS_NONE; seat++) {
        double arrived_ns = seat->needs == RS_NONE
                                ? replay->latest_ns[seat->instance]
                                : rs_greater(replay->ready_ns[seat->needs], replay->ready_ns[index]);
        double hidden_ns =
            rs_lesser(chain->matching->instances.at[seat->instance].hidden_ns, seat->transfer_ns);
        end_ns =
            rs_greater(end_ns, arrived_ns + rs_lesser(plan->hidden_ns[seat->instance], hidden_ns) +
                                   (seat->transfer_ns - hidden_ns) * plan->transfer_scales[seat->instance]);
    }
    return end_ns;
}

static void issue(const rs_chain *chain, const rs_plan *plan, rs_replay *replay, uint32_t index,
                  double now_ns)
{
    const rs_call *call = &chain->matching->calls.at[index];
    rs_queueing queue = rs_queue_of(chain, index);
    if (queue.head != RS_NONE)
        now_ns = rs_lesser(now_ns, replay->ready_ns[queue.head] + queue.issue_ns);
    if (queue.behind != RS_NONE)
        now_ns = rs_greater(now_ns, rs_replay_end(chain, plan, replay, queue.behind) + queue.gap_ns);
    replay->ready_ns[index] = now_ns;
    for (const rs_seat *seat = call->seats; seat < call->seats + 2 && seat->instance != RS_NONE; seat++)
        replay->latest_ns[seat->instance] = rs_greater(replay->latest_ns[seat->instance], now_ns);
}

/* How the ranks begin a step. */
typedef struct {
    double start_ns,
        pause_ns;     /* the least of each; `pause_ns` is infinite when no rank comes from a step before */
    double window_ns; /* the start of the run of steps that it belongs to */
} opening;

static opening *openings_of(const rs_chain *chain)
{
    opening *openings = rs_alloc(chain->step_count, sizeof *openings);
    for (size_t step = 0; step < chain->step_count; step++) {
        opening found = {INFINITY, INFINITY, 0};
        for (size_t rank = 0; rank < chain->rank_count; rank++) {
            const rs_leg *leg = rs_leg_at(chain, rank, step);
            if (leg->mark_count)
                found = (opening){rs_lesser(leg->start_ns, found.start_ns),
                                  rs_lesser(leg->pause_ns < 0 ? 0 : leg->pause_ns, found.pause_ns), 0};
        }
        found.window_ns = step && isfinite(found.pause_ns) ? openings[step - 1].window_ns : found.start_ns;
        openings[step] = found;
    }
    return openings;
}

/* Turns the steps' last ends into their lengths. */
static void measure_steps(const rs_chain *chain, const opening *openings, double *ends_ns)
{
    for (size_t step = chain->step_count; step--;) {
        const opening *own = &openings[step];
        double from_ns = step && isfinite(own->pause_ns) ? ends_ns[step - 1] + own->pause_ns : own->start_ns;
        ends_ns[step] = isfinite(own->start_ns) ? ends_ns[step] - from_ns : NAN;
    }
}

static void fill(double *values, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

void rs_replay_run(const rs_chain *chain, const rs_plan *plan, rs_replay *replay)
{
    const rs_matching *matching = chain->matching;
    if (!replay->step_ns)
        *replay = (rs_replay){rs_alloc(chain->step_count, sizeof(double)),
                              rs_alloc(matching->calls.count, sizeof(double)),
                              rs_alloc(matching->instances.count, sizeof(double))};
    fill(replay->step_ns, chain->step_count, -INFINITY);
    fill(replay->latest_ns, matching->instances.count, -INFINITY);
    opening *openings = openings_of(chain);
    double *clocks_ns = rs_alloc(chain->rank_count, sizeof *clocks_ns);
    RS_EACH (const rs_stint, stint, chain->order) {
        const rs_leg *leg = &chain->legs[stint->leg];
        uint32_t rank = stint->leg / (uint32_t)chain->step_count,
                 step = stint->leg % (uint32_t)chain->step_count;
        double now_ns = clocks_ns[rank];
        /* A rank that joins a run of steps midway must not hold the others to its measured start. */
        if (stint->first_mark == leg->first_mark)
            now_ns = !isnan(leg->pause_ns)               ? now_ns + leg->pause_ns
                     : isfinite(openings[step].pause_ns) ? openings[step].window_ns
                                                         : leg->start_ns;
        for (uint32_t m = stint->first_mark; m < stint->end_mark; m++) {
            const rs_mark *mark = &chain->marks.at[m];
            now_ns += (double)plan->busy_ns[m] + plan->idle_ns[m];
            if (mark->kind == RS_MARK_ISSUE)
                issue(chain, plan, replay, mark->call, now_ns);
            else if (mark->kind == RS_MARK_JOIN)
                now_ns = rs_greater(now_ns, rs_replay_end(chain, plan, replay, mark->call));
        }
        clocks_ns[rank] = now_ns;
        replay->step_ns[step] = rs_greater(replay->step_ns[step], now_ns);
    }
    measure_steps(chain, openings, replay->step_ns);
    free(clocks_ns);
    free(openings);
}

void rs_replay_free(rs_replay *replay)
{
    free(replay->step_ns);
    free(replay->ready_ns);
    free(replay->latest_ns);
}

double *rs_measured_steps(const rs_chain *chain)
{
    double *steps_ns = rs_alloc(chain->step_count, sizeof *steps_ns);
    opening *openings = openings_of(chain);
    fill(steps_ns, chain->step_count, -INFINITY);
    for (size_t i = 0; i < chain->rank_count * chain->step_count; i++)
        if (chain->legs[i].mark_count)
            steps_ns[i % chain->step_count] =
                rs_greater(steps_ns[i % chain->step_count], chain->legs[i].end_ns);
    measure_steps(chain, openings, steps_ns);
    free(openings);
    return steps_ns;
}

double rs_replay_end_error(const rs_chain *chain, const rs_plan *plan, const rs_replay *replay)
{
    double total_ns = 0;
    for (size_t rank = 0; rank < chain->rank_count; rank++) {
        double inherited_ns = 0, error_ns = 0;
        for (uint32_t i = chain->matching->first_call[rank]; i < chain->matching->first_call[rank + 1]; i++) {
            const rs_call *call = &chain->matching->calls.at[i];
            if (i > chain->matching->first_call[rank] && call->step != call[-1].step)
                inherited_ns = isnan(rs_leg_at(chain, rank, call->step)->pause_ns) ? 0 : error_ns;
            error_ns = rs_replay_end(chain, plan, replay, i) - (call->end_ns - chain->shifts_ns[rank]);
            total_ns += fabs(error_ns - inherited_ns);
        }
    }
    return chain->matching->calls.count ? total_ns / (double)chain->matching->calls.count : 0;
}
