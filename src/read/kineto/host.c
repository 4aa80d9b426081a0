#include "read/kineto/host.h"

#include "base/sort.h"
#include "read/kernels.h"
#include "read/kineto/groups.h"

static int64_t element_size(rs_str type)
{
    /* As NCCL's arguments and as recorded inputs spell them. */
    static const struct {
        int64_t bytes;
        const char *names[10];
    } sizes[] = {
        {1, {"Byte", "Char", "Bool", "unsigned char", "signed char"}},
        {2, {"Half", "BFloat16", "Short", "short int", "UInt16", "short unsigned int", "unsigned short"}},
        {4, {"Float", "Int", "UInt32", "unsigned int", "ComplexHalf", "complex<c10::Half>"}},
        {8,
         {"Double", "Long", "long int", "UInt64", "long unsigned int", "unsigned long", "ComplexFloat",
          "complex<float>"}},
        {16, {"ComplexDouble", "complex<double>"}},
    };
    type = rs_str_after(type, rs_str_starts(type, "c10::") ? strlen("c10::") : 0);
    for (size_t s = 0; s < RS_COUNT(sizes); s++)
        for (const char *const *name = sizes[s].names; *name; name++)
            if (rs_str_like(type, *name))
                return sizes[s].bytes;
    return rs_str_starts(type, "Float8") || rs_str_is(type, "Float4_e2m1fn_x2") ? 1 : RS_UNKNOWN;
}

static int64_t first_input_bytes(const rs_kineto_event *event)
{
    rs_str dims = rs_kineto_list_item(event->input_dims, 0), dim;
    int64_t bytes = dims.len ? element_size(rs_kineto_list_item(event->input_types, 0)) : RS_UNKNOWN, length;
    for (size_t i = 0; rs_known(bytes) && (dim = rs_kineto_list_item(dims, i)).len; i++)
        bytes = rs_decimal_parse(dim, 0, &length) && length >= 0 ? rs_multiply(bytes, length) : RS_UNKNOWN;
    return bytes;
}

rs_comm_op rs_kineto_op(rs_reading *reading, const rs_kineto_event *event, rs_str operation)
{
    rs_comm_op op = rs_comm_op_unknown(rs_comm_kind_of(operation));
    op.size_bytes = first_input_bytes(event);
    if (!event->has_comm_args)
        return op;
    const rs_comm_args *args = &event->comm;
    if (args->collective.len)
        op.kind = rs_comm_kind_of(args->collective);
    if (args->in_elements >= 0)
        op.size_bytes = rs_multiply(args->in_elements, element_size(args->dtype));
    op.group_id = rs_kineto_note_group(reading, args);
    op.peer = rs_as_rank(args->peer);
    return op;
}

static void add_call(rs_host *host, rs_reading *reading, const rs_kineto_event *event, rs_host_span span)
{
    enum { PEER_INPUT = 2 };
    rs_str name = event->name;
    rs_call_layer layer = rs_str_contains(name, "c10d")   ? RS_CALL_DISPATCH
                          : rs_is_host_library_call(name) ? RS_CALL_HOST
                                                          : RS_CALL_NCCL;
    const char *prefix = layer == RS_CALL_DISPATCH     ? "c10d::"
                         : rs_str_starts(name, "mpi:") ? "mpi:"
                                                       : "nccl:";
    rs_str operation =
        rs_str_is(name, "record_param_comms") ? RS_STR("") : rs_str_after(name, strlen(prefix));
    rs_comm_call call = {span, rs_kineto_op(reading, event, operation), layer, false};
    int64_t peer;
    if (layer == RS_CALL_DISPATCH &&
        rs_decimal_parse(rs_kineto_list_item(event->input_values, PEER_INPUT), 0, &peer))
        call.op.peer = rs_as_rank(peer);
    host->has_host_library |= layer == RS_CALL_HOST;
    host->has_nccl |= rs_str_starts(name, "nccl:");
    RS_PUSH(host->calls, call);
}

void rs_host_add(rs_host *host, rs_reading *reading, const rs_kineto_event *event)
{
    if (event->kind == RS_EVENT_LAUNCH) {
        host->has_launches = true;
        if (!rs_known(event->correlation))
            return;
        RS_PUSH(host->launches, (rs_launch){event->correlation, event->start_ns, event->thread});
        if (rs_str_ends(event->name, "LaunchKernel") || rs_str_ends(event->name, "LaunchKernelExC"))
            host->last_single = *RS_LAST(host->launches);
        return;
    }
    bool named = reading->wanted & (RS_PART_OPERATORS | RS_PART_KERNELS);
    rs_host_span span = {event->start_ns, event->start_ns + event->duration_ns, event->thread,
                         named ? rs_reading_keep(reading, event->name) : NULL};
    if (event->kind == RS_EVENT_COMM_CALL)
        add_call(host, reading, event, span);
    else
        RS_PUSH(
            host->operators,
            (rs_host_operator){span, named ? rs_kineto_keep_inputs(reading->names, event->input_dims) : NULL,
                               named ? rs_kineto_keep_inputs(reading->names, event->input_types) : NULL, 0});
}

void rs_host_pair_last(rs_host *host, rs_activity *activity)
{
    rs_work *work = activity->work.count ? RS_LAST(activity->work) : NULL;
    /* An operation or operator needs the launch's thread too. */
    if (!work || !work->awaits_launch || work->has_op || work->has_operator ||
        work->launch_ns != host->last_single.correlation || !work->launch_ns)
        return;
    if (host->launches.count && RS_LAST(host->launches)->correlation == work->launch_ns)
        host->launches.count--;
    work->launch_ns = host->last_single.time_ns;
    work->awaits_launch = false;
}

/* By thread, then start, with the outer of two nested spans first. */
static int in_nesting_order(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_host_span *x = a, *y = b;
    return x->thread != y->thread       ? RS_ORDER(x->thread, y->thread)
           : x->start_ns != y->start_ns ? RS_ORDER(x->start_ns, y->start_ns)
                                        : RS_ORDER(y->end_ns, x->end_ns);
}

#define STARTED_BY(vec, thread, time_ns)                     \
    rs_count_before((vec).at, (vec).count, sizeof *(vec).at, \
                    &(rs_host_span){time_ns, INT64_MIN, thread, NULL}, in_nesting_order)

static bool holds(const rs_host_span *span, int64_t thread, int64_t time_ns)
{
    return span->thread == thread && span->start_ns <= time_ns && time_ns <= span->end_ns;
}

/* The innermost operator around a moment, searching from the one before `number`; as one more than its index.
 */
static size_t enclosing(const rs_host *host, size_t number, int64_t thread, int64_t time_ns)
{
    while (number && !holds(&host->operators.at[number - 1].span, thread, time_ns))
        number = host->operators.at[number - 1].parent;
    return number;
}

static void put_in_order(rs_host *host)
{
    RS_SORT(host->calls, in_nesting_order, NULL);
    RS_SORT(host->operators, in_nesting_order, NULL);
    for (size_t i = 0; i < host->operators.count; i++) {
        rs_host_operator *inner = &host->operators.at[i];
        inner->parent = enclosing(host, i, inner->span.thread, inner->span.end_ns);
    }
}

static void complete_op(rs_comm_op *op, const rs_comm_op *call)
{
    if ((op->kind == RS_COMM_UNTOLD || op->kind == RS_COMM_OTHER) && call->kind != RS_COMM_OTHER)
        op->kind = call->kind;
    op->group_id = op->group_id == RS_NO_GROUP ? call->group_id : op->group_id;
    op->size_bytes = rs_known(op->size_bytes) ? op->size_bytes : call->size_bytes;
    op->peer = op->peer == RS_NO_RANK ? call->peer : op->peer;
}

/* A collective is launched inside its calls. A batch of sends and receives is launched after them. */
static void explain_op(rs_host *host, const rs_launch *launch, rs_comm_op *op)
{
    enum { MOST_CALLS = 4096 };
    bool sends = false, receives = false;
    uint64_t batch_group = RS_NO_GROUP;
    size_t next = STARTED_BY(host->calls, launch->thread, launch->time_ns);
    for (size_t seen = 0; next && seen < MOST_CALLS; seen++) {
        rs_comm_call *call = &host->calls.at[--next];
        bool around = holds(&call->span, launch->thread, launch->time_ns);
        if (call->span.thread != launch->thread || (call->used && !around))
            break;
        call->used = true;
        if (call->layer != RS_CALL_NCCL)
            continue;
        if (around) {
            complete_op(op, &call->op);
        } else if (rs_comm_is_point_to_point(call->op.kind)) {
            sends |= call->op.kind == RS_COMM_SEND;
            receives |= call->op.kind == RS_COMM_RECEIVE;
            batch_group = batch_group == RS_NO_GROUP ? call->op.group_id : batch_group;
        }
    }
    if (op->kind == RS_COMM_UNTOLD && (sends || receives)) {
        op->kind = !receives ? RS_COMM_SEND : sends ? RS_COMM_BATCH : RS_COMM_RECEIVE;
        op->group_id = op->group_id == RS_NO_GROUP ? batch_group : op->group_id;
        op->size_bytes = RS_UNKNOWN;
    }
}

static void explain_operator(const rs_host *host, const rs_launch *launch, rs_operator *detail)
{
    size_t number = enclosing(host, STARTED_BY(host->operators, launch->thread, launch->time_ns),
                              launch->thread, launch->time_ns);
    if (!number || detail->communicates)
        return;
    const rs_host_operator *caller = &host->operators.at[number - 1];
    detail->type = caller->span.name;
    detail->input_shapes = caller->input_shapes;
    detail->input_types = caller->input_types;
}

typedef struct {
    int64_t time_ns;
    const rs_launch *launch;
    rs_comm_op *op;
} launched_op;

void rs_host_explain_kernels(rs_host *host, rs_activity *activity)
{
    RS_VEC(launched_op) launched = {0};
    RS_SORT_BY_KEY(host->launches);
    put_in_order(host);
    size_t op = 0, detail = 0;
    RS_EACH (rs_work, work, activity->work) {
        if (!work->awaits_launch)
            continue;
        const rs_launch *launch = RS_FIND_KEY(host->launches, work->launch_ns);
        work->launch_ns = launch ? launch->time_ns : RS_UNKNOWN;
        if (launch && work->has_op && host->calls.count)
            RS_PUSH(launched, (launched_op){launch->time_ns, launch, &activity->ops.at[op]});
        if (launch && work->has_operator)
            explain_operator(host, launch, &activity->operators.at[detail]);
        op += work->has_op;
        detail += work->has_operator;
    }
    RS_SORT_BY_KEY(launched);
    RS_EACH (launched_op, entry, launched)
        explain_op(host, entry->launch, entry->op);
    RS_FREE(launched);
    RS_FREE(host->launches);
}

static void add_span(rs_reading *reading, const rs_host_span *span, const rs_comm_op *op, rs_operator detail,
                     rs_activity *activity)
{
    rs_work work = {.launch_ns = span->start_ns,
                    .start_ns = span->start_ns,
                    .end_ns = span->end_ns,
                    .device = RS_NO_RANK,
                    .kind = op ? RS_WORK_COMMUNICATION : RS_WORK_COMPUTING};
    if (!op && span->name)
        work.signature = rs_activity_signature(activity, reading, rs_str_of(span->name),
                                               rs_str_of(detail.input_shapes ? detail.input_shapes : ""),
                                               rs_str_of(detail.input_types ? detail.input_types : ""));
    detail.wait_ns = detail.block_dim = RS_UNKNOWN;
    detail.name = span->name;
    detail.core = "CPU";
    detail.communicates = op != NULL;
    rs_activity_add(activity, work, op, reading->wanted & RS_PART_OPERATORS ? &detail : NULL);
}

static bool is_inside_call(const rs_host *host, const rs_host_span *span)
{
    enum { DEEPEST_CALLS = 3 };
    size_t next = STARTED_BY(host->calls, span->thread, span->start_ns);
    for (int i = 0; next && i < DEEPEST_CALLS; i++) {
        const rs_host_span *call = &host->calls.at[--next].span;
        if (holds(call, span->thread, span->start_ns) && span->end_ns <= call->end_ns)
            return true;
    }
    return false;
}

void rs_host_add_as_work(rs_host *host, rs_reading *reading, bool with_computing, rs_activity *activity)
{
    for (size_t i = 0; i < host->calls.count; i++) {
        rs_comm_call *call = &host->calls.at[i];
        if (call->layer != RS_CALL_HOST)
            continue;
        /* Sends and receives run on the caller's thread, so their dispatch call comes just before them. */
        const rs_comm_call *dispatch = i ? call - 1 : NULL;
        if (dispatch && dispatch->layer == RS_CALL_DISPATCH && dispatch->span.thread == call->span.thread &&
            dispatch->op.kind == call->op.kind && rs_comm_is_point_to_point(call->op.kind))
            call->op.peer = rs_kineto_peer_at(rs_reading_rank(reading), dispatch->op.peer);
        add_span(reading, &call->span, &call->op, (rs_operator){0}, activity);
    }
    RS_EACH (const rs_host_operator, found, host->operators)
        if (with_computing && !found->parent && !is_inside_call(host, &found->span))
            add_span(reading, &found->span, NULL,
                     (rs_operator){.type = found->span.name,
                                   .input_shapes = found->input_shapes,
                                   .input_types = found->input_types},
                     activity);
}

void rs_host_free(rs_host *host)
{
    RS_FREE(host->launches);
    RS_FREE(host->calls);
    RS_FREE(host->operators);
}
