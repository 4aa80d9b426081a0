/* trace_view.json and msprof's timeline: the last resort for every figure, being by far the largest file. */
#include "base/sort.h"
#include "read/ascend/spelling.h"
#include "read/ascend/trace_events.h"
#include "read/ascend/trace_lanes.h"
#include "read/expert_work.h"

/* An operation's place, so that the tasks on its group's planes can find it. */
typedef struct {
    int64_t pid, tid, start_ns, end_ns;
    size_t op;
} op_place;

typedef struct {
    rs_trace_events events;
    RS_VEC(op_place) places;
    rs_schedules schedules;
    size_t hardware_processes;
    bool has_kind[RS_SPAN_COMMUNICATION + 1];
} ascend_trace;

static int16_t device_of(ascend_trace *trace, int64_t pid)
{
    int32_t labelled = rs_trace_process_of(&trace->events, pid)->device;
    if (trace->hardware_processes < 2)
        return RS_NO_RANK;
    return rs_as_device(labelled != RS_NO_RANK ? labelled : pid & RS_PID_DEVICE_BITS);
}

/* Host lanes have events named like operations too. */
static bool is_on_its_lane(ascend_trace *trace, const rs_trace_span *span)
{
    const rs_trace_process *process = rs_trace_process_of(&trace->events, span->lane.pid);
    if (span->kind == RS_SPAN_OP)
        return process->named ? process->role == RS_PROCESS_COMMUNICATION : rs_known(span->size_bytes);
    return !process->named ||
           process->role == (span->kind < RS_SPAN_OP ? RS_PROCESS_HARDWARE : RS_PROCESS_OVERLAP);
}

/* Makes each flow end a pair of the device's start time and the launch time, sorted by the first. */
static void pair_flows(rs_trace_events *events)
{
    RS_SORT_BY_KEY(events->flow_starts);
    RS_EACH (rs_flow_end, end, events->flow_ends) {
        const rs_flow_end *start = RS_FIND_KEY(events->flow_starts, end->id);
        *end = (rs_flow_end){end->time_ns, start ? start->time_ns : INT64_MAX};
    }
    RS_SORT_BY_KEY(events->flow_ends);
}

/* The earliest arrow is the framework's. CANN's leaves a queue later, perhaps in the next step. */
static int64_t launch_of(const rs_trace_events *events, int64_t start_ns)
{
    int64_t launch_ns = INT64_MAX;
    for (size_t i = RS_COUNT_UP_TO(events->flow_ends, start_ns);
         i && events->flow_ends.at[i - 1].id == start_ns; i--)
        launch_ns = rs_min(launch_ns, events->flow_ends.at[i - 1].time_ns);
    return launch_ns == INT64_MAX ? RS_UNKNOWN : launch_ns;
}

static int64_t runtime_launch_of(const rs_trace_events *events, int64_t start_ns)
{
    int64_t launch_ns = RS_UNKNOWN;
    for (size_t i = RS_COUNT_UP_TO(events->flow_ends, start_ns);
         i && events->flow_ends.at[i - 1].id == start_ns; i--)
        if (events->flow_ends.at[i - 1].time_ns != INT64_MAX)
            launch_ns = rs_max(launch_ns, events->flow_ends.at[i - 1].time_ns);
    return launch_ns;
}

/* Newer lanes are "Group <name> Communication", which gives the whole id where the operation has three
 * digits. */
static uint64_t group_of(ascend_trace *trace, rs_lane_id lane, uint64_t short_id)
{
    RS_EACH (const rs_trace_group_lane, group, trace->events.group_lanes) {
        rs_str words = rs_str_of(group->name), first, name;
        if (group->lane.pid != lane.pid || group->lane.tid != lane.tid ||
            !rs_str_split(&words, ' ', &first) || !rs_str_split(&words, ' ', &name))
            continue;
        uint64_t id = rs_group_id(name);
        if (id % RS_SHORT_IDS == short_id && name.len > 2) {
            rs_rank_join(rs_reading_rank(trace->events.reading), id)->name =
                rs_reading_keep(trace->events.reading, name);
            return id;
        }
    }
    return short_id;
}

static rs_work_kind work_kind(const ascend_trace *trace, rs_span_kind kind)
{
    /* The profiler's Computing lane knows the streams of fused operators, which the tasks do not show. But it
     * may be what a cut-off file lost, and it knows nothing of the user's patterns. */
    bool trusts_lane = trace->has_kind[RS_SPAN_COMPUTING] && !trace->has_kind[RS_SPAN_NAMED_KERNEL];
    if (kind == RS_SPAN_COMPUTING ? trusts_lane
                                  : kind == RS_SPAN_KERNEL && (!trusts_lane || trace->events.cut_off))
        return RS_WORK_COMPUTING;
    if (kind == RS_SPAN_OP || kind == RS_SPAN_NAMED_KERNEL ||
        (kind == RS_SPAN_COMMUNICATION && !trace->has_kind[RS_SPAN_OP]))
        return RS_WORK_COMMUNICATION;
    return RS_WORK_UNCOUNTED;
}

static void add_span(ascend_trace *trace, const rs_trace_span *span)
{
    rs_activity *activity = &trace->events.activity;
    bool is_op = span->kind == RS_SPAN_OP,
         listed = span->kind <= RS_SPAN_OP && trace->events.reading->wanted & RS_PART_OPERATORS;
    rs_work work = {.launch_ns = launch_of(&trace->events, span->start_ns),
                    .start_ns = span->start_ns,
                    .end_ns = span->end_ns,
                    .signature = is_op ? 0 : span->signature,
                    .device = device_of(trace, span->lane.pid),
                    .kind = (uint8_t)work_kind(trace, span->kind)};
    rs_operator detail = {.wait_ns = RS_UNKNOWN,
                          .block_dim = RS_UNKNOWN,
                          .name = span->name,
                          .core = is_op ? "COMMUNICATION" : span->core,
                          .communicates = work.kind == RS_WORK_COMMUNICATION};
    rs_comm_op op;
    if (is_op) {
        op = rs_ascend_op(rs_str_of(span->name));
        op.group_id = group_of(trace, span->lane, op.group_id);
        op.size_bytes = span->size_bytes;
        RS_PUSH(trace->schedules, (uint8_t)span->schedule);
        RS_PUSH(trace->places, (op_place){span->lane.pid, span->lane.tid, span->start_ns, span->end_ns,
                                          activity->ops.count});
    }
    if (trace->events.reading->wanted & RS_PART_EXPERT_TIMES)
        rs_activity_link_launch(activity, &work, runtime_launch_of(&trace->events, span->start_ns));
    rs_activity_add(activity, work, is_op ? &op : NULL, listed ? &detail : NULL);
}

static int by_lane_and_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const op_place *x = a, *y = b;
    return x->pid != y->pid   ? RS_ORDER(x->pid, y->pid)
           : x->tid != y->tid ? RS_ORDER(x->tid, y->tid)
                              : RS_ORDER(x->start_ns, y->start_ns);
}

static const op_place *last_up_to(const ascend_trace *trace, op_place key)
{
    size_t low = rs_count_before(trace->places.at, trace->places.count, sizeof key, &key, by_lane_and_start);
    return low && trace->places.at[low - 1].pid == key.pid ? &trace->places.at[low - 1] : NULL;
}

/* A task names no operation. A group's planes take the thread ids after its own lane; time tells the rest. */
static void sum_tasks(ascend_trace *trace)
{
    enum { ROUNDING_NS = 2 };
    rs_comm_tasks tasks = {0};
    RS_SORT(trace->places, by_lane_and_start, NULL);
    RS_EACH (rs_trace_task, found, trace->events.tasks) {
        const op_place *lane =
            last_up_to(trace, (op_place){found->lane.pid, found->lane.tid, INT64_MAX, 0, 0});
        const op_place *op = lane ? last_up_to(trace, (op_place){lane->pid, lane->tid,
                                                                 found->task.start_ns + ROUNDING_NS, 0, 0})
                                  : NULL;
        if (!op || op->tid != lane->tid || found->task.start_ns > op->end_ns)
            continue;
        found->task.op = op->op;
        found->task.device = device_of(trace, op->pid);
        RS_PUSH(tasks, found->task);
    }
    rs_comm_tasks_sum(trace->events.reading, &tasks, &trace->events.activity);
    rs_payloads_list(trace->events.reading, &tasks, &trace->schedules, &trace->events.activity);
    RS_FREE(tasks);
}

static void digest(ascend_trace *trace)
{
    rs_trace_events *events = &trace->events;
    RS_EACH (const rs_trace_process, process, events->processes)
        trace->hardware_processes += process->role == RS_PROCESS_HARDWARE;
    RS_EACH (const rs_trace_span, span, events->spans)
        trace->has_kind[span->kind] |= is_on_its_lane(trace, span);
    pair_flows(events);
    RS_EACH (const rs_trace_span, span, events->spans)
        if (is_on_its_lane(trace, span))
            add_span(trace, span);
    RS_FREE(events->spans);

    rs_parts parts = RS_ACTIVITY_PARTS | RS_PART_PREPARING;
    if (trace->has_kind[RS_SPAN_COMMUNICATION] && !trace->has_kind[RS_SPAN_OP])
        parts &= ~(rs_parts)(RS_PART_RECEIVES | RS_PART_COMM_OPS);
    events->activity.lacks_kernels =
        events->cut_off && !trace->has_kind[RS_SPAN_KERNEL] && !trace->has_kind[RS_SPAN_COMPUTING];
    rs_activity_place(&events->activity, RS_BY_DEVICE_WINDOW, events->reading);
    sum_tasks(trace);
    rs_activity_digest(&events->activity, parts, events->reading);
}

static bool read_trace(rs_reading *reading, rs_error *err)
{
    ascend_trace trace = {.events = {.reading = reading, .activity = rs_activity_empty()}};
    bool ok = true;
    for (size_t i = 0; ok && i < reading->path_count; i++) {
        reading->path = reading->paths[i];
        ok = rs_trace_events_read(&trace.events, err);
    }
    if (ok)
        digest(&trace);
    rs_trace_events_free(&trace.events);
    RS_FREE(trace.places);
    RS_FREE(trace.schedules);
    return ok;
}

static bool is_ascend_trace(rs_str head)
{
    static const char *const signs[] = {"\"Ascend Hardware\"", "\"Overlap Analysis\"", "\"Task Type\"",
                                        "\"async_npu\"",       "\"ts\": \"",           "\"ts\":\""};
    if ((rs_head_start(head) != '[' && !rs_str_contains(head, "\"traceEvents\"")) ||
        !rs_str_contains(head, "\"ph\"") || rs_str_contains(head, "\"schemaVersion\""))
        return false;
    for (size_t i = 0; i < RS_COUNT(signs); i++)
        if (rs_str_contains(head, signs[i]))
            return true;
    return false;
}

const rs_reader rs_ascend_trace_reader = {
    .provides = RS_ACTIVITY_PARTS | RS_PART_PREPARING | RS_TASK_PARTS,
    .file_names = {"trace_view.json"},
    .matches = is_ascend_trace,
    .read = read_trace,
    .read_lanes = rs_read_ascend_trace_lanes,
};

const rs_reader rs_msprof_trace_reader = {
    .provides = RS_ACTIVITY_PARTS | RS_TASK_PARTS,
    .multiplicity = RS_NEWEST_SLICES,
    .file_names = {"msprof_[0-9]*.json", "msprof_slice_*.json"},
    .read = read_trace,
    .read_lanes = rs_read_ascend_trace_lanes,
};
