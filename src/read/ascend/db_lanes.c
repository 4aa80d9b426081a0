#include "read/ascend/db_lanes.h"

#include "base/sort.h"
#include "read/ascend/db_counters.h"
#include "read/ascend/spelling.h"
#include "read/timeline/details.h"
#include "read/timeline/launches.h"
#include "read/timeline/overlap.h"

/* The first columns of every query of spans. */
enum { START, END, CONNECTION, NAME, OWN_COLUMNS };

typedef struct {
    int64_t key, value;
} pair;
typedef RS_VEC(pair) pairs;

/* What another table says of a row of TASK. */
typedef struct {
    int64_t task_id;
    rs_draft_lane *plane; /* NULL for a kernel */
    uint32_t name, details;
    int32_t peer;
    rs_span_role role;
} task_facts;

typedef struct {
    rs_lane_reading *reading;
    rs_draft *draft;
    rs_db db;
    rs_arena scratch;
    rs_dictionary strings, data_types;
    rs_details details;
    int32_t device;           /* RS_NO_RANK when the database has just one */
    pairs device_by_launch;   /* when it has more */
    RS_VEC(task_facts) tasks; /* by id */
    rs_launches launches;
    size_t untimed;
} db_lanes;

static int64_t number_at(rs_query *row, int column)
{
    return rs_query_number(row, column, 0);
}

static void add_text(db_lanes *d, const char *label, rs_dictionary *words, rs_query *row, int column)
{
    rs_details_add(&d->details, rs_str_of(label), rs_ascend_unquote(rs_look_up(words, row, column)));
}

static uint32_t string_at(db_lanes *d, rs_query *row, int column)
{
    return rs_names_add(d->draft->strings, rs_look_up(&d->strings, row, column));
}

/* Takes the details collected so far. False for a row without a usable time, which is counted. */
static bool span_at(db_lanes *d, rs_query *row, rs_draft_span *span)
{
    *span = (rs_draft_span){
        .start_ns = number_at(row, START), .end_ns = number_at(row, END), .name = string_at(d, row, NAME)};
    span->details = rs_details_take(&d->details, d->draft->strings);
    span->link = rs_launch_id(number_at(row, CONNECTION));
    bool timed = rs_is_duration(rs_subtract(span->end_ns, span->start_ns));
    d->untimed += !timed;
    return timed;
}

static bool is_of_another_device(const db_lanes *d, int64_t device)
{
    return d->device != RS_NO_RANK && device >= 0 && device != d->device;
}

static void find_devices(db_lanes *d)
{
    int64_t first = RS_UNKNOWN;
    d->device = RS_NO_RANK;
    for (rs_query row = rs_db_select(&d->db, "TASK", "?deviceId", NULL); rs_query_next(&row);) {
        int64_t device = number_at(&row, 0);
        first = first >= 0 ? first : device;
        if (device >= 0 && device != first)
            d->device = d->reading->rank->device;
    }
    if (d->device == RS_NO_RANK)
        return;
    for (rs_query row = rs_db_select(&d->db, "TASK", "connectionId, deviceId", NULL); rs_query_next(&row);)
        RS_PUSH(d->device_by_launch, (pair){number_at(&row, 0), number_at(&row, 1)});
    RS_SORT_BY_KEY(d->device_by_launch);
}

static uint64_t group_at(db_lanes *d, rs_query *row, int column, rs_str op_name)
{
    rs_str group = rs_look_up(&d->strings, row, column);
    bool is_name;
    return group.len && !rs_str_is(group, "N/A") ? rs_ascend_named_group(group, &is_name)
                                                 : rs_ascend_op(op_name).group_id;
}

/* `groups` gets each operation's id with its group's. */
static void read_ops(db_lanes *d, pairs *groups)
{
    enum { GROUP = OWN_COLUMNS, ID, DATA_TYPE, ALGORITHM, COUNT, DEVICE, RETRY, RELAY };
    rs_query row = rs_db_select(&d->db, "COMMUNICATION_OP",
                                "startNs, endNs, connectionId, opName, ?groupName, ?opId, ?dataType, "
                                "?algType, ?count, ?deviceId, ?retry, ?relay",
                                NULL);
    while (rs_query_next(&row)) {
        const pair *launch = RS_FIND_KEY(d->device_by_launch, number_at(&row, CONNECTION));
        int64_t device = number_at(&row, DEVICE);
        if (is_of_another_device(d, device < 0 && launch ? launch->value : device))
            continue;
        add_text(d, "Data type", &d->data_types, &row, DATA_TYPE);
        add_text(d, "Algorithm", &d->strings, &row, ALGORITHM);
        rs_details_add_number(&d->details, RS_STR("Elements"), number_at(&row, COUNT));
        rs_details_add(&d->details, RS_STR("Retried"), rs_str_of(number_at(&row, RETRY) > 0 ? "yes" : ""));
        rs_details_add(&d->details, RS_STR("Relayed"), rs_str_of(number_at(&row, RELAY) > 0 ? "yes" : ""));
        int64_t group = (int64_t)group_at(d, &row, GROUP, rs_look_up(&d->strings, &row, NAME));
        RS_PUSH(*groups, (pair){number_at(&row, ID), group});
        rs_draft_span span;
        if (!span_at(d, &row, &span))
            continue;
        span.role = RS_ROLE_COMMUNICATION;
        rs_draft_lane *lane = rs_draft_lane_of(d->draft, (rs_lane_key){RS_LANE_GROUP, group, group});
        RS_PUSH(lane->spans, span);
    }
    RS_SORT_BY_KEY(*groups);
}

static void read_comm_tasks(db_lanes *d, pairs *groups)
{
    enum { ID, OP, TYPE, PLANE, PEER, SIZE, TRANSPORT, DATA_TYPE, LINK, RDMA };
    rs_dictionary transports = rs_dictionary_open(&d->db, "ENUM_HCCL_TRANSPORT_TYPE", "name", &d->scratch);
    rs_dictionary links = rs_dictionary_open(&d->db, "ENUM_HCCL_LINK_TYPE", "name", &d->scratch);
    rs_dictionary rdma_types = rs_dictionary_open(&d->db, "ENUM_HCCL_RDMA_TYPE", "name", &d->scratch);
    rs_query row = rs_db_select(&d->db, "COMMUNICATION_TASK_INFO",
                                "globalTaskId, opId, ?taskType, ?planeId, ?dstRank, ?size, ?transportType, "
                                "?dataType, ?linkType, ?rdmaType",
                                NULL);
    while (rs_query_next(&row)) {
        /* At Level0 no task has a plane. */
        int32_t plane = rs_as_rank(number_at(&row, PLANE));
        if (plane == RS_NO_RANK)
            continue;
        const pair *group = RS_FIND_KEY(*groups, number_at(&row, OP));
        rs_lane_key key = {RS_LANE_PLANE, group ? group->value : (int64_t)RS_NO_GROUP, plane};
        add_text(d, "Transport", &transports, &row, TRANSPORT);
        rs_details_add_number(&d->details, RS_STR("Size (bytes)"), number_at(&row, SIZE));
        add_text(d, "Data type", &d->data_types, &row, DATA_TYPE);
        add_text(d, "Link", &links, &row, LINK);
        add_text(d, "RDMA type", &rdma_types, &row, RDMA);
        task_facts task = {.task_id = number_at(&row, ID), .peer = rs_as_rank(number_at(&row, PEER))};
        task.plane = rs_draft_numbered_lane(d->draft, key, "Plane");
        task.name = string_at(d, &row, TYPE);
        task.details = rs_details_take(&d->details, d->draft->strings);
        task.role =
            rs_str_like(rs_draft_text(d->draft, task.name), "Notify_Wait") ? RS_ROLE_WAIT : RS_ROLE_NONE;
        RS_PUSH(d->tasks, task);
    }
    rs_dictionary_close(&transports);
    rs_dictionary_close(&links);
    rs_dictionary_close(&rdma_types);
}

static void read_kernels(db_lanes *d)
{
    enum { ID, KERNEL, BLOCK_DIM, BLOCK_NUM, FIRST_TEXT };
    static const char *const labels[] = {"Type",          "Core",          "Input shapes", "Input types",
                                         "Input formats", "Output shapes", "Output types", "Output formats"};
    rs_query row =
        rs_db_select(&d->db, "COMPUTE_TASK_INFO",
                     "globalTaskId, name, ?blockDim, ?blockNum, ?opType, ?taskType, ?inputShapes, "
                     "?inputDataTypes, ?inputFormats, ?outputShapes, ?outputDataTypes, ?outputFormats",
                     NULL);
    while (rs_query_next(&row)) {
        for (size_t i = 0; i < RS_COUNT(labels); i++)
            add_text(d, labels[i], &d->strings, &row, FIRST_TEXT + (int)i);
        int64_t blocks = rs_max(number_at(&row, BLOCK_DIM), number_at(&row, BLOCK_NUM));
        rs_details_add_number(&d->details, RS_STR("Blocks"), blocks ? blocks : RS_UNKNOWN);
        task_facts task = {.task_id = number_at(&row, ID), .name = string_at(d, &row, KERNEL)};
        task.details = rs_details_take(&d->details, d->draft->strings);
        task.role =
            rs_role_of_work(rs_ascend_kernel_kind(d->reading->request, rs_draft_text(d->draft, task.name)));
        RS_PUSH(d->tasks, task);
    }
}

/* A communication task is both on its stream and on its plane, as in the profiler's own trace. */
static void read_tasks(db_lanes *d)
{
    enum { ID = OWN_COLUMNS, DEVICE, STREAM };
    RS_SORT_BY_KEY(d->tasks);
    rs_query row = rs_db_select(
        &d->db, "TASK", "startNs, endNs, connectionId, ?taskType, globalTaskId, ?deviceId, ?streamId", NULL);
    while (rs_query_next(&row)) {
        rs_draft_span span;
        if (is_of_another_device(d, number_at(&row, DEVICE)) || !span_at(d, &row, &span))
            continue;
        int64_t id = number_at(&row, ID);
        for (size_t i = RS_COUNT_UP_TO(d->tasks, id), seen = 0;
             i && d->tasks.at[i - 1].task_id == id && seen < 2; i--, seen++) {
            const task_facts *task = &d->tasks.at[i - 1];
            rs_draft_span copy = span, *described = task->plane ? &copy : &span;
            described->name = task->name;
            described->details = task->details;
            described->role = (uint8_t)task->role;
            if (!task->plane)
                continue;
            rs_set_task_peer(&copy, task->peer);
            RS_PUSH(task->plane->spans, copy);
            break;
        }
        rs_draft_lane *lane = rs_draft_numbered_lane(
            d->draft, (rs_lane_key){RS_LANE_STREAM, 0, number_at(&row, STREAM)}, "Stream");
        RS_PUSH(lane->spans, span);
    }
    RS_FREE(d->tasks);
}

/* A global thread id has the process in its upper half. */
static rs_draft_lane *thread_lane(db_lanes *d, rs_lane_kind kind, int64_t global_id)
{
    rs_lane_key key = {kind, 0, rs_known(global_id) ? global_id & UINT32_MAX : RS_UNKNOWN};
    return rs_draft_numbered_lane(d->draft, key, kind == RS_LANE_HOST ? "Thread" : "Runtime");
}

static void read_runtime_calls(db_lanes *d)
{
    enum { THREAD = OWN_COLUMNS, LEVEL };
    rs_dictionary levels = rs_dictionary_open(&d->db, "ENUM_API_TYPE", "name", &d->scratch);
    rs_query row =
        rs_db_select(&d->db, "CANN_API", "startNs, ?endNs, connectionId, ?name, ?globalTid, ?type", NULL);
    for (rs_draft_span span; rs_query_next(&row);) {
        add_text(d, "Level", &levels, &row, LEVEL);
        if (!span_at(d, &row, &span))
            continue;
        rs_draft_lane *lane = thread_lane(d, RS_LANE_RUNTIME, number_at(&row, THREAD));
        RS_PUSH(lane->spans, span);
    }
    rs_dictionary_close(&levels);
}

static bool has_letters(rs_str text)
{
    while (text.len && !rs_is_letter(text.at[0]))
        text = rs_str_after(text, 1);
    return text.len;
}

static void read_framework_calls(db_lanes *d)
{
    enum { THREAD = OWN_COLUMNS, TYPE, SHAPES, TYPES, OPERATOR = 50001 };
    pairs links = {0}; /* by the call's own connection id */
    for (rs_query row = rs_db_select(&d->db, "CONNECTION_IDS", "id, connectionId", NULL);
         rs_query_next(&row);) {
        uint32_t link = rs_launches_find(&d->launches, rs_launch_id(number_at(&row, 1)));
        if (link && number_at(&row, 0) >= 0)
            RS_PUSH(links, (pair){number_at(&row, 0), link});
    }
    RS_SORT_BY_KEY(links);
    rs_query row = rs_db_select(
        &d->db, "PYTORCH_API",
        "startNs, endNs, ?connectionId, name, ?globalTid, ?type, ?inputShapes, ?inputDtypes", NULL);
    for (rs_draft_span span; rs_query_next(&row);) {
        /* Some versions write each into the other's column. */
        bool swapped = has_letters(rs_look_up(&d->strings, &row, SHAPES)) &&
                       !has_letters(rs_look_up(&d->strings, &row, TYPES));
        add_text(d, "Input shapes", &d->strings, &row, swapped ? TYPES : SHAPES);
        add_text(d, "Input types", &d->strings, &row, swapped ? SHAPES : TYPES);
        if (!span_at(d, &row, &span))
            continue;
        span.link = 0;
        /* The queue's records number their connections apart. */
        int64_t id = number_at(&row, TYPE) == OPERATOR ? number_at(&row, CONNECTION) : RS_UNKNOWN;
        for (size_t i = RS_COUNT_UP_TO(links, id);
             i && links.count && links.at[i - 1].key == id && links.at[i - 1].value; i--) {
            rs_launches_join(&d->launches, &span, (uint32_t)links.at[i - 1].value);
            links.at[i - 1].value = 0;
        }
        rs_draft_lane *lane = thread_lane(d, RS_LANE_HOST, number_at(&row, THREAD));
        RS_PUSH(lane->spans, span);
    }
    RS_FREE(links);
}

bool rs_read_db_lanes(rs_lane_reading *reading, rs_error *err)
{
    db_lanes d = {.reading = reading, .draft = reading->draft};
    const char *path = reading->paths.at[0];
    pairs groups = {0};
    rs_db_open(&d.db, path, err);
    d.strings = rs_dictionary_open(&d.db, "STRING_IDS", "value", &d.scratch);
    d.data_types = rs_dictionary_open(&d.db, "ENUM_HCCL_DATA_TYPE", "name", &d.scratch);
    find_devices(&d);
    read_ops(&d, &groups);
    read_comm_tasks(&d, &groups);
    read_kernels(&d);
    read_tasks(&d);
    read_runtime_calls(&d);
    rs_launches_number(&d.launches, d.draft);
    read_framework_calls(&d);
    rs_launches_finish(&d.launches, reading);
    rs_read_db_counters(&d.db, &d.strings, d.device, d.draft);
    rs_report_untimed_events(reading->log, path, d.untimed);

    rs_dictionary_close(&d.strings);
    rs_dictionary_close(&d.data_types);
    RS_FREE(groups);
    RS_FREE(d.details);
    RS_FREE(d.device_by_launch);
    rs_arena_free(&d.scratch);
    rs_draft_sort(d.draft, reading->request->threads);
    reading->lacks_events = !rs_db_close(&d.db);
    if (!reading->lacks_events)
        return true;
    if (!rs_draft_has(d.draft, RS_LANE_STREAM))
        return false;
    rs_warn(reading->log, path, "%s; the timeline shows what was read before that. Export the database again",
            err->message);
    return true;
}
