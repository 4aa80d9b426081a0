/* ascend_pytorch_profiler_N.db. */
#include "base/database_write.h"
#include "base/names.h"
#include "simulate/fabric.h"
#include "simulate/write/ascend.h"

enum { BFP16 = 11, NODE_CALL = 10000, OPERATOR_CALL = 50001, FIRST_HCCL_STREAM = 8, INVALID = 65535 };
#define NONE RS_INTEGER(UINT32_MAX)
#define WORD(text) RS_INTEGER(word_id(db, text))

typedef struct {
    const rs_sim_hccl *hccl;
    const rs_sim_capture *capture;
    rs_sql sql;
    rs_names words;
    rs_sql_table tasks, kernels, ops, op_tasks, cann_calls, torch_calls, connections;
    int64_t task_count;
} database;

static uint32_t word_id(database *db, const char *text)
{
    return rs_names_add(&db->words, rs_str_of(text));
}

static void write_enumeration(database *db, const char *table_name, const char *names)
{
    rs_sql_table table = rs_sql_create(&db->sql, table_name, "id INTEGER PRIMARY KEY, name TEXT");
    int id = 0;
    for (rs_str rest = rs_str_of(names), name; rs_str_split(&rest, ' ', &name); id++)
        RS_INSERT(table, RS_INTEGER(id), RS_TEXT(rs_arena_copy(db->words.arena, name)));
    RS_INSERT(table, RS_INTEGER(INVALID), RS_TEXT("INVALID_TYPE"));
}

static void write_enumerations(database *db)
{
    write_enumeration(db, "ENUM_HCCL_TRANSPORT_TYPE", "SDMA RDMA LOCAL");
    write_enumeration(db, "ENUM_HCCL_LINK_TYPE", "ON_CHIP HCCS PCIE ROCE SIO HCCS_SW STANDARD_ROCE");
    write_enumeration(db, "ENUM_HCCL_RDMA_TYPE", "RDMA_SEND_NOTIFY RDMA_SEND_PAYLOAD");
    write_enumeration(db, "ENUM_HCCL_DATA_TYPE",
                      "INT8 INT16 INT32 FP16 FP32 INT64 UINT64 UINT8 UINT16 UINT32 FP64 BFP16 INT128");
    rs_sql_table calls = rs_sql_create(&db->sql, "ENUM_API_TYPE", "id INTEGER PRIMARY KEY, name TEXT");
    RS_INSERT(calls, RS_INTEGER(NODE_CALL), RS_TEXT("node"));
    RS_INSERT(calls, RS_INTEGER(OPERATOR_CALL), RS_TEXT("op"));
}

static void insert_printed(database *db, rs_sql_table table, const char *name, rs_sim_printer *print)
{
    char *text = NULL;
    size_t length;
    FILE *memory = open_memstream(&text, &length);
    if (memory)
        print(db->hccl, memory);
    if (!memory || fclose(memory) != 0)
        db->sql.failed = !rs_fail(db->sql.err, RS_ERR_INPUT, "out of memory");
    RS_INSERT(table, RS_TEXT(name), RS_TEXT(text));
    free(text);
}

static void write_identity(database *db)
{
    enum { FIRST_HOST_ID = 1000000 };
    const rs_sim_capture *capture = db->capture;
    rs_sql *sql = &db->sql;
    rs_sql_table metadata = rs_sql_create(sql, "META_DATA", "name TEXT, value TEXT");
    RS_INSERT(metadata, RS_TEXT("SCHEMA_VERSION"), RS_TEXT("1.0.0"));
    RS_INSERT(metadata, RS_TEXT("ringside_simulated"), RS_TEXT("true"));
    if (!capture->job->no_metadata) {
        insert_printed(db, metadata, "distributed_args", rs_sim_print_distributed_args);
        insert_printed(db, metadata, "parallel_group_info", rs_sim_print_group_info);
    }
    RS_INSERT(rs_sql_create(sql, "HOST_INFO", "hostUid TEXT, hostName TEXT"),
              RS_INTEGER(FIRST_HOST_ID + capture->host),
              RS_TEXT(rs_arena_format(db->words.arena, RS_SIM_HOST_NAME, capture->host)));
    RS_INSERT(rs_sql_create(sql, "NPU_INFO", "id INTEGER, name TEXT"), RS_INTEGER(capture->device),
              RS_TEXT("Simulated NPU"));
    RS_INSERT(rs_sql_create(sql, "RANK_DEVICE_MAP", "rankId INTEGER, deviceId INTEGER"),
              RS_INTEGER(capture->rank), RS_INTEGER(capture->device));
    RS_INSERT(rs_sql_create(sql, "SESSION_TIME_INFO", "startTimeNs INTEGER, endTimeNs INTEGER"),
              RS_INTEGER(capture->start_ns), RS_INTEGER(capture->end_ns));
    rs_sql_table steps = rs_sql_create(sql, "STEP_TIME", "id INTEGER, startNs INTEGER, endNs INTEGER");
    for (size_t i = 0; i < capture->steps.count; i++)
        RS_INSERT(steps, RS_INTEGER(i + 1), RS_INTEGER(capture->steps.at[i].start_ns),
                  RS_INTEGER(capture->steps.at[i].end_ns));
}

static void create_activity_tables(database *db)
{
    rs_sql *sql = &db->sql;
    db->tasks = rs_sql_create(
        sql, "TASK",
        "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, globalTaskId INTEGER, "
        "globalPid INTEGER, "
        "taskType INTEGER, contextId INTEGER, streamId INTEGER, taskId INTEGER, modelId INTEGER");
    db->kernels = rs_sql_create(sql, "COMPUTE_TASK_INFO",
                                "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockDim INTEGER, "
                                "mixBlockDim INTEGER, taskType INTEGER, opType INTEGER, "
                                "inputFormats INTEGER, inputDataTypes INTEGER, inputShapes INTEGER, "
                                "outputFormats INTEGER, outputDataTypes INTEGER, outputShapes INTEGER");
    db->ops = rs_sql_create(
        sql, "COMMUNICATION_OP",
        "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, groupName INTEGER, opId "
        "INTEGER PRIMARY KEY, "
        "relay INTEGER, retry INTEGER, dataType INTEGER, algType INTEGER, count NUMERIC, opType INTEGER");
    db->op_tasks = rs_sql_create(sql, "COMMUNICATION_TASK_INFO",
                                 "name INTEGER, globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, "
                                 "groupName INTEGER, notifyId INTEGER, rdmaType INTEGER, "
                                 "srcRank INTEGER, dstRank INTEGER, transportType INTEGER, size INTEGER, "
                                 "dataType INTEGER, linkType INTEGER, opId INTEGER");
    db->cann_calls = rs_sql_create(sql, "CANN_API",
                                   "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER, "
                                   "connectionId INTEGER PRIMARY KEY, name INTEGER");
    db->torch_calls =
        rs_sql_create(sql, "PYTORCH_API",
                      "startNs TEXT, endNs TEXT, globalTid INTEGER, connectionId INTEGER, name INTEGER, "
                      "sequenceNumber INTEGER, fwdThreadId INTEGER, "
                      "inputDtypes INTEGER, inputShapes INTEGER, callchainId INTEGER, type INTEGER");
    db->connections = rs_sql_create(sql, "CONNECTION_IDS", "id INTEGER, connectionId INTEGER");
}

static int64_t connection_of(const database *db, const rs_sim_record *record)
{
    return record - db->capture->records.at;
}

static void write_calls(database *db, const rs_sim_record *record)
{
    int64_t thread = (int64_t)db->capture->process << 32 | db->capture->process,
            connection = connection_of(db, record);
    RS_INSERT(db->torch_calls, RS_INTEGER(record->launch_ns - RS_SIM_CALL_NS), RS_INTEGER(record->launch_ns),
              RS_INTEGER(thread), RS_INTEGER(connection), WORD(rs_sim_ascend_caller(record)), RS_NULL,
              RS_NULL, RS_NULL, RS_NULL, RS_NULL, RS_INTEGER(OPERATOR_CALL));
    RS_INSERT(db->connections, RS_INTEGER(connection), RS_INTEGER(connection));
    RS_INSERT(db->cann_calls, RS_INTEGER(record->launch_ns), RS_INTEGER(record->launch_ns + RS_SIM_CALL_NS),
              RS_INTEGER(NODE_CALL), RS_INTEGER(thread), RS_INTEGER(connection), WORD("launch"));
}

/* Returns its global id. */
static int64_t write_task(database *db, const rs_sim_record *record, int64_t start_ns, int64_t end_ns,
                          uint32_t type, int32_t stream)
{
    int64_t id = db->task_count++;
    RS_INSERT(db->tasks, RS_INTEGER(start_ns), RS_INTEGER(end_ns), RS_INTEGER(db->capture->device),
              RS_INTEGER(connection_of(db, record)), RS_INTEGER(id), RS_INTEGER(db->capture->process),
              RS_INTEGER(type), NONE, RS_INTEGER(stream), RS_INTEGER((uint16_t)id), NONE);
    return id;
}

/* Words get their ids as they come, and C leaves open the order within one row; so they are named beforehand.
 */
static void write_kernel(database *db, const rs_sim_record *record)
{
    enum { NAME, CORE, TYPE, FORMATS, TYPES, SHAPES, OUT_FORMAT, OUT_TYPE, OUT_SHAPE, WORDS };
    const rs_sim_kernel_names *names = rs_sim_names_of(&record->instruction->kernel);
    rs_sim_tensors tensors = rs_sim_tensors_of(record);
    const char *texts[WORDS] = {names->ascend,
                                names->ascend_core,
                                names->ascend_type,
                                tensors.input_formats,
                                tensors.input_types,
                                tensors.input_shapes,
                                "ND",
                                "DT_BF16",
                                tensors.output_shapes};
    uint32_t ids[WORDS];
    for (int i = 0; i < WORDS; i++)
        ids[i] = word_id(db, texts[i]);
    int64_t task = write_task(db, record, record->start_ns, record->end_ns, ids[CORE], RS_SIM_ASCEND_STREAM);
    RS_INSERT(db->kernels, RS_INTEGER(ids[NAME]), RS_INTEGER(task), RS_INTEGER(RS_SIM_BLOCK_DIM),
              RS_INTEGER(0), RS_INTEGER(ids[CORE]), RS_INTEGER(ids[TYPE]), RS_INTEGER(ids[FORMATS]),
              RS_INTEGER(ids[TYPES]), RS_INTEGER(ids[SHAPES]), RS_INTEGER(ids[OUT_FORMAT]),
              RS_INTEGER(ids[OUT_TYPE]), RS_INTEGER(ids[OUT_SHAPE]));
}

static void write_op(database *db, const rs_sim_hccl_op *op)
{
    const rs_sim_record *record = op->record;
    const rs_sim_op *what = rs_sim_op_of(op);
    char type_text[32];
    snprintf(type_text, sizeof type_text, "hcom_%s_", rs_sim_hccl_kinds[what->kind]);
    uint32_t name = word_id(db, op->name), group = word_id(db, db->hccl->group_names[what->role]),
             type = word_id(db, type_text);
    int64_t id = op - db->hccl->ops.at + 1;
    RS_INSERT(db->ops, RS_INTEGER(name), RS_INTEGER(record->start_ns), RS_INTEGER(record->end_ns),
              RS_INTEGER(connection_of(db, record)), RS_INTEGER(group), RS_INTEGER(id), RS_INTEGER(0),
              RS_INTEGER(0), RS_INTEGER(BFP16), WORD("MESH-RING"),
              RS_INTEGER(rs_sim_hccl_count(db->hccl, op)), RS_INTEGER(type));
    for (size_t i = 0; i < op->task_count; i++) {
        const rs_sim_task *task = &db->hccl->tasks.at[op->first_task + i];
        const rs_sim_task_names *names = &rs_sim_task_names_of[task->type];
        uint32_t hardware = word_id(db, task->type == RS_SIM_WAIT          ? "Notify Wait"
                                        : task->type < RS_SIM_RDMA_PAYLOAD ? "SDMA"
                                                                           : "Write Value");
        int64_t task_id =
            write_task(db, record, task->start_ns, task->end_ns, hardware, FIRST_HCCL_STREAM + task->plane);
        RS_INSERT(db->op_tasks, RS_INTEGER(name), RS_INTEGER(task_id), WORD(names->name),
                  RS_INTEGER(task->plane), RS_INTEGER(group), RS_INTEGER(0), RS_INTEGER(names->rdma_id),
                  RS_INTEGER(db->capture->groups[what->role].position), RS_INTEGER(task->peer),
                  RS_INTEGER(names->transport_id), RS_INTEGER(task->size_bytes), RS_INTEGER(INVALID),
                  RS_INTEGER(names->link_id), RS_INTEGER(id));
    }
}

bool rs_sim_write_profiler_db(const rs_sim_hccl *hccl, const char *folder, rs_error *err)
{
    rs_arena scratch = {0};
    database db = {.hccl = hccl, .capture = hccl->capture, .words = {.arena = &scratch}};
    rs_sql_open(&db.sql,
                rs_arena_format(&scratch, "%s/ascend_pytorch_profiler_%d.db", folder, db.capture->rank), err);
    write_identity(&db);
    write_enumerations(&db);
    create_activity_tables(&db);
    if (db.capture->job->port_counters)
        rs_sim_write_port_table(db.capture, &db.sql);
    const rs_sim_hccl_op *next_op = hccl->ops.at;
    RS_EACH (const rs_sim_record, record, db.capture->records) {
        write_calls(&db, record);
        if (record->instruction->communicates)
            write_op(&db, next_op++);
        else
            write_kernel(&db, record);
    }
    rs_sql_table strings = rs_sql_create(&db.sql, "STRING_IDS", "id INTEGER PRIMARY KEY, value TEXT");
    for (size_t id = 0; id < db.words.texts.count; id++)
        RS_INSERT(strings, RS_INTEGER(id), RS_TEXT(db.words.texts.at[id].at));
    rs_names_free(&db.words);
    rs_arena_free(&scratch);
    return rs_sql_close(&db.sql);
}
