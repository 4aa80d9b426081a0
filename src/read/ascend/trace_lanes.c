#include "read/ascend/trace_lanes.h"

#include "base/sort.h"
#include "read/ascend/spelling.h"
#include "read/ascend/trace_events.h"
#include "read/timeline/chrome_trace.h"
#include "read/timeline/launches.h"
#include "read/timeline/overlap.h"

enum { CONNECTION, LABEL, HARDWARE_TYPE, PEER };

/* Names are scattered through the file, and a cut-off one lacks some. So a span's kind of lane is told from
 * the span itself, and it waits in a lane keyed by its pid and tid. Lanes of these kinds hold the rest. */
enum { PROCESS_NAME = -1, PROCESS_LABEL = -2, THREAD_NAME = -3, FLOW_STARTS = -4, FLOW_ENDS = -5 };

static const rs_argument arguments[] = {
    RS_NOTED("connection_id", "", CONNECTION),
    RS_NOTED("name", "", LABEL),
    RS_NOTED("labels", "", LABEL),
    RS_NOTED("Task Type", "Task type", HARDWARE_TYPE),
    RS_NOTED("dst rank", "", PEER),
    RS_SHOWN("Input Dims", "Input shapes"),
    RS_SHOWN("Input type", "Input types"),
    RS_SHOWN("Call stack", "Call stack"),
    RS_SHOWN("Module Hierarchy", "Module"),
    RS_SHOWN("flops", "FLOPs"),
    RS_SHOWN("level", "Level"),
    RS_SHOWN("data_type", "Data type"),
    RS_SHOWN("alg_type", "Algorithm"),
    RS_SHOWN("count", "Elements"),
    RS_SHOWN("rank_size", "Group size"),
    RS_SHOWN("transport type", "Transport"),
    RS_SHOWN("size(Byte)", "Size (bytes)"),
    RS_SHOWN("data type", "Data type"),
    RS_SHOWN("link type", "Link"),
    {{0}, {0}, 0},
};

static rs_lane_kind kind_of(const rs_chrome_event *event)
{
    if (event->values[HARDWARE_TYPE].len)
        return RS_LANE_STREAM;
    if (event->values[PEER].len)
        return RS_LANE_PLANE;
    if (event->category.len)
        return RS_LANE_HOST;
    if (!event->values[CONNECTION].len && rs_overlap_named(event->name) != RS_OVERLAP_LANES)
        return RS_LANE_OVERLAP;
    /* Operations are told from the runtime's calls by their process, or else by their names. */
    return RS_LANE_RUNTIME;
}

static void take_span(const rs_request *request, rs_chrome_event *event, rs_draft *draft)
{
    rs_lane_key key = {kind_of(event), event->process, event->thread};
    rs_draft_span span = rs_chrome_span(event, draft);
    span.link = key.kind == RS_LANE_HOST ? 0 : rs_launch_id(rs_chrome_number(event, CONNECTION));
    if (key.kind == RS_LANE_STREAM && rs_ascend_runs_kernels(event->values[HARDWARE_TYPE])) {
        span.role = (uint8_t)rs_role_of_work(rs_ascend_kernel_kind(request, event->name));
    } else if (key.kind == RS_LANE_PLANE) {
        span.role = rs_str_like(event->name, "Notify_Wait") ? RS_ROLE_WAIT : RS_ROLE_NONE;
        rs_set_task_peer(&span, rs_chrome_number(event, PEER));
    } else if (key.kind == RS_LANE_OVERLAP) {
        key.number = rs_overlap_named(event->name);
    } else if (rs_str_is(event->category, "cpu_op")) {
        span.role = (uint8_t)rs_operator_role(event->name);
    }
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    RS_PUSH(lane->spans, span);
}

static void take_name(const rs_chrome_event *event, rs_draft *draft)
{
    bool of_thread = rs_str_is(event->name, "thread_name"),
         is_label = rs_str_is(event->name, "process_labels");
    if (!event->values[LABEL].len || (!of_thread && !is_label && !rs_str_is(event->name, "process_name")))
        return;
    rs_lane_key key = {of_thread  ? THREAD_NAME
                       : is_label ? PROCESS_LABEL
                                  : PROCESS_NAME,
                       event->process, of_thread ? event->thread : 0};
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    lane->name = rs_names_add(draft->strings, event->values[LABEL]);
}

/* An end of a flow is kept as a sample, whose value's bits are the flow's id. */
static void take_flow(const rs_chrome_event *event, rs_draft *draft)
{
    rs_lane_key key = {event->phase == 's' ? FLOW_STARTS : FLOW_ENDS, event->process, event->thread};
    uint64_t id = rs_ascend_group_id(event->id, rs_group_id(event->id));
    rs_counter_sample end = {.time_ns = event->start_ns};
    memcpy(&end.value, &id, sizeof id);
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    RS_PUSH(lane->samples, end);
}

static int64_t flow_id(const rs_counter_sample *end)
{
    int64_t id;
    memcpy(&id, &end->value, sizeof id);
    return id;
}

static void take_event(const rs_request *request, rs_chrome_event *event, rs_draft *draft)
{
    if (event->phase == 'X')
        take_span(request, event, draft);
    else if (event->phase == 'C')
        rs_add_chrome_counters(event, event->process, draft);
    else if (event->phase == 'M')
        take_name(event, draft);
    else if (rs_str_is(event->category, "async_npu"))
        take_flow(event, draft);
}

typedef struct {
    int64_t tid;
    rs_draft_lane *lane;
} group_lane;

typedef struct {
    rs_lane_reading *reading;
    rs_draft raw; /* by pid and tid */
    bool has_several_devices, trusts_overlap;
    RS_VEC(group_lane) groups; /* by tid */
} ascend_lanes;

static rs_str name_of(const ascend_lanes *a, int64_t kind, int64_t pid, int64_t tid)
{
    const rs_draft_lane *lane = rs_draft_find(&a->raw, (rs_lane_key){kind, pid, tid});
    return rs_draft_text(&a->raw, lane ? lane->name : 0);
}

static bool holds_operations(const ascend_lanes *a, const rs_draft_lane *lane)
{
    rs_str process = name_of(a, PROCESS_NAME, lane->key.scope, 0);
    if (lane->key.kind != RS_LANE_RUNTIME)
        return false;
    if (process.len)
        return rs_process_role_of(process) == RS_PROCESS_COMMUNICATION;
    return rs_str_starts_nocase(rs_draft_text(&a->raw, lane->spans.at[0].name), "hcom_");
}

static int32_t device_of(const ascend_lanes *a, int64_t pid)
{
    int32_t labelled = rs_labelled_device(name_of(a, PROCESS_LABEL, pid, 0));
    return labelled != RS_NO_RANK ? labelled : (int32_t)(pid & RS_PID_DEVICE_BITS);
}

static bool is_of_another_device(const ascend_lanes *a, const rs_draft_lane *lane)
{
    int64_t kind = lane->key.kind, pid = lane->key.scope;
    bool on_host = kind == RS_LANE_HOST || (kind == RS_LANE_RUNTIME && !holds_operations(a, lane)) ||
                   (kind == RS_LANE_COUNTER && (device_of(a, pid) == RS_PID_DEVICE_BITS ||
                                                rs_str_is(name_of(a, PROCESS_NAME, pid, 0), "Python")));
    return a->has_several_devices && !on_host && device_of(a, pid) != a->reading->rank->device;
}

static bool has_several_devices(const ascend_lanes *a)
{
    const rs_draft_lane *first = NULL;
    RS_EACH (rs_draft_lane *const, lane, a->raw.lanes) {
        if ((*lane)->key.kind != RS_LANE_STREAM)
            continue;
        first = first ? first : *lane;
        if (device_of(a, first->key.scope) != device_of(a, (*lane)->key.scope))
            return a->reading->rank->device != RS_NO_RANK;
    }
    return false;
}

static void list_groups(ascend_lanes *a)
{
    RS_EACH (rs_draft_lane *, lane, a->raw.lanes) {
        if (!holds_operations(a, *lane) || is_of_another_device(a, *lane))
            continue;
        rs_lane_key key = {RS_LANE_GROUP, (*lane)->key.number, (int64_t)RS_NO_GROUP};
        RS_PUSH(a->groups, (group_lane){key.scope, rs_draft_lane_of(a->reading->draft, key)});
        RS_EACH (rs_draft_span, span, (*lane)->spans)
            span->role = RS_ROLE_COMMUNICATION;
    }
    RS_SORT_BY_KEY(a->groups);
}

/* A group's planes take the thread ids after its own lane. */
static rs_draft_lane *plane_of(const ascend_lanes *a, rs_lane_key raw)
{
    size_t before = RS_COUNT_UP_TO(a->groups, raw.number);
    int64_t group = before ? a->groups.at[before - 1].tid : RS_UNKNOWN, number;
    rs_str name = name_of(a, THREAD_NAME, raw.scope, raw.number);
    if (!rs_str_starts(name, "Plane ") || !rs_decimal_parse(rs_str_after(name, strlen("Plane ")), 0, &number))
        number = rs_subtract(raw.number, before ? group + 1 : 0);
    return rs_draft_numbered_lane(a->reading->draft, (rs_lane_key){RS_LANE_PLANE, group, number}, "Plane");
}

static rs_draft_lane *counter_of(const ascend_lanes *a, const rs_draft_lane *raw)
{
    rs_draft *draft = a->reading->draft;
    rs_str process = name_of(a, PROCESS_NAME, raw->key.scope, 0), name = rs_draft_text(draft, raw->name);
    bool is_clear = !process.len || rs_str_starts(name, process.at) || rs_str_is(process, "Python");
    return rs_draft_counter(
        draft, 0, is_clear ? name.at : rs_arena_format(&draft->arena, "%s: %s", process.at, name.at));
}

/* Where the spans of a lane of the file are shown; NULL for nowhere. */
static rs_draft_lane *destination_of(const ascend_lanes *a, const rs_draft_lane *raw)
{
    rs_draft *draft = a->reading->draft;
    rs_lane_key key = {raw->key.kind, 0, raw->key.number};
    if (key.kind < RS_LANE_HOST || is_of_another_device(a, raw))
        return NULL;
    if (holds_operations(a, raw))
        return ((group_lane *)RS_FIND_KEY(a->groups, key.number))->lane;
    switch (key.kind) {
    case RS_LANE_HOST:
        return rs_draft_numbered_lane(draft, key, "Thread");
    case RS_LANE_RUNTIME:
        return rs_draft_numbered_lane(draft, key, "Runtime");
    case RS_LANE_STREAM:
        return rs_draft_numbered_lane(draft, key, "Stream");
    case RS_LANE_OVERLAP:
        return a->trusts_overlap ? rs_overlap_lane(draft, (rs_overlap)key.number) : NULL;
    case RS_LANE_PLANE:
        return plane_of(a, raw->key);
    default:
        return counter_of(a, raw);
    }
}

typedef struct {
    int64_t id;
    rs_draft_span *caller;
} flow_start;

/* The kernel or operation at which a flow ends, or NULL. */
static rs_draft_span *work_at(const ascend_lanes *a, rs_lane_key end, int64_t start_ns)
{
    const rs_draft_lane *stream =
        rs_draft_find(&a->raw, (rs_lane_key){RS_LANE_STREAM, end.scope, end.number});
    const group_lane *group = RS_FIND_KEY(a->groups, end.number);
    const rs_draft_lane *lane =
        stream  ? rs_draft_find(a->reading->draft, (rs_lane_key){RS_LANE_STREAM, 0, end.number})
        : group ? group->lane
                : NULL;
    return lane ? RS_FIND_KEY(lane->spans, start_ns) : NULL;
}

/* The framework launches through a queue, so only its flows tell which operator started what. */
static void follow_flows(const ascend_lanes *a, rs_launches *launches)
{
    RS_VEC(flow_start) starts = {0};
    RS_EACH (rs_draft_lane *const, lane, a->raw.lanes) {
        if ((*lane)->key.kind != FLOW_STARTS)
            continue;
        const rs_draft_lane *thread =
            rs_draft_find(a->reading->draft, (rs_lane_key){RS_LANE_HOST, 0, (*lane)->key.number});
        RS_EACH (const rs_counter_sample, start, (*lane)->samples)
            RS_PUSH(starts,
                    (flow_start){flow_id(start), rs_operator_around(thread, start->time_ns, start->time_ns)});
        RS_FREE((*lane)->samples);
    }
    RS_SORT_BY_KEY(starts);
    RS_EACH (rs_draft_lane *const, lane, a->raw.lanes) {
        if ((*lane)->key.kind != FLOW_ENDS || is_of_another_device(a, *lane))
            continue;
        RS_EACH (const rs_counter_sample, end, (*lane)->samples) {
            const flow_start *start = RS_FIND_KEY(starts, flow_id(end));
            rs_draft_span *work = start && start->caller ? work_at(a, (*lane)->key, end->time_ns) : NULL;
            if (!work)
                continue;
            work->link = work->link ? work->link : rs_launches_add(launches);
            rs_launches_join(launches, start->caller, work->link);
        }
    }
    RS_FREE(starts);
}

static void place_lanes(ascend_lanes *a)
{
    a->has_several_devices = has_several_devices(a);
    list_groups(a);
    /* Moving a lane's spans takes away what tells its kind, so each is looked at once. */
    RS_EACH (rs_draft_lane *, lane, a->raw.lanes) {
        rs_draft_lane *destination = destination_of(a, *lane);
        if (destination)
            rs_draft_move_lane(destination, *lane);
    }
    rs_draft_sort(a->reading->draft, a->reading->request->threads);
}

bool rs_read_ascend_trace_lanes(rs_lane_reading *reading, rs_error *err)
{
    static const rs_trace_dialect dialect = {arguments, "XMCsf", take_event};
    ascend_lanes a = {.reading = reading, .raw.strings = reading->draft->strings};
    rs_trace_outcome outcome;
    bool ok = rs_read_chrome_trace(reading, &dialect, &a.raw, &outcome, err);
    if (ok) {
        reading->lacks_events = outcome.is_damaged;
        /* The profiler's lanes may be what a damaged file lost, and know nothing of the user's patterns. */
        a.trusts_overlap = !outcome.is_damaged && !reading->request->comm_patterns.count;
        place_lanes(&a);
        rs_launches launches = {0};
        rs_launches_number(&launches, reading->draft);
        follow_flows(&a, &launches);
        rs_launches_finish(&launches, reading);
    }
    rs_draft_free(&a.raw);
    RS_FREE(a.groups);
    return ok;
}
