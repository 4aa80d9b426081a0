/* analysis.db of a rank and cluster_analysis.db: the step table and the two communication files as tables. */
#include "base/database.h"
#include "read/ascend/summary_rows.h"
#include "read/ascend/transits.h"
#include "read/parallel_metadata.h"

#define TABLE_PARTS \
    (RS_PART_STEPS | RS_PART_PREPARING | RS_OP_LIST_PARTS | RS_MATRIX_PARTS | RS_PART_TRANSITS)
#define FIGURES \
    "computing, communication_not_overlapped, overlapped, free, ?stage, ?bubble, ?preparing, step, "
#define OP "hccl_op_name, group_name, step, "

/* What differs between the two databases. Each list of columns ends in the key of the row's facts. */
typedef struct {
    const char *steps, *step_columns, *step_condition;
    const char *times, *time_columns;
    const char *matrix;
} schema;

static const schema of_rank = {"StepTraceTime",
                               FIGURES "?deviceId, NULL",
                               NULL,
                               "CommAnalyzerTime",
                               OP "start_timestamp, elapse_time, NULL",
                               "CommAnalyzerMatrix"};
static const schema of_cluster = {"ClusterStepTraceTime",
                                  FIGURES "[index], ?pp_index",
                                  "type = 'rank'",
                                  "ClusterCommunicationTime",
                                  OP "start_timestamp, elapsed_time, rank_id",
                                  "ClusterCommunicationMatrix"};

static int32_t rank_at(rs_query *query, int column)
{
    return rs_as_rank(rs_query_number(query, column, 0));
}

static void read_steps(rs_reading *reading, rs_db *db, const schema *tables)
{
    enum { STEP = RS_ROW_FIGURES, KEY, STAGE };
    for (rs_query row = rs_db_select(db, tables->steps, tables->step_columns, tables->step_condition);
         rs_query_next(&row);) {
        int64_t figures_ns[RS_ROW_FIGURES];
        for (int i = 0; i < RS_ROW_FIGURES; i++)
            figures_ns[i] = rs_query_number(&row, i, 3);
        rs_facts *facts = rs_reading_facts(reading, rank_at(&row, KEY));
        if (rs_ascend_add_step(facts, rs_ascend_step(rs_query_text(&row, STEP)), figures_ns) !=
            RS_ROW_FIGURES)
            rs_query_reject(&row, "a figure cannot be a time of one step");
        /* The index is 0 too when the sizes are unknown, and msprof-analyze knows no context parallelism. */
        rs_sizes sizes = rs_reading_rank(reading)->sizes;
        if (sizes.pp && (sizes.cp <= 1 || rank_at(&row, STAGE)))
            facts->rank.stage = rank_at(&row, STAGE);
    }
    if (!db->failed)
        db->failed = !rs_ascend_finish_steps(reading, db->err);
}

static void read_ops(rs_reading *reading, rs_db *db, const schema *tables)
{
    enum { NAME, GROUP, STEP, START, ELAPSED, KEY };
    bool all = rs_ascend_wants_collectives(reading), any = false;
    for (rs_query row = rs_db_select(db, tables->times, tables->time_columns, NULL); rs_query_next(&row);
         any = true) {
        rs_str name = rs_query_text(&row, NAME);
        rs_comm_op op = rs_ascend_op(name);
        op.step = rs_ascend_step(rs_query_text(&row, STEP));
        rs_reading_list_step(reading, op.step);
        if (rs_ascend_is_total(name) || (!all && !rs_comm_may_receive(op.kind)))
            continue;
        op.group_id = rs_ascend_group_id(rs_query_text(&row, GROUP), op.group_id);
        op.start_ns = rs_query_number(&row, START, 3);
        if (!rs_ascend_add_op(reading, rank_at(&row, KEY), rs_ascend_keep_op_name(reading, name), op,
                              rs_query_number(&row, ELAPSED, 6)))
            rs_query_reject(&row, "an operation lacks its start or elapsed time");
    }
    if (any)
        rs_ascend_finish_ops(reading);
}

static void read_links(rs_reading *reading, rs_db *db, const schema *tables)
{
    enum { NAME, GROUP, STEP, SRC, DST, TRANSPORT, SIZE, TIME, OP_NAME };
    bool any = false;
    rs_query row =
        rs_db_select(db, tables->matrix,
                     OP "src_rank, dst_rank, transport_type, transit_size, transit_time, ?op_name", NULL);
    for (; rs_query_next(&row); any = true) {
        if (!rs_ascend_wants_entry(reading, rs_query_text(&row, NAME)))
            continue;
        rs_link link = {
            .step = rs_ascend_step(rs_query_text(&row, STEP)),
            .group_id = rs_ascend_group_id(rs_query_text(&row, GROUP), RS_NO_GROUP),
            .src = rank_at(&row, SRC),
            .dst = rank_at(&row, rs_query_number(&row, DST, 0) == UINT32_MAX ? SRC : DST),
            .transport = rs_reading_keep(reading, rs_query_text(&row, TRANSPORT)),
            .size_bytes = rs_query_number(&row, SIZE, 6),
            .time_ns = rs_query_number(&row, TIME, 6),
        };
        rs_matrix_cell cell = {link, rs_reading_keep(reading, rs_query_text(&row, NAME)),
                               rs_ascend_op_name(reading, rs_query_text(&row, OP_NAME))};
        if (!rs_ascend_add_cell(reading, cell))
            rs_query_reject(&row, "a link lacks its ranks, size or time");
    }
    if (any)
        rs_reading_provide(reading, reading->wanted & RS_MATRIX_PARTS);
}

static void read_cluster_identity(rs_reading *reading, rs_db *db)
{
    /* The parallel sizes are a row of keys and values, or in old files a column. */
    for (rs_query row = rs_db_select(db, "ClusterBaseInfo", "?key, ?value, ?distributed_args", NULL);
         rs_query_next(&row);) {
        bool as_column = rs_query_text(&row, 2).len;
        rs_parse_parallel_metadata(reading, as_column ? RS_STR("distributed_args") : rs_query_text(&row, 0),
                                   rs_query_text(&row, as_column ? 2 : 1), rs_reading_rank(reading));
    }
    for (rs_query row = rs_db_select(db, "RankDeviceMap", "rankId, deviceId, ?hostUid", NULL);
         rs_query_next(&row);) {
        rs_rank *rank = &rs_reading_facts(reading, rank_at(&row, 0))->rank;
        rank->device = rank_at(&row, 1);
        rank->host_id = rs_reading_keep(reading, rs_query_text(&row, 2));
    }
    for (rs_query row =
             rs_db_select(db, "CommunicationGroupMapping", "rank_set, group_name, ?group_id, ?pg_name", NULL);
         rs_query_next(&row);) {
        rs_ranks ranks = {0};
        rs_parse_ranks(rs_query_text(&row, 0), &ranks);
        rs_membership group = {.id = rs_ascend_group_id(rs_query_text(&row, 1), RS_NO_GROUP),
                               .name = rs_reading_keep(reading, rs_query_text(&row, 2)),
                               .label = rs_reading_keep(reading, rs_query_text(&row, 3))};
        rs_ascend_add_group(reading, group, &ranks);
        RS_FREE(ranks);
    }
}

static bool read_database(rs_reading *reading, rs_error *err)
{
    const schema *tables = reading->of_cluster ? &of_cluster : &of_rank;
    rs_db db;
    if (rs_db_open(&db, reading->path, err) && reading->of_cluster)
        read_cluster_identity(reading, &db);
    if (reading->wanted & (RS_PART_STEPS | RS_PART_PREPARING))
        read_steps(reading, &db, tables);
    if (reading->wanted & RS_OP_LIST_PARTS)
        read_ops(reading, &db, tables);
    if (reading->wanted & RS_MATRIX_PARTS)
        read_links(reading, &db, tables);
    if (reading->wanted & RS_PART_TRANSITS)
        rs_transits_read_tables(reading, &db);
    return rs_db_close(&db);
}

static bool is_analysis_db(rs_str tables)
{
    return rs_str_contains(tables, "|StepTraceTime|") || rs_str_contains(tables, "|CommAnalyzerTime|");
}

static bool is_cluster_db(rs_str tables)
{
    return rs_str_contains(tables, "|ClusterStepTraceTime|") ||
           rs_str_contains(tables, "|ClusterCommunicationTime|");
}

const rs_reader rs_analysis_db_reader = {
    .provides = TABLE_PARTS,
    .last_resort = RS_PART_OPERATORS,
    .is_database = true,
    .file_names = {"analysis.db"},
    .matches = is_analysis_db,
    .read = read_database,
};

const rs_reader rs_cluster_db_reader = {
    .scope = RS_SCOPE_CLUSTER,
    .provides = RS_PART_IDENTITY | TABLE_PARTS,
    .last_resort = RS_PART_OPERATORS,
    .is_database = true,
    .file_names = {"cluster_analysis.db"},
    .matches = is_cluster_db,
    .read = read_database,
};
