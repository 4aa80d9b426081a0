#include "read/activity.h"

#include "base/sort.h"
#include "model/interval.h"
#include "read/expert_work.h"
#include "read/kernels.h"

rs_activity rs_activity_empty(void)
{
    return (rs_activity){.first_host_ns = RS_UNKNOWN};
}

void rs_activity_add(rs_activity *activity, rs_work work, const rs_comm_op *op, const rs_operator *detail)
{
    work.has_op = op != NULL;
    work.has_operator = detail != NULL;
    RS_PUSH(activity->work, work);
    if (op)
        RS_PUSH(activity->ops, *op);
    if (detail)
        RS_PUSH(activity->operators, *detail);
}

bool rs_activity_mark(rs_activity *activity, rs_str name, int64_t start_ns, int64_t end_ns)
{
    int64_t id;
    if (!rs_str_starts(name, "ProfilerStep#") ||
        !rs_decimal_parse(rs_str_after(name, strlen("ProfilerStep#")), 0, &id))
        return false;
    RS_PUSH(activity->marks, (rs_step_mark){start_ns, end_ns, id});
    return true;
}

void rs_activity_saw_host(rs_activity *activity, int64_t start_ns)
{
    if (!rs_known(activity->first_host_ns) || start_ns < activity->first_host_ns)
        activity->first_host_ns = start_ns;
}

static const rs_step_mark *holding(const rs_step_mark *marks, size_t count, int64_t time_ns)
{
    size_t started = rs_count_up_to(marks, count, sizeof *marks, time_ns);
    return count && started && time_ns <= marks[started - 1].end_ns ? &marks[started - 1] : NULL;
}

/* A step's window opens with the first work that it launched, and closes with the last or with the host. */
static rs_step_mark *device_windows(const rs_activity *activity)
{
    const rs_step_mark *marks = activity->marks.at;
    size_t count = activity->marks.count;
    rs_step_mark *windows = rs_alloc(count, sizeof *windows);
    for (size_t i = 0; i < count; i++)
        windows[i] = (rs_step_mark){INT64_MAX, marks[i].end_ns, marks[i].id};
    RS_EACH (const rs_work, work, activity->work) {
        const rs_step_mark *mark = holding(marks, count, work->launch_ns);
        if (!mark)
            continue;
        rs_step_mark *window = &windows[mark - marks];
        window->start_ns = rs_min(window->start_ns, work->start_ns);
        window->end_ns = rs_max(window->end_ns, work->end_ns);
    }
    for (size_t i = 0; i < count; i++)
        if (windows[i].start_ns == INT64_MAX)
            windows[i].start_ns = marks[i].start_ns;
    rs_sort_by_key(windows, count, sizeof *windows);
    return windows;
}

static void note_outside(rs_reading *reading, size_t count)
{
    if (count)
        rs_note(reading->log, "outside_steps", reading->path,
                "%zu operation%s ran outside the marked steps, and %s left out", count, rs_plural(count),
                count == 1 ? "is" : "are");
}

void rs_activity_place(rs_activity *activity, rs_placement placement, rs_reading *reading)
{
    RS_SORT_BY_KEY(activity->marks);
    const rs_step_mark *marks = activity->marks.at;
    size_t count = activity->marks.count, op = 0, outside = 0, unlaunched = 0;
    rs_step_mark *windows = placement == RS_BY_DEVICE_WINDOW ? device_windows(activity) : NULL;
    RS_EACH (rs_work, work, activity->work) {
        bool launched = rs_known(work->launch_ns), counts = work->kind != RS_WORK_UNCOUNTED;
        const rs_step_mark *mark = holding(marks, count, work->launch_ns);
        if (!mark && windows)
            mark = holding(windows, count, work->start_ns);
        /* With neither a launch nor a window, only its own time is left to go by. */
        if (!mark && !launched)
            mark = holding(marks, count, work->start_ns);
        unlaunched += mark && !launched && !windows && !activity->on_host;
        outside += count && !mark && counts;
        work->step = mark ? mark->id : count ? RS_OUTSIDE_STEPS : RS_NO_STEP;
        if (work->has_op)
            activity->ops.at[op++].step = work->step;
    }
    free(windows);
    if (unlaunched)
        rs_note(reading->log, "unlaunched_kernels", reading->path,
                "%zu kernel%s had no launch record, and went to the step in which %s ran", unlaunched,
                rs_plural(unlaunched), unlaunched == 1 ? "it" : "they");
    note_outside(reading, outside);
}

void rs_activity_place_the_rest(rs_activity *activity, rs_reading *reading)
{
    rs_arena scratch = {0};
    rs_names steps = {.arena = &scratch};
    RS_VEC(rs_step_mark) windows = {0};
    RS_EACH (const rs_work, work, activity->work) {
        if (!rs_known(work->step))
            continue;
        uint32_t index = rs_names_add(&steps, RS_KEY(work->step));
        if (index >= windows.count)
            RS_PUSH(windows, (rs_step_mark){work->start_ns, work->end_ns, work->step});
        windows.at[index].start_ns = rs_min(windows.at[index].start_ns, work->start_ns);
        windows.at[index].end_ns = rs_max(windows.at[index].end_ns, work->end_ns);
    }
    RS_SORT_BY_KEY(windows);
    size_t outside = 0;
    RS_EACH (rs_work, work, activity->work) {
        if (rs_known(work->step))
            continue;
        const rs_step_mark *window = holding(windows.at, windows.count, work->start_ns);
        work->step = window ? window->id : RS_OUTSIDE_STEPS;
        outside += !window;
    }
    note_outside(reading, outside);
    RS_FREE(windows);
    rs_names_free(&steps);
    rs_arena_free(&scratch);
}

static void hand_over_details(rs_activity *activity, rs_reading *reading)
{
    rs_comm_op *op = activity->ops.at;
    rs_operator *detail = activity->operators.at;
    bool all_ops = reading->wanted & (RS_PART_COMM_OPS | RS_PART_LINKS);
    RS_EACH (const rs_work, work, activity->work) {
        if (!work->has_op && !work->has_operator)
            continue;
        rs_rank *rank =
            work->step == RS_OUTSIDE_STEPS ? NULL : &rs_reading_facts(reading, work->device)->rank;
        int64_t start_ns = work->start_ns + activity->base_ns, end_ns = work->end_ns + activity->base_ns;
        if (rank && work->has_op && (all_ops || rs_comm_may_receive(op->kind)))
            RS_PUSH(rank->comm_ops, (rs_comm_op){start_ns, end_ns, work->step, op->size_bytes, op->group_id,
                                                 op->peer, op->kind});
        if (rank && work->has_operator) {
            detail->start_ns = start_ns;
            detail->end_ns = end_ns;
            detail->step = work->step;
            RS_PUSH(rank->operators, *detail);
        }
        if (work->has_op)
            op++;
        if (work->has_operator)
            detail++;
    }
    RS_FREE(activity->ops);
    RS_FREE(activity->operators);
}

static void derive_waits(rs_operators *operators)
{
    RS_SORT_BY_KEY(*operators);
    for (size_t i = 0; i < operators->count; i++)
        if (!rs_known(operators->at[i].wait_ns))
            operators->at[i].wait_ns =
                i ? rs_max(operators->at[i].start_ns - operators->at[i - 1].end_ns, 0) : 0;
}

/* `work` is that of one step on one device, by start; `mark` may be NULL. */
static rs_step measure(const rs_activity *activity, const rs_work *work, size_t count, int64_t id,
                       const rs_step_mark *mark)
{
    rs_union computing = {0}, communication = {0}, busy = {0};
    for (size_t i = 0; i < count; i++) {
        if (work[i].kind == RS_WORK_UNCOUNTED)
            continue;
        rs_union_add(work[i].kind == RS_WORK_COMPUTING ? &computing : &communication, work[i].start_ns,
                     work[i].end_ns);
        rs_union_add(&busy, work[i].start_ns, work[i].end_ns);
    }
    rs_step step = rs_step_unknown(id);
    step.empty = !busy.count;
    step.span_ns = busy.last_ns - busy.first_ns;
    if (activity->on_host && mark)
        step.span_ns = (step.empty ? mark->end_ns : rs_max(busy.last_ns, mark->end_ns)) - mark->start_ns;
    else if (!activity->on_host && !step.empty)
        step.preparing_ns = rs_subtract(busy.first_ns, mark ? mark->start_ns : activity->first_host_ns);
    step.computing_ns = computing.length_ns;
    step.not_overlapped_ns = busy.length_ns - computing.length_ns;
    step.overlapped_ns = communication.length_ns - step.not_overlapped_ns;
    step.free_ns = step.span_ns - busy.length_ns;
    if (activity->lacks_ops)
        step.overlapped_ns = step.not_overlapped_ns = step.free_ns = step.span_ns = step.preparing_ns =
            RS_UNKNOWN;
    /* In a damaged file, a step without work may only have lost it. */
    return activity->lacks_kernels || (step.empty && activity->partial) ? rs_step_unknown(id) : step;
}

static int by_device_step_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_work *x = a, *y = b;
    return x->device != y->device ? RS_ORDER(x->device, y->device)
           : x->step != y->step   ? RS_ORDER(x->step, y->step)
                                  : RS_ORDER(x->start_ns, y->start_ns);
}

static int by_mark_id(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_step_mark *)a)->id, ((const rs_step_mark *)b)->id);
}

/* Walks one device's work and the marks, both in step order: a step may have either without the other. */
static void measure_steps(const rs_activity *activity, const rs_work *work, size_t count, bool with_kernels,
                          rs_rank *rank)
{
    const rs_step_mark *marks = activity->marks.at;
    for (size_t first = 0, last = 0, m = 0;; first = last) {
        int64_t marked = m < activity->marks.count ? marks[m].id : RS_OUTSIDE_STEPS;
        int64_t id = rs_min(first < count ? work[first].step : RS_OUTSIDE_STEPS, marked);
        if (id == RS_OUTSIDE_STEPS)
            return;
        while (last < count && work[last].step == id)
            last++;
        const rs_step_mark *mark = id == marked ? &marks[m] : NULL;
        RS_PUSH(rank->steps, measure(activity, work + first, last - first, id, mark));
        if (with_kernels && last > first)
            rs_fold_kernels(activity, work + first, last - first, mark, &rank->kernels);
        while (m < activity->marks.count && marks[m].id == id)
            m++;
    }
}

/* Where only some rows name a device, the others are of the same one: with several, of the one named last. */
static void fill_in_devices(rs_activity *activity)
{
    int16_t device = RS_NO_RANK;
    for (size_t i = 0; i < activity->work.count && device == RS_NO_RANK; i++)
        device = activity->work.at[i].device;
    RS_EACH (rs_work, work, activity->work)
        device = work->device = work->device == RS_NO_RANK ? device : work->device;
}

void rs_activity_digest(rs_activity *activity, rs_parts parts, rs_reading *reading)
{
    parts &= reading->wanted | RS_PART_STEPS | RS_PART_PREPARING;
    if (activity->lacks_ops)
        parts &= ~(rs_parts)(RS_PART_RECEIVES | RS_PART_COMM_OPS);
    if (activity->lacks_ops || activity->lacks_kernels)
        parts &= ~(rs_parts)RS_PART_KERNELS;
    fill_in_devices(activity);
    hand_over_details(activity, reading);
    RS_SORT(activity->work, by_device_step_and_start, NULL);
    RS_SORT(activity->marks, by_mark_id, NULL);
    for (size_t first = 0, last = 0; first < activity->work.count; first = last) {
        const rs_work *work = &activity->work.at[first];
        while (last < activity->work.count && activity->work.at[last].device == work->device)
            last++;
        rs_facts *facts = rs_reading_facts(reading, work->device);
        measure_steps(activity, work, last - first, parts & RS_PART_KERNELS, &facts->rank);
        if (parts & RS_PART_EXPERT_TIMES)
            rs_hand_over_expert_work(activity, work, last - first, &facts->rank);
        RS_SORT_BY_KEY(facts->rank.kernels.contexts);
        RS_SORT_BY_KEY(facts->rank.kernels.products_ns);
        derive_waits(&facts->rank.operators);
        facts->rank.captured_ns = work->start_ns + activity->base_ns;
        facts->rank.parts |= parts;
        facts->rank.damaged |= activity->partial ? parts : 0;
        facts->partial |= activity->partial || activity->lacks_kernels || activity->lacks_ops ? parts : 0;
    }
    if (activity->work.count)
        return;
    /* No device was watched: the steps exist, and their figures are unknown. */
    rs_facts *facts = rs_reading_facts(reading, RS_NO_RANK);
    RS_EACH (const rs_step_mark, mark, activity->marks)
        if (!rs_rank_step(&facts->rank, mark->id))
            RS_PUSH(facts->rank.steps, rs_step_unknown(mark->id));
    if (facts->rank.steps.count) {
        facts->rank.parts |= RS_PART_STEPS;
        facts->partial |= RS_PART_STEPS;
    }
}

void rs_activity_free(rs_activity *activity)
{
    RS_FREE(activity->work);
    RS_FREE(activity->marks);
    RS_FREE(activity->layer_marks);
    RS_FREE(activity->runtime_launches);
    RS_FREE(activity->signatures);
    rs_names_free(&activity->signature_keys);
    rs_arena_free(&activity->scratch);
    RS_FREE(activity->ops);
    RS_FREE(activity->operators);
}
