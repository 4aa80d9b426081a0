/* A torch.profiler trace from NVIDIA, AMD or the CPU: one process, one profiling window. */
#include "read/events.h"
#include "read/kernels.h"
#include "read/kineto/groups.h"
#include "read/kineto/host.h"
#include "read/kineto/lanes.h"
#include "read/kineto/shapes.h"
#include "read/parallel_metadata.h"

typedef struct {
    rs_reading *reading;
    rs_activity activity;
    rs_host host;
    rs_shapes shapes;
    rs_backends backends;
    rs_record_counts counts;
    size_t lost_kernels, untimed;
    bool lists_kernels, folds_kernels, keeps_operators;
    bool has_gpus, has_comm_kernels, has_several_devices, skipped;
    rs_log damage; /* kept apart, since a trace may be read twice */
} kineto_trace;

static void take_kernel(kineto_trace *trace, const rs_kineto_event *event)
{
    rs_reading *reading = trace->reading;
    rs_rank *rank = rs_reading_rank(reading);
    int32_t device = rs_as_rank(rs_known(event->device) ? event->device : event->process);
    trace->has_several_devices |= trace->activity.work.count && device != rank->device;
    rank->device = device;

    rs_str operation = RS_STR("");
    bool communicates = rs_request_names_communication(reading->request, event->name);
    communicates |=
        rs_library_operation(event->name, &operation) || (event->has_comm_args && event->comm.collective.len);
    rs_work work = {.launch_ns = event->correlation,
                    .awaits_launch = true,
                    .start_ns = event->start_ns,
                    .end_ns = event->start_ns + event->duration_ns,
                    .device = RS_NO_RANK,
                    .kind = communicates ? RS_WORK_COMMUNICATION : RS_WORK_COMPUTING};
    rs_comm_op op;
    rs_operator detail;
    if (communicates)
        op = rs_kineto_op(reading, event, operation);
    else if (trace->folds_kernels)
        work.signature =
            rs_activity_signature(&trace->activity, reading, event->name, rs_shapes_of(&trace->shapes, event),
                                  RS_KEY(event->grid_blocks));
    if (communicates && op.kind == RS_COMM_OTHER && rs_expert_role_of(event->name) == RS_FUSED_EXCHANGE)
        op.kind = RS_COMM_ALL_TO_ALL;
    if (trace->lists_kernels)
        detail = (rs_operator){.wait_ns = RS_UNKNOWN,
                               .block_dim = event->grid_blocks,
                               .name = rs_reading_keep(reading, event->name),
                               .core = communicates ? "COMMUNICATION" : "GPU",
                               .communicates = communicates};
    /* A plain summary needs only the time of a collective. */
    bool keeps_op =
        communicates && (reading->wanted & (RS_PART_COMM_OPS | RS_PART_LINKS | RS_PART_OPERATORS) ||
                         op.kind == RS_COMM_OTHER || op.kind == RS_COMM_SEND || rs_comm_may_receive(op.kind));
    trace->has_comm_kernels |= communicates;
    rs_activity_add(&trace->activity, work, keeps_op ? &op : NULL, trace->lists_kernels ? &detail : NULL);
    rs_host_pair_last(&trace->host, &trace->activity);
}

static rs_event_needs needs_of(const void *context)
{
    const kineto_trace *trace = context;
    bool inputs = trace->lists_kernels ||
                  (trace->folds_kernels && (trace->keeps_operators || rs_shapes_expected(&trace->shapes)));
    /* Until a step is marked, preparing may have to count from the first operator. */
    bool times = trace->keeps_operators || inputs || !trace->activity.marks.count;
    return (inputs ? RS_NEEDS_INPUTS : 0U) | (times ? RS_NEEDS_OPERATORS : 0U) |
           (trace->reading->wanted & (RS_PART_OPERATORS | RS_PART_KERNELS) ? RS_NEEDS_GRIDS : 0U);
}

static bool parse_event(rs_json *json, rs_event_needs needs, void *record)
{
    rs_kineto_event *event = record;
    rs_kineto_parse_event(json, needs, event);
    return event->kind != RS_EVENT_IGNORED;
}

static void keep_event(void *record, rs_arena *arena)
{
    rs_kineto_event *event = record;
    rs_comm_args *comm = &event->comm;
    rs_str *texts[] = {&event->name, &event->input_dims, &event->input_types, &event->input_values};
    rs_str *comm_texts[] = {&comm->collective, &comm->dtype, &comm->group_name, &comm->group_label,
                            &comm->group_ranks};
    for (size_t i = 0; i < RS_COUNT(texts); i++)
        rs_keep_text(texts[i], arena);
    for (size_t i = 0; event->has_comm_args && i < RS_COUNT(comm_texts); i++)
        rs_keep_text(comm_texts[i], arena);
}

static void take_event(void *context, const void *record)
{
    kineto_trace *trace = context;
    const rs_kineto_event *event = record;
    bool timed = rs_known(event->start_ns) && rs_is_duration(event->duration_ns);
    if (event->kind == RS_EVENT_KERNEL) {
        /* A time before the trace's base is written as 0. */
        if (!timed || (!event->start_ns &&
                       (!event->duration_ns || trace->activity.first_host_ns > INT64_C(1000000000))))
            trace->lost_kernels++;
        else
            take_kernel(trace, event);
        return;
    }
    if (!timed) {
        trace->untimed += event->kind != RS_EVENT_OPERATOR;
        return;
    }
    rs_activity_saw_host(&trace->activity, event->start_ns);
    if (rs_activity_mark(&trace->activity, event->name, event->start_ns,
                         event->start_ns + event->duration_ns))
        rs_reading_rank(trace->reading)->process_id = event->process;
    else if (event->kind != RS_EVENT_OPERATOR || trace->keeps_operators)
        rs_host_add(&trace->host, trace->reading, event);
    if (event->kind == RS_EVENT_OPERATOR && trace->folds_kernels && !trace->keeps_operators)
        rs_shapes_add(&trace->shapes, event);
    if (event->kind == RS_EVENT_LAUNCH)
        rs_host_pair_last(&trace->host, &trace->activity);
}

static void read_events(kineto_trace *trace, rs_json *json)
{
    rs_split_handler handler = {
        sizeof(rs_kineto_event), needs_of, parse_event, keep_event, take_event, trace};
    trace->keeps_operators |=
        trace->lists_kernels || (trace->backends.gloo && !trace->backends.nccl && !trace->has_gpus);
    trace->skipped = rs_request_skips(trace->reading->request, rs_reading_rank(trace->reading)->id);
    if (!trace->skipped && rs_json_array(json))
        rs_reading_records(trace->reading, json, &handler, &trace->counts);
}

static void read_member(kineto_trace *trace, rs_json *json, rs_str key)
{
    rs_reading *reading = trace->reading;
    rs_rank *rank = rs_reading_rank(reading);
    rs_str text;
    if (rs_str_is(key, "traceEvents")) {
        read_events(trace, json);
    } else if (rs_str_is(key, "distributedInfo")) {
        rs_kineto_read_distributed(reading, json, &trace->backends);
    } else if (rs_str_is(key, "baseTimeNanoseconds")) {
        trace->activity.base_ns = rs_max(rs_json_decimal(json, 0), 0);
    } else if (rs_str_is(key, "host_name")) {
        rank->host_id = rank->host_name = rs_json_string(json, &text) ? rs_reading_keep(reading, text) : NULL;
    } else if (rs_str_is(key, "deviceProperties")) {
        if (rs_json_array(json)) {
            trace->has_gpus = rs_json_peek(json) != ']';
            rs_json_leave(json);
        }
    } else if (!rs_read_parallel_metadata(reading, json, key, rank)) {
        rs_kineto_skip_member(json);
    }
}

static bool scan(kineto_trace *trace, rs_error *err)
{
    rs_json json;
    if (!rs_reading_open_json(trace->reading, &json, err))
        return false;
    if (rs_json_peek(&json) == '[')
        read_events(trace, &json);
    else if (rs_json_peek(&json) != '{')
        rs_json_damage(&json, "expected a JSON object with traceEvents");
    else if (rs_json_object(&json))
        for (rs_str key; !trace->skipped && rs_json_key(&json, &key);)
            read_member(trace, &json, key);

    bool sound = trace->skipped || rs_json_finish(&json, err);
    bool usable = trace->activity.work.count || rs_known(trace->activity.first_host_ns);
    if (usable)
        trace->activity.partial =
            rs_report_trace_damage(&trace->damage, trace->reading->path, &json, &trace->counts);
    rs_json_close(&json);
    return sound || usable;
}

/* With no kernels, the CPU did the computing, unless there are signs of a GPU that went unrecorded. */
static bool ran_on_cpu(const kineto_trace *trace)
{
    if (trace->activity.work.count || trace->lost_kernels || trace->host.has_nccl || trace->host.has_launches)
        return false;
    return trace->host.has_host_library || (!trace->backends.nccl && !trace->has_gpus);
}

/* Only a send tells both ends. The time of its kernel includes waiting for the receiver. */
static void add_links(rs_facts *facts)
{
    rs_rank *rank = &facts->rank;
    RS_EACH (const rs_comm_op, op, rank->comm_ops)
        if (op->kind == RS_COMM_SEND && op->peer != RS_NO_RANK)
            RS_PUSH(rank->links, (rs_link){op->step, op->group_id, RS_NO_RANK, op->peer, false, NULL,
                                           op->size_bytes, op->end_ns - op->start_ns});
    rank->parts |= rank->links.count ? RS_PART_LINKS : 0;
}

static void name_operations(rs_activity *activity)
{
    size_t op = 0, detail = 0;
    RS_EACH (const rs_work, work, activity->work) {
        if (work->has_op && work->has_operator)
            activity->operators.at[detail].type = rs_comm_kind_name(activity->ops.at[op].kind);
        op += work->has_op;
        detail += work->has_operator;
    }
}

static bool digest(kineto_trace *trace, rs_error *err)
{
    rs_reading *reading = trace->reading;
    rs_activity *activity = &trace->activity;
    activity->on_host = ran_on_cpu(trace);
    rs_host_explain_kernels(&trace->host, activity);
    /* Beside NCCL, gloo only keeps house. */
    if (activity->on_host || (activity->work.count && !trace->has_comm_kernels))
        rs_host_add_as_work(&trace->host, reading, activity->on_host, activity);
    rs_host_free(&trace->host);
    name_operations(activity);

    rs_facts *facts = rs_reading_facts(reading, RS_NO_RANK);
    if (!activity->work.count && facts->rank.id == RS_NO_RANK && !rs_known(activity->first_host_ns))
        return rs_fail(err, RS_ERR_INPUT, "it holds no kernels, operators or steps of PyTorch's profiler");
    rs_log_adopt(reading->log, &trace->damage);
    if (!activity->work.count && !activity->partial)
        rs_warn(reading->log, reading->path,
                "no GPU activity was recorded, so its times are unknown; add ProfilerActivity.CUDA to the "
                "profiler's activities");
    if (trace->lost_kernels)
        rs_warn(reading->log, reading->path,
                "the times of %zu kernel%s were lost, so figures may be too low; capture "
                "fewer steps at once",
                trace->lost_kernels, rs_plural(trace->lost_kernels));
    rs_report_untimed_events(reading->log, reading->path, trace->untimed);
    if (trace->has_several_devices)
        rs_warn(reading->log, reading->path,
                "its kernels ran on several GPUs, whose times are merged; profile one process per GPU to "
                "tell them apart");

    rs_activity_place(activity, RS_BY_HOST_INTERVAL, reading);
    rs_activity_digest(activity, RS_ACTIVITY_PARTS | RS_PART_PREPARING, reading);
    if (!facts->rank.steps.count) {
        RS_PUSH(facts->rank.steps, rs_step_unknown(RS_NO_STEP));
        facts->rank.parts |= RS_PART_STEPS;
    }
    if (reading->wanted & RS_PART_LINKS)
        add_links(facts);
    return true;
}

static void free_trace(kineto_trace *trace)
{
    rs_activity_free(&trace->activity);
    rs_host_free(&trace->host);
    rs_shapes_free(&trace->shapes);
    rs_log_free(&trace->damage);
}

static bool read_trace(rs_reading *reading, rs_error *err)
{
    kineto_trace fresh = {.reading = reading,
                          .lists_kernels = reading->wanted & RS_PART_OPERATORS,
                          .folds_kernels = reading->wanted & RS_SIGNED_PARTS,
                          .activity = rs_activity_empty()};
    kineto_trace trace = fresh;
    bool ok = scan(&trace, err);
    /* Host operators are most of a trace and matter only without a GPU, which may show only at its end. */
    if (ok && !trace.skipped && !trace.keeps_operators && ran_on_cpu(&trace)) {
        free_trace(&trace);
        trace = fresh;
        trace.keeps_operators = true;
        ok = scan(&trace, err);
    }
    ok = ok && (trace.skipped || digest(&trace, err));
    free_trace(&trace);
    return ok;
}

static bool is_trace(rs_str head)
{
    if (rs_head_start(head) == '[')
        return rs_str_contains(head, "\"ph\"") &&
               (rs_str_contains(head, "\"cpu_op\"") || rs_str_contains(head, "\"kernel\"") ||
                rs_str_contains(head, "\"ProfilerStep#"));
    return rs_head_start(head) == '{' && !rs_str_starts(head, RS_EXPORT_START) &&
           (rs_str_contains(head, "\"traceEvents\"") || rs_str_contains(head, "\"distributedInfo\"") ||
            (rs_str_contains(head, "\"schemaVersion\"") && rs_str_contains(head, "\"deviceProperties\"")));
}

const rs_reader rs_kineto_reader = {
    .scope = RS_SCOPE_FILE,
    .provides = RS_PART_IDENTITY | RS_ACTIVITY_PARTS | RS_PART_PREPARING | RS_PART_LINKS,
    .file_names = {"*.pt.trace.json"},
    .matches = is_trace,
    .read = read_trace,
    .read_lanes = rs_read_kineto_lanes,
};
