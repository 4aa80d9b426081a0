#include "read/kineto/event.h"

#include "base/json_record.h"
#include "base/memory.h"
#include "model/comm.h"

/* What the category alone says. The second spelling of each is that of 2021. */
typedef enum { NOT_SEEN, OTHER, KERNEL, RUNTIME, OPERATOR, ANNOTATION } category;

static category category_of(rs_str text)
{
    if (rs_str_is(text, "cpu_op") || rs_str_is(text, "Operator"))
        return OPERATOR;
    if (rs_str_is(text, "cuda_runtime") || rs_str_is(text, "Runtime") || rs_str_is(text, "cuda_driver"))
        return RUNTIME;
    if (rs_str_is(text, "kernel") || rs_str_is(text, "Kernel"))
        return KERNEL;
    return rs_str_is(text, "user_annotation") ? ANNOTATION : OTHER;
}

/* Most runtime calls are of a few families that launch nothing. Any other call may. */
static bool may_launch(rs_str name)
{
    name = rs_str_after(name, rs_str_starts(name, "cuda") ? 4 : rs_str_starts(name, "hip") ? 3 : 0);
    return !rs_str_starts(name, "Event") && !rs_str_starts(name, "Stream") && !rs_str_starts(name, "Get") &&
           !rs_str_starts(name, "Device") && !rs_str_starts(name, "Func") &&
           !rs_str_starts(name, "Occupancy") && !rs_str_starts(name, "Pointer") &&
           !rs_str_starts(name, "Peek");
}

static rs_event_kind kind_of(category cat, rs_str name, rs_event_needs needs)
{
    if (cat == KERNEL)
        return RS_EVENT_KERNEL;
    if (cat == RUNTIME)
        return may_launch(name) ? RS_EVENT_LAUNCH : RS_EVENT_IGNORED;
    if (cat != OPERATOR && cat != ANNOTATION)
        return RS_EVENT_IGNORED;
    if (rs_str_starts(name, "ProfilerStep#"))
        return RS_EVENT_STEP;
    if (rs_str_is(name, "record_param_comms") || rs_str_starts(name, "nccl:") ||
        rs_is_host_library_call(name) || rs_str_starts(name, "c10d::") ||
        rs_str_starts(name, "_c10d_functional::"))
        return RS_EVENT_COMM_CALL;
    return cat == OPERATOR && needs & RS_NEEDS_OPERATORS ? RS_EVENT_OPERATOR : RS_EVENT_IGNORED;
}

static int64_t read_product(rs_json *json)
{
    if (!rs_json_array(json))
        return RS_UNKNOWN;
    int64_t product = 1;
    while (rs_json_item(json))
        product = rs_multiply(product, rs_json_decimal(json, 0));
    return product;
}

/* False, with nothing consumed, when the key is not one of communication. */
static bool parse_comm_arg(rs_json *json, rs_str key, rs_kineto_event *event)
{
    rs_comm_args *comm = &event->comm;
    if (!event->has_comm_args)
        *comm = (rs_comm_args){.in_elements = RS_UNKNOWN,
                               .group_size = RS_UNKNOWN,
                               .first_rank = RS_UNKNOWN,
                               .rank_stride = RS_UNKNOWN,
                               .peer = RS_UNKNOWN};
    rs_str *text = rs_str_is(key, "Collective name") ? &comm->collective
                   : rs_str_is(key, "dtype")         ? &comm->dtype
                   : rs_str_is(key, "Process Group Name") ||
                           (rs_str_is(key, "Process Group ID") && !comm->group_name.len)
                       ? &comm->group_name
                   : rs_str_is(key, "Process Group Description") ? &comm->group_label
                                                                 : NULL;
    int64_t *number = rs_str_is(key, "In msg nelems")                            ? &comm->in_elements
                      : rs_str_is(key, "Group size")                             ? &comm->group_size
                      : rs_str_is(key, "Global rank start")                      ? &comm->first_rank
                      : rs_str_is(key, "Global rank stride")                     ? &comm->rank_stride
                      : rs_str_is(key, "Dst Rank") || rs_str_is(key, "Src Rank") ? &comm->peer
                                                                                 : NULL;
    if (text)
        rs_json_text(json, text);
    else if (number)
        *number = rs_json_decimal(json, 0);
    else if (rs_str_is(key, "Process Group Ranks"))
        comm->group_ranks = rs_json_raw(json);
    else
        return false;
    event->has_comm_args = true;
    return true;
}

static void parse_args(rs_json *json, rs_event_needs needs, rs_kineto_event *event)
{
    for (rs_str key; rs_json_key(json, &key);) {
        if (rs_str_is(key, "correlation")) {
            event->correlation = rs_json_decimal(json, 0);
            if (event->kind == RS_EVENT_LAUNCH) {
                rs_json_leave(json);
                return;
            }
        } else if (rs_str_is(key, "device")) {
            event->device = rs_json_decimal(json, 0);
        } else if (rs_str_is(key, "External id")) {
            event->external_id = rs_json_decimal(json, 0);
        } else if (needs & RS_NEEDS_GRIDS && rs_str_is(key, "grid")) {
            event->grid_blocks = read_product(json);
        } else if (rs_str_is(key, "Input Dims")) {
            event->input_dims = rs_json_raw(json);
        } else if (rs_str_is(key, "Input type")) {
            event->input_types = rs_json_raw(json);
        } else if (rs_str_is(key, "Concrete Inputs")) {
            event->input_values = rs_json_raw(json);
        } else if (!key.len || (key.at[0] >= 'a' && !rs_str_is(key, "dtype")) ||
                   !parse_comm_arg(json, key, event)) {
            rs_json_skip(json);
        }
    }
}

/* Ids are numbers, or in old traces text such as "stream 7". They are only compared. */
static int64_t read_id(rs_json *json)
{
    rs_str text;
    int64_t id;
    if (rs_json_peek(json) != '"')
        return rs_json_decimal(json, 0);
    if (!rs_json_string(json, &text))
        return RS_UNKNOWN;
    return rs_decimal_parse(text, 0, &id) ? id : (int64_t)(rs_group_id(text) >> 2);
}

void rs_kineto_parse_event(rs_json *json, rs_event_needs needs, rs_kineto_event *event)
{
    category cat = NOT_SEEN;
    bool complete = false, classified = false;
    event->kind = RS_EVENT_IGNORED;
    event->name.at = NULL;
    event->name.len = event->input_dims.len = event->input_types.len = event->input_values.len = 0;
    event->process = event->thread = event->start_ns = event->duration_ns = RS_UNKNOWN;
    event->correlation = event->external_id = event->device = event->grid_blocks = RS_UNKNOWN;
    event->has_comm_args = false;

    for (rs_str key, text; rs_json_key(json, &key);) {
        bool unwanted = false;
        if (rs_str_is(key, "ph")) {
            complete = rs_json_string(json, &text) && rs_str_is(text, "X");
            unwanted = !complete;
        } else if (rs_str_is(key, "cat")) {
            cat = rs_json_string(json, &text) ? category_of(text) : OTHER;
            unwanted = cat == OTHER;
        } else if (rs_str_is(key, "name")) {
            rs_json_string(json, &event->name);
        } else if (rs_str_is(key, "pid")) {
            event->process = read_id(json);
        } else if (rs_str_is(key, "tid")) {
            event->thread = read_id(json);
        } else if (rs_str_is(key, "ts")) {
            event->start_ns = rs_json_decimal(json, 3);
        } else if (rs_str_is(key, "dur")) {
            event->duration_ns = rs_json_decimal(json, 3);
        } else if (!rs_str_is(key, "args") ||
                   (event->kind == RS_EVENT_OPERATOR && !(needs & RS_NEEDS_INPUTS))) {
            rs_json_skip(json);
        } else if (rs_json_object(json)) {
            parse_args(json, needs, event);
        }
        if (!classified && cat != NOT_SEEN && event->name.at) {
            classified = true;
            event->kind = kind_of(cat, event->name, needs);
            unwanted |= event->kind == RS_EVENT_IGNORED;
        }
        if (unwanted) {
            complete = false;
            rs_json_leave(json);
            break;
        }
    }
    if (!complete)
        event->kind = RS_EVENT_IGNORED;
}

/* Where a walk over a list's JSON text stands. Brackets inside quotes do not nest. */
typedef struct {
    int depth;
    bool quoted;
} list_place;

static void advance(list_place *place, char c)
{
    place->quoted ^= c == '"';
    place->depth += place->quoted ? 0 : (c == '[') - (c == ']');
}

const char *rs_kineto_keep_inputs(rs_names *names, rs_str list)
{
    char *text = rs_alloc(list.len, 1);
    size_t len = 0;
    list_place place = {0};
    for (size_t i = 0; i < list.len; i++) {
        char c = list.at[i];
        advance(&place, c);
        if (c != '"' &&
            (place.quoted || (!rs_is_space(c) && ((c != '[' && c != ']') || place.depth + (c == ']') > 2))))
            text[len++] = c == ',' && place.depth == 1 && !place.quoted ? ';' : c;
    }
    const char *kept = len ? rs_intern(names, (rs_str){text, len}) : NULL;
    free(text);
    return kept;
}

rs_str rs_kineto_list_item(rs_str list, size_t index)
{
    size_t start = 1;
    list_place place = {0};
    for (size_t i = 1; i < list.len; i++) {
        char c = list.at[i];
        advance(&place, c);
        if (place.quoted || (place.depth >= 0 && (place.depth || c != ',')))
            continue;
        rs_str item = rs_str_trim((rs_str){list.at + start, i - start});
        if (!index--)
            return item.len >= 2 && item.at[0] == '"' ? (rs_str){item.at + 1, item.len - 2} : item;
        start = i + 1;
    }
    return RS_STR("");
}

/* Only the start counts: "__amd_rocclr_fillBuffer" holds "ccl" too. */
bool rs_library_operation(rs_str name, rs_str *operation)
{
    static const char *const libraries[] = {"nccl", "rccl", "msccl"}, *const fillers[] = {"Dev", "Sym",
                                                                                          "Kernel"};
    name = rs_str_after(name, rs_str_starts(name, "void ") ? strlen("void ") : 0);
    for (size_t i = 0; i < RS_COUNT(libraries); i++) {
        if (!rs_str_starts_nocase(name, libraries[i]))
            continue;
        *operation = rs_str_after(name, strlen(libraries[i]));
        for (size_t f = 0; f < RS_COUNT(fillers); f++)
            *operation =
                rs_str_after(*operation, rs_str_starts(*operation, fillers[f]) ? strlen(fillers[f]) : 0);
        return true;
    }
    return false;
}

void rs_kineto_skip_member(rs_json *json)
{
    static const char *const known_keys[] = {"traceEvents", "distributedInfo", "baseTimeNanoseconds",
                                             "host_name",   "traceName",       "displayTimeUnit",
                                             NULL};
    rs_json_skip_or_seek(json, known_keys);
}
