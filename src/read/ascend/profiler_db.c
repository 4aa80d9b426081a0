/* The profiler's own database, from PyTorch, MindSpore or bare msprof. Any of its tables may be missing. */
#include "base/sort.h"
#include "read/ascend/db_lanes.h"
#include "read/ascend/db_port.h"
#include "read/ascend/dictionary.h"
#include "read/ascend/payloads.h"
#include "read/ascend/spelling.h"
#include "read/expert_work.h"
#include "read/kernels.h"
#include "read/parallel_metadata.h"

typedef struct {
    int64_t key, value;
} pair;
typedef RS_VEC(pair) pairs;

typedef struct {
    int64_t task_id;
    uint32_t detail; /* its index in `details`, when operators are wanted */
    uint32_t signature;
    rs_work_kind kind;
} kernel;

typedef struct {
    int64_t task_id, op_id;
    rs_comm_task task;
} planned_task;

typedef struct {
    rs_reading *reading;
    rs_db db;
    rs_arena scratch;
    rs_dictionary strings;
    rs_activity activity;
    pairs launches;      /* connection id to host time */
    pairs runtime_calls; /* the same by CANN alone, when the experts' times are wanted */
    pairs op_by_id;      /* to the index of the operation, and of its work */
    pairs op_by_launch;  /* connection id to the same */
    RS_VEC(kernel) kernels;
    rs_operators details;
    RS_VEC(planned_task) planned;
    rs_comm_tasks tasks;
    rs_schedules schedules;
    size_t untimed;
} profiler_db;

static const char *keep_string(profiler_db *p, rs_query *row, int column)
{
    return rs_reading_keep(p->reading, rs_ascend_unquote(rs_look_up(&p->strings, row, column)));
}

static pair pair_at(rs_query *row)
{
    return (pair){rs_query_number(row, 0, 0), rs_query_number(row, 1, 0)};
}

static int64_t value_of(pairs *sorted, int64_t key)
{
    const pair *found = rs_known(key) ? RS_FIND_KEY(*sorted, key) : NULL;
    return found ? found->value : RS_UNKNOWN;
}

/* Returns the rank, when the database is of one. */
static int32_t read_identity(profiler_db *p)
{
    rs_rank *rank = rs_reading_rank(p->reading);
    for (rs_query row = rs_db_select(&p->db, "META_DATA", "name, value", NULL); rs_query_next(&row);)
        rs_parse_parallel_metadata(p->reading, rs_query_text(&row, 0), rs_query_text(&row, 1), rank);
    if (rank->id == RS_NO_RANK)
        rank->id = rs_rank_in_file_name(rs_str_of(p->reading->path));
    for (rs_query row = rs_db_select(&p->db, "HOST_INFO", "hostUid, ?hostName", NULL); rs_query_next(&row);) {
        rank->host_id = rs_reading_keep(p->reading, rs_query_text(&row, 0));
        rank->host_name = rs_reading_keep(p->reading, rs_query_text(&row, 1));
    }
    for (rs_query row = rs_db_select(&p->db, "SESSION_TIME_INFO", "startTimeNs, endTimeNs", NULL);
         rs_query_next(&row);) {
        pair session = pair_at(&row);
        int64_t length_ns = rs_subtract(session.value, session.key);
        rank->captured_ns = session.value;
        rank->capture_length_ns = rs_is_duration(length_ns) ? length_ns : RS_UNKNOWN;
    }
    for (rs_query row = rs_db_select(&p->db, "RANK_DEVICE_MAP", "rankId, ?deviceId", NULL);
         rs_query_next(&row);) {
        rs_rank *device = &rs_reading_facts(p->reading, rs_as_rank(pair_at(&row).value))->rank;
        if (device->id == RS_NO_RANK)
            device->id = rs_as_rank(pair_at(&row).key);
    }
    return rank->id;
}

static void read_launches(profiler_db *p)
{
    /* Operator records, as opposed to those of the queue between the two launching threads. */
    static const char is_operator[] = "type = 50001";
    for (rs_query row = rs_db_select(&p->db, "STEP_TIME", "startNs, endNs, id", NULL); rs_query_next(&row);) {
        rs_step_mark mark = {pair_at(&row).key, pair_at(&row).value, rs_query_number(&row, 2, 0)};
        /* The last step may not have been closed. */
        mark.end_ns = mark.end_ns >= mark.start_ns ? mark.end_ns : RS_DECIMAL_MAX;
        if (rs_known(mark.id) && rs_known(mark.start_ns))
            RS_PUSH(p->activity.marks, mark);
    }
    bool has_api = rs_db_has(&p->db, "PYTORCH_API", "type"), has_marks = p->activity.marks.count;
    if (has_api && !has_marks) {
        for (rs_query row = rs_db_select(&p->db, "PYTORCH_API", "startNs, endNs, name", is_operator);
             rs_query_next(&row);) {
            pair times = pair_at(&row);
            if (!rs_known(times.key))
                continue;
            rs_activity_mark(&p->activity, rs_look_up(&p->strings, &row, 2), times.key, times.value);
            rs_activity_saw_host(&p->activity, times.key);
        }
    }
    if (!p->activity.marks.count)
        return;

    /* CANN launches from a queue, up to milliseconds after the framework and perhaps in the next step. So the
     * framework's time is added last, where a search finds it. */
    for (rs_query row = rs_db_select(&p->db, "CANN_API", "connectionId, startNs", NULL); rs_query_next(&row);)
        RS_PUSH(p->launches, pair_at(&row));
    pairs calls = {0};
    if (has_api)
        for (rs_query row = rs_db_select(&p->db, "PYTORCH_API", "?connectionId, startNs", is_operator);
             rs_query_next(&row);)
            if (rs_known(rs_query_number(&row, 0, 0)))
                RS_PUSH(calls, pair_at(&row));
    RS_SORT_BY_KEY(calls);
    for (rs_query row = rs_db_select(&p->db, "CONNECTION_IDS", "id, connectionId", NULL);
         rs_query_next(&row);) {
        pair connection = pair_at(&row);
        int64_t call_ns = value_of(&calls, connection.key);
        if (rs_known(call_ns))
            RS_PUSH(p->launches, (pair){connection.value, call_ns});
    }
    RS_FREE(calls);
    RS_SORT_BY_KEY(p->launches);
}

static void read_runtime_calls(profiler_db *p)
{
    enum { CONNECTION = 2, NAME };
    rs_query row = rs_db_select(&p->db, "CANN_API", "startNs, ?endNs, connectionId, ?name", NULL);
    while (rs_query_next(&row)) {
        pair times = pair_at(&row);
        RS_PUSH(p->runtime_calls, (pair){rs_query_number(&row, CONNECTION, 0), times.key});
        if (rs_is_duration(rs_subtract(times.value, times.key)))
            rs_activity_mark_layer(&p->activity, rs_look_up(&p->strings, &row, NAME), times.key, times.value);
    }
    RS_SORT_BY_KEY(p->runtime_calls);
}

/* A row whose first two columns are no start and end is counted and left out. */
static bool is_timed(profiler_db *p, rs_query *row)
{
    pair times = pair_at(row);
    bool timed = rs_is_duration(rs_subtract(times.value, times.key));
    p->untimed += !timed;
    return timed;
}

/* The row's first three columns are its start, end and connection id. */
static rs_work work_at(profiler_db *p, rs_query *row, rs_work_kind kind, int16_t device)
{
    pair times = pair_at(row);
    return (rs_work){.launch_ns = value_of(&p->launches, rs_query_number(row, 2, 0)),
                     .start_ns = times.key,
                     .end_ns = times.value,
                     .device = device,
                     .kind = (uint8_t)kind};
}

/* Returns the group's id. */
static uint64_t name_group(profiler_db *p, rs_str group)
{
    bool is_name;
    uint64_t id = rs_ascend_named_group(group, &is_name);
    if (is_name)
        rs_rank_join(rs_reading_rank(p->reading), id)->name = rs_reading_keep(p->reading, group);
    return id;
}

/* The operations may come from analysis.db, which has only the hashes of these names. */
static void read_group_names(profiler_db *p)
{
    for (rs_query row = rs_db_select(&p->db, "COMMUNICATION_OP", "?groupName", NULL); rs_query_next(&row);) {
        rs_str group = rs_look_up(&p->strings, &row, 0);
        if (rs_reading_keep(p->reading, group))
            name_group(p, group);
    }
}

static void read_ops(profiler_db *p)
{
    enum { CONNECTION = 2, NAME, GROUP, ID, DATA_TYPE, COUNT, TYPE, DEVICE, ALGORITHM };
    rs_dictionary data_types = rs_dictionary_open(&p->db, "ENUM_HCCL_DATA_TYPE", "name", &p->scratch);
    rs_query row = rs_db_select(
        &p->db, "COMMUNICATION_OP",
        "startNs, endNs, connectionId, opName, ?groupName, ?opId, ?dataType, ?count, ?opType, ?deviceId, "
        "?algType",
        NULL);
    while (rs_query_next(&row)) {
        if (!is_timed(p, &row))
            continue;
        rs_comm_op op = rs_ascend_op(rs_look_up(&p->strings, &row, NAME));
        rs_str group = rs_look_up(&p->strings, &row, GROUP);
        if (rs_reading_keep(p->reading, group))
            op.group_id = name_group(p, group);
        op.size_bytes =
            rs_ascend_bytes(rs_query_number(&row, COUNT, 0), rs_look_up(&data_types, &row, DATA_TYPE));
        RS_PUSH(p->schedules, (uint8_t)rs_ascend_schedule(rs_look_up(&p->strings, &row, ALGORITHM)));
        RS_PUSH(p->op_by_id, (pair){rs_query_number(&row, ID, 0), (int64_t)p->activity.ops.count});
        RS_PUSH(p->op_by_launch,
                (pair){rs_query_number(&row, CONNECTION, 0), (int64_t)p->activity.ops.count});

        rs_operator detail = {
            .wait_ns = RS_UNKNOWN, .block_dim = RS_UNKNOWN, .core = "COMMUNICATION", .communicates = true};
        bool wants_detail = p->reading->wanted & RS_PART_OPERATORS;
        if (wants_detail) {
            detail.name = keep_string(p, &row, NAME);
            detail.type = keep_string(p, &row, TYPE);
        }
        rs_work work =
            work_at(p, &row, RS_WORK_COMMUNICATION, rs_as_device(rs_query_number(&row, DEVICE, 0)));
        rs_activity_add(&p->activity, work, &op, wants_detail ? &detail : NULL);
    }
    rs_dictionary_close(&data_types);
    RS_SORT_BY_KEY(p->op_by_id);
    RS_SORT_BY_KEY(p->op_by_launch);
}

static void read_kernels(profiler_db *p)
{
    enum {
        ID,
        NAME,
        TYPE,
        CORE,
        BLOCK_DIM,
        BLOCK_NUM,
        IN_SHAPES,
        IN_TYPES,
        IN_FORMATS,
        OUT_SHAPES,
        OUT_TYPES,
        OUT_FORMATS
    };
    rs_query row =
        rs_db_select(&p->db, "COMPUTE_TASK_INFO",
                     "globalTaskId, name, ?opType, ?taskType, ?blockDim, ?blockNum, ?inputShapes, "
                     "?inputDataTypes, ?inputFormats, ?outputShapes, ?outputDataTypes, ?outputFormats",
                     NULL);
    while (rs_query_next(&row)) {
        rs_str name = rs_look_up(&p->strings, &row, NAME);
        rs_work_kind kind = rs_ascend_kernel_kind(p->reading->request, name);
        uint32_t signature = 0;
        if (kind != RS_WORK_UNCOUNTED && p->reading->wanted & RS_SIGNED_PARTS) {
            rs_str shapes = rs_ascend_unquote(rs_look_up(&p->strings, &row, IN_SHAPES));
            signature = rs_activity_signature(&p->activity, p->reading, name, shapes,
                                              rs_look_up(&p->strings, &row, IN_TYPES));
        }
        RS_PUSH(p->kernels,
                (kernel){rs_query_number(&row, ID, 0), (uint32_t)p->details.count, signature, kind});
        if (!(p->reading->wanted & RS_PART_OPERATORS))
            continue;
        RS_PUSH(p->details, (rs_operator){
                                .wait_ns = RS_UNKNOWN,
                                .block_dim = rs_max(rs_query_number(&row, BLOCK_DIM, 0),
                                                    rs_query_number(&row, BLOCK_NUM, 0)),
                                .name = keep_string(p, &row, NAME),
                                .type = keep_string(p, &row, TYPE),
                                .core = keep_string(p, &row, CORE),
                                .input_shapes = keep_string(p, &row, IN_SHAPES),
                                .input_types = keep_string(p, &row, IN_TYPES),
                                .input_formats = keep_string(p, &row, IN_FORMATS),
                                .output_shapes = keep_string(p, &row, OUT_SHAPES),
                                .output_types = keep_string(p, &row, OUT_TYPES),
                                .output_formats = keep_string(p, &row, OUT_FORMATS),
                                .communicates = kind == RS_WORK_COMMUNICATION,
                            });
    }
    RS_SORT_BY_KEY(p->kernels);
}

static void read_comm_tasks(profiler_db *p)
{
    enum { ID, OP, TYPE, PLANE, SRC, DST, SIZE, LINK, RDMA };
    rs_dictionary links = rs_dictionary_open(&p->db, "ENUM_HCCL_LINK_TYPE", "name", &p->scratch),
                  rdma_types = rs_dictionary_open(&p->db, "ENUM_HCCL_RDMA_TYPE", "name", &p->scratch);
    rs_query row = rs_db_select(
        &p->db, "COMMUNICATION_TASK_INFO",
        "globalTaskId, opId, taskType, planeId, srcRank, dstRank, size, linkType, ?rdmaType", NULL);
    while (rs_query_next(&row)) {
        rs_comm_task task = {.size_bytes = rs_query_number(&row, SIZE, 0),
                             .plane = rs_query_number(&row, PLANE, 0),
                             .src = rs_as_rank(rs_query_number(&row, SRC, 0)),
                             .dst = rs_as_rank(rs_query_number(&row, DST, 0))};
        rs_comm_task_classify(p->reading, &task, rs_look_up(&p->strings, &row, TYPE),
                              rs_look_up(&links, &row, LINK), rs_look_up(&rdma_types, &row, RDMA));
        RS_PUSH(p->planned, (planned_task){rs_query_number(&row, ID, 0), rs_query_number(&row, OP, 0), task});
    }
    rs_dictionary_close(&links);
    rs_dictionary_close(&rdma_types);
    RS_SORT_BY_KEY(p->planned);
}

/* TASK has the times and devices of all that the other tables describe. */
static void read_tasks(profiler_db *p)
{
    enum { CONNECTION = 2, ID, DEVICE };
    rs_query row =
        rs_db_select(&p->db, "TASK", "startNs, endNs, connectionId, globalTaskId, ?deviceId", NULL);
    while (rs_query_next(&row)) {
        int64_t id = rs_query_number(&row, ID, 0);
        int16_t device = rs_as_device(rs_query_number(&row, DEVICE, 0));
        const kernel *computes = RS_FIND_KEY(p->kernels, id);
        if (computes && is_timed(p, &row)) {
            rs_work work = work_at(p, &row, computes->kind, device);
            work.signature = computes->signature;
            if (p->runtime_calls.count)
                rs_activity_link_launch(&p->activity, &work,
                                        value_of(&p->runtime_calls, rs_query_number(&row, CONNECTION, 0)));
            rs_activity_add(&p->activity, work, NULL,
                            p->details.count ? &p->details.at[computes->detail] : NULL);
        }

        int64_t op = value_of(&p->op_by_launch, rs_query_number(&row, CONNECTION, 0));
        if (rs_known(op) && p->activity.work.at[op].device == RS_NO_RANK)
            p->activity.work.at[op].device = device;

        const planned_task *plan = RS_FIND_KEY(p->planned, id);
        op = plan ? value_of(&p->op_by_id, plan->op_id) : RS_UNKNOWN;
        if (plan && rs_known(op) && is_timed(p, &row)) {
            rs_work times = work_at(p, &row, RS_WORK_UNCOUNTED, device);
            rs_comm_task task = plan->task;
            task.start_ns = times.start_ns;
            task.end_ns = times.end_ns;
            task.device = device;
            task.op = (size_t)op;
            RS_PUSH(p->tasks, task);
        }
    }
}

/* Without a receive there is no bubble to place, and a summary that has its step table is done. */
static bool answers_without_tasks(profiler_db *p)
{
    if ((p->reading->wanted & ~(rs_parts)RS_PART_IDENTITY) != RS_PART_RECEIVES ||
        !rs_db_has(&p->db, "COMMUNICATION_OP", NULL))
        return false;
    bool receives = false;
    for (rs_query row = rs_db_select(&p->db, "COMMUNICATION_OP", "opName", NULL); rs_query_next(&row);)
        receives |= rs_comm_may_receive(rs_ascend_op(rs_look_up(&p->strings, &row, 0)).kind);
    if (!receives)
        rs_reading_provide(p->reading, RS_PART_RECEIVES);
    return !receives;
}

static bool has_rows(rs_db *db, const char *table)
{
    rs_query any = rs_db_select(db, table, "1", NULL);
    bool found = rs_query_next(&any);
    rs_query_close(&any);
    return found;
}

/* A lost table must not make computing or communication look like zero. */
static void check_completeness(profiler_db *p)
{
    rs_activity *activity = &p->activity;
    activity->lacks_kernels = activity->work.count == activity->ops.count &&
                              (p->kernels.count || !rs_db_has(&p->db, "COMPUTE_TASK_INFO", NULL));
    activity->lacks_ops = !activity->ops.count && has_rows(&p->db, "COMMUNICATION_TASK_INFO");
    activity->partial = p->untimed > 0;
    if (activity->lacks_kernels || activity->lacks_ops)
        rs_warn(p->reading->log, p->reading->path,
                "table %s is missing or empty, so the figures that need it are unknown; export the database "
                "again",
                activity->lacks_ops ? "COMMUNICATION_OP"
                : p->kernels.count  ? "TASK"
                                    : "COMPUTE_TASK_INFO");
    rs_report_untimed_events(p->reading->log, p->reading->path, p->untimed);
}

static void read_activity(profiler_db *p)
{
    read_launches(p);
    if (p->reading->wanted & RS_PART_EXPERT_TIMES)
        read_runtime_calls(p);
    read_ops(p);
    read_kernels(p);
    if (p->reading->wanted & RS_TASK_PARTS)
        read_comm_tasks(p);
    read_tasks(p);
    if (p->db.failed)
        return;
    check_completeness(p);
    rs_activity_place(&p->activity, RS_BY_DEVICE_WINDOW, p->reading);
    rs_comm_tasks_sum(p->reading, &p->tasks, &p->activity);
    rs_payloads_list(p->reading, &p->tasks, &p->schedules, &p->activity);
    rs_activity_digest(&p->activity, RS_ACTIVITY_PARTS | RS_PART_PREPARING, p->reading);
}

static bool read_database(rs_reading *reading, rs_error *err)
{
    profiler_db p = {.reading = reading, .activity = rs_activity_empty()};
    rs_db_open(&p.db, reading->path, err);
    rs_parts wanted = rs_request_skips(reading->request, read_identity(&p)) ? 0 : reading->wanted;
    bool wants_data = wanted & ~(rs_parts)(RS_PART_IDENTITY | RS_PART_PORT);
    if (wants_data ||
        (wanted && rs_request_shows_groups(reading->request) && rs_db_has(&p.db, "COMMUNICATION_OP", NULL))) {
        p.strings = rs_dictionary_open(&p.db, "STRING_IDS", "value", &p.scratch);
        if (!wants_data)
            read_group_names(&p);
        else if (!answers_without_tasks(&p))
            read_activity(&p);
        rs_dictionary_close(&p.strings);
    }
    if (wanted & RS_PART_PORT)
        rs_read_db_port(reading, &p.db);
    rs_activity_free(&p.activity);
    RS_FREE(p.launches);
    RS_FREE(p.runtime_calls);
    RS_FREE(p.op_by_id);
    RS_FREE(p.op_by_launch);
    RS_FREE(p.kernels);
    RS_FREE(p.details);
    RS_FREE(p.planned);
    RS_FREE(p.tasks);
    RS_FREE(p.schedules);
    rs_arena_free(&p.scratch);
    return rs_db_close(&p.db);
}

static bool is_profiler_db(rs_str tables)
{
    return rs_str_contains(tables, "|STRING_IDS|") &&
           (rs_str_contains(tables, "|TASK|") || rs_str_contains(tables, "|COMMUNICATION_OP|"));
}

const rs_reader rs_profiler_db_reader = {
    .provides = RS_PART_IDENTITY | RS_ACTIVITY_PARTS | RS_PART_PREPARING | RS_TASK_PARTS | RS_PART_PORT,
    .is_database = true,
    .file_names = {"ascend_pytorch_profiler*.db", "ascend_mindspore_profiler*.db"},
    .matches = is_profiler_db,
    .read = read_database,
    .read_lanes = rs_read_db_lanes,
};

const rs_reader rs_msprof_db_reader = {
    .provides = RS_PART_IDENTITY | RS_ACTIVITY_PARTS | RS_TASK_PARTS | RS_PART_PORT,
    .multiplicity = RS_NEWEST_SLICES,
    .is_database = true,
    .file_names = {"msprof_[0-9]*.db"},
    .read = read_database,
    .read_lanes = rs_read_db_lanes,
};
