#include "read/ascend/trace_events.h"

#include "base/sort.h"
#include "read/ascend/spelling.h"
#include "read/expert_work.h"
#include "read/kernels.h"

typedef struct {
    rs_str phase, name, category, flow_id;
    rs_lane_id lane;
    int64_t start_ns, duration_ns;
    rs_str label, hardware_type, task_type, link_type, data_type, algorithm;
    int64_t count, src, dst, size_bytes;
} event;

typedef struct {
    rs_trace_events *trace;
    size_t untimed;
} parser;

static void parse_args(rs_json *json, event *e, bool wants_tasks)
{
    for (rs_str key; rs_json_key(json, &key);) {
        if (rs_str_is(key, "Task Type")) {
            rs_json_string(json, &e->hardware_type);
            rs_json_leave(json);
            return;
        }
        if (!wants_tasks && rs_str_is(key, "notify_id")) {
            rs_json_skip(json);
            rs_json_leave(json);
            return;
        }
        rs_str *text = rs_str_is(key, "name") || rs_str_is(key, "labels") ? &e->label
                       : rs_str_is(key, "data_type")                      ? &e->data_type
                       : rs_str_is(key, "alg_type")                       ? &e->algorithm
                       : rs_str_is(key, "task type")                      ? &e->task_type
                       : rs_str_is(key, "link type")                      ? &e->link_type
                                                                          : NULL;
        int64_t *number = rs_str_is(key, "count")        ? &e->count
                          : rs_str_is(key, "src rank")   ? &e->src
                          : rs_str_is(key, "dst rank")   ? &e->dst
                          : rs_str_is(key, "size(Byte)") ? &e->size_bytes
                                                         : NULL;
        if (text)
            rs_json_string(json, text);
        else if (number)
            *number = rs_json_decimal(json, 0);
        else
            rs_json_skip(json);
    }
}

static unsigned needs_tasks(const void *context)
{
    const parser *p = context;
    return (p->trace->reading->wanted & RS_TASK_PARTS) != 0;
}

static bool parse_event(rs_json *json, unsigned wants_tasks, void *record)
{
    event *e = record;
    *e = (event){.lane = {RS_UNKNOWN, RS_UNKNOWN},
                 .start_ns = RS_UNKNOWN,
                 .duration_ns = RS_UNKNOWN,
                 .count = RS_UNKNOWN,
                 .src = RS_UNKNOWN,
                 .dst = RS_UNKNOWN,
                 .size_bytes = RS_UNKNOWN};
    for (rs_str key; rs_json_key(json, &key);) {
        if (rs_str_is(key, "name"))
            rs_json_string(json, &e->name);
        else if (rs_str_is(key, "ph"))
            rs_json_string(json, &e->phase);
        else if (rs_str_is(key, "pid"))
            e->lane.pid = rs_json_decimal(json, 0);
        else if (rs_str_is(key, "tid"))
            e->lane.tid = rs_json_decimal(json, 0);
        else if (rs_str_is(key, "ts"))
            e->start_ns = rs_json_decimal(json, 3);
        else if (rs_str_is(key, "dur"))
            e->duration_ns = rs_json_decimal(json, 3);
        else if (rs_str_is(key, "cat"))
            rs_json_string(json, &e->category);
        else if (rs_str_is(key, "id"))
            rs_json_text(json, &e->flow_id);
        else if (!rs_str_is(key, "args") || rs_str_is(e->category, "cpu_op") ||
                 rs_str_is(e->category, "python_function"))
            rs_json_skip(json);
        else if (rs_json_object(json))
            parse_args(json, e, wants_tasks);
    }
    return !rs_str_is(e->phase, "C");
}

static void keep_event(void *record, rs_arena *arena)
{
    event *e = record;
    rs_str *texts[] = {&e->phase,         &e->name,      &e->category,  &e->flow_id,   &e->label,
                       &e->hardware_type, &e->task_type, &e->link_type, &e->data_type, &e->algorithm};
    for (size_t i = 0; i < RS_COUNT(texts); i++)
        rs_keep_text(texts[i], arena);
}

rs_trace_process *rs_trace_process_of(rs_trace_events *trace, int64_t pid)
{
    if (!RS_FIND_KEY(trace->processes, pid)) {
        RS_PUSH(trace->processes, (rs_trace_process){.pid = pid, .device = RS_NO_RANK});
        RS_SORT_BY_KEY(trace->processes);
    }
    return &trace->processes.at[RS_COUNT_UP_TO(trace->processes, pid) - 1];
}

rs_process_role rs_process_role_of(rs_str name)
{
    return rs_str_is(name, "Ascend Hardware")                            ? RS_PROCESS_HARDWARE
           : rs_str_is(name, "Overlap Analysis")                         ? RS_PROCESS_OVERLAP
           : rs_str_is(name, "HCCL") || rs_str_is(name, "Communication") ? RS_PROCESS_COMMUNICATION
                                                                         : RS_PROCESS_OTHER;
}

int32_t rs_labelled_device(rs_str label)
{
    int64_t device;
    return rs_str_starts(label, "NPU ") && rs_decimal_parse(rs_str_after(label, strlen("NPU ")), 0, &device)
               ? rs_as_rank(device)
               : RS_NO_RANK;
}

static void take_name(rs_trace_events *trace, const event *e)
{
    if (rs_str_is(e->name, "process_name")) {
        rs_trace_process *process = rs_trace_process_of(trace, e->lane.pid);
        process->named = true;
        process->role = rs_process_role_of(e->label);
    } else if (rs_str_is(e->name, "process_labels") && rs_labelled_device(e->label) != RS_NO_RANK) {
        rs_trace_process_of(trace, e->lane.pid)->device = rs_labelled_device(e->label);
    } else if (rs_str_is(e->name, "thread_name") && rs_str_ends(e->label, "Communication")) {
        RS_PUSH(trace->group_lanes,
                (rs_trace_group_lane){e->lane, rs_intern(trace->reading->names, e->label)});
    }
}

static void take_flow(rs_trace_events *trace, const event *e)
{
    bool from_framework = rs_str_is(e->category, "async_npu");
    if (!from_framework && !rs_str_is(e->category, "HostToDevice"))
        return;
    /* Ids need 64 bits and are only ever compared. The two categories number theirs apart. */
    uint64_t id = rs_ascend_group_id(e->flow_id, rs_group_id(e->flow_id));
    rs_flow_end end = {(int64_t)(from_framework ? id : ~id), e->start_ns};
    if (rs_str_is(e->phase, "s"))
        RS_PUSH(trace->flow_starts, end);
    else
        RS_PUSH(trace->flow_ends, end);
}

static void take_task(rs_trace_events *trace, const event *e)
{
    rs_comm_task task = {.start_ns = e->start_ns,
                         .end_ns = e->start_ns + e->duration_ns,
                         .size_bytes = e->size_bytes,
                         .plane = e->lane.tid,
                         .src = rs_as_rank(e->src),
                         .dst = rs_as_rank(e->dst)};
    rs_comm_task_classify(trace->reading, &task, e->task_type, e->link_type, RS_STR(""));
    RS_PUSH(trace->tasks, (rs_trace_task){e->lane, task});
}

static void take_span(rs_trace_events *trace, const event *e)
{
    static const rs_span_kind kernel_kinds[] = {[RS_WORK_COMPUTING] = RS_SPAN_KERNEL,
                                                [RS_WORK_COMMUNICATION] = RS_SPAN_NAMED_KERNEL,
                                                [RS_WORK_UNCOUNTED] = RS_SPAN_SERVING_KERNEL};
    rs_reading *reading = trace->reading;
    rs_trace_span span = {
        e->start_ns, e->start_ns + e->duration_ns, RS_UNKNOWN, e->lane, NULL, NULL, RS_SPAN_OP, {0}};
    if (e->hardware_type.len) {
        if (!rs_ascend_runs_kernels(e->hardware_type))
            return;
        span.kind = kernel_kinds[rs_ascend_kernel_kind(reading->request, e->name)];
        if (span.kind != RS_SPAN_SERVING_KERNEL)
            span.signature =
                rs_activity_signature(&trace->activity, reading, e->name, RS_STR(""), RS_STR(""));
        if (reading->wanted & RS_PART_OPERATORS) {
            span.name = rs_reading_keep(reading, e->name);
            span.core = rs_reading_keep(reading, e->hardware_type);
        }
    } else if (rs_str_is(e->name, "Computing")) {
        span.kind = RS_SPAN_COMPUTING;
    } else if (rs_str_is(e->name, "Communication")) {
        span.kind = RS_SPAN_COMMUNICATION;
    } else if (e->data_type.len || rs_str_starts_nocase(e->name, "hcom_")) {
        span.name = rs_intern(reading->names, e->name.len ? e->name : RS_STR(""));
        span.size_bytes = rs_ascend_bytes(e->count, e->data_type);
        span.schedule = rs_ascend_schedule(e->algorithm);
    } else {
        if (reading->wanted & RS_PART_EXPERT_TIMES)
            rs_activity_mark_layer(&trace->activity, e->name, span.start_ns, span.end_ns);
        return;
    }
    RS_PUSH(trace->spans, span);
}

static void take_event(void *context, const void *record)
{
    rs_trace_events *trace = ((parser *)context)->trace;
    const event *e = record;
    if (rs_str_is(e->phase, "M"))
        take_name(trace, e);
    if (rs_str_is(e->phase, "X") && !(rs_known(e->start_ns) && rs_is_duration(e->duration_ns)))
        ((parser *)context)->untimed += !e->category.len || rs_str_starts(e->name, "ProfilerStep#");
    if (!rs_known(e->start_ns))
        return;
    if (rs_str_is(e->phase, "s") || rs_str_is(e->phase, "f"))
        take_flow(trace, e);
    if (!rs_str_is(e->phase, "X") || !rs_is_duration(e->duration_ns) ||
        rs_activity_mark(&trace->activity, e->name, e->start_ns, e->start_ns + e->duration_ns))
        return;
    if (rs_str_is(e->category, "cpu_op"))
        rs_activity_saw_host(&trace->activity, e->start_ns);
    else if (e->task_type.len && trace->reading->wanted & RS_TASK_PARTS)
        take_task(trace, e);
    else
        take_span(trace, e);
}

bool rs_trace_events_read(rs_trace_events *trace, rs_error *err)
{
    rs_json json;
    if (!rs_reading_open_json(trace->reading, &json, err))
        return false;
    parser p = {.trace = trace};
    rs_split_handler handler = {sizeof(event), needs_tasks, parse_event, keep_event, take_event, &p};
    rs_record_counts counts = {0};
    if (rs_json_peek(&json) == '[') {
        rs_json_array(&json);
        rs_reading_records(trace->reading, &json, &handler, &counts);
    } else if (rs_json_peek(&json) != '{') {
        rs_json_damage(&json, "expected an array of trace events");
    } else if (rs_json_object(&json)) {
        for (rs_str key; rs_json_key(&json, &key);) {
            if (!rs_str_is(key, "traceEvents"))
                rs_json_skip(&json);
            else if (rs_json_array(&json))
                rs_reading_records(trace->reading, &json, &handler, &counts);
        }
    }
    bool sound = rs_json_finish(&json, err);
    if (counts.whole)
        trace->activity.partial |=
            rs_report_trace_damage(trace->reading->log, trace->reading->path, &json, &counts);
    rs_report_untimed_events(trace->reading->log, trace->reading->path, p.untimed);
    trace->cut_off |= !sound;
    rs_json_close(&json);
    return counts.whole || (sound && rs_fail(err, RS_ERR_INPUT, "it holds no trace events"));
}

void rs_trace_events_free(rs_trace_events *trace)
{
    rs_activity_free(&trace->activity);
    RS_FREE(trace->processes);
    RS_FREE(trace->group_lanes);
    RS_FREE(trace->spans);
    RS_FREE(trace->tasks);
    RS_FREE(trace->flow_starts);
    RS_FREE(trace->flow_ends);
}
