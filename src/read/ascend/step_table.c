/* step_trace_time.csv, and the same table for a whole cluster. */
#include "base/sort.h"
#include "read/ascend/csv_files.h"
#include "read/ascend/summary_rows.h"
#include "read/parallel_metadata.h"

enum { STEP = RS_ROW_FIGURES, DEVICE, TYPE, INDEX, DP_INDEX, PP_INDEX, TP_INDEX, COLUMN_COUNT };

static const rs_column columns[COLUMN_COUNT] = {
    [RS_ROW_COMPUTING] = {.names = {"Computing"}, .required = true, .decimal = true},
    [RS_ROW_NOT_OVERLAPPED] = {.names = {"Communication(Not Overlapped)"}, .required = true, .decimal = true},
    [RS_ROW_OVERLAPPED] = {.names = {"Overlapped"}, .required = true, .decimal = true},
    [RS_ROW_FREE] = {.names = {"Free"}, .required = true, .decimal = true},
    [RS_ROW_STAGE] = {.names = {"Stage"}, .decimal = true},
    [RS_ROW_BUBBLE] = {.names = {"Bubble"}, .decimal = true},
    [RS_ROW_PREPARING] = {.names = {"Preparing"}, .decimal = true},
    [STEP] = {.names = {"Step", "Step Id"}, .required = true},
    [DEVICE] = {.names = {"Device_id"}},
    [TYPE] = {.names = {"Type"}},
    [INDEX] = {.names = {"Index"}},
    [DP_INDEX] = {.names = {"DP Index"}},
    [PP_INDEX] = {.names = {"PP Index"}},
    [TP_INDEX] = {.names = {"TP Index"}},
};

static void read_row(rs_table *table, rs_facts *facts)
{
    int64_t figures_ns[RS_ROW_FIGURES], step = rs_ascend_step(rs_table_text(table, STEP));
    if (!rs_known(step))
        step = rs_table_number(table, STEP, 0);
    for (size_t i = 0; i < RS_ROW_FIGURES; i++)
        figures_ns[i] = rs_table_number(table, i, 3);
    int wrong = rs_ascend_add_step(facts, step, figures_ns);
    if (wrong != RS_ROW_FIGURES)
        rs_table_reject(table, (size_t)wrong, "cannot be a time of one step");
}

static int32_t size_covering(int32_t size, rs_table *table, size_t column)
{
    return (int32_t)rs_max(size, rs_as_rank(rs_table_number(table, column, 0)) + 1);
}

typedef struct {
    int64_t lowest; /* of its stage's ranks */
    int32_t rank;
} stage_member;
typedef RS_VEC(stage_member) stage_members;

static void note_stage(rs_str index, stage_members *members)
{
    rs_ranks ranks = {0};
    rs_parse_ranks(index, &ranks);
    rs_ranks_make_set(&ranks);
    RS_EACH (const int32_t, rank, ranks)
        RS_PUSH(*members, (stage_member){ranks.at[0], *rank});
    RS_FREE(ranks);
}

/* For tables without indices. In every order of the axes, a later stage has a later first rank. */
static void number_stages(rs_reading *reading, stage_members *members)
{
    int32_t stage = 0;
    RS_SORT_BY_KEY(*members);
    RS_EACH (const stage_member, member, *members) {
        stage += member != members->at && member[-1].lowest != member->lowest;
        rs_reading_facts(reading, member->rank)->rank.stage = stage;
    }
}

static void read_cluster_rows(rs_reading *reading, rs_table *table)
{
    rs_sizes sizes = {0};
    stage_members members = {0};
    while (rs_table_next(table)) {
        /* A stage's row holds maxima over its ranks. */
        if (rs_str_like(rs_table_text(table, TYPE), "stage")) {
            note_stage(rs_table_text(table, INDEX), &members);
            continue;
        }
        int32_t rank = rs_as_rank(rs_table_number(table, INDEX, 0));
        if (rank == RS_NO_RANK)
            rs_table_reject(table, INDEX, "is not a rank below the limit of 1,048,576");
        rs_facts *facts = rs_reading_facts(reading, rank);
        read_row(table, facts);
        facts->rank.stage = rs_as_rank(rs_table_number(table, PP_INDEX, 0));
        sizes = (rs_sizes){.tp = size_covering(sizes.tp, table, TP_INDEX),
                           .pp = size_covering(sizes.pp, table, PP_INDEX),
                           .dp = size_covering(sizes.dp, table, DP_INDEX),
                           .cp = 1};
    }
    if (!sizes.pp)
        number_stages(reading, &members);
    RS_FREE(members);
    /* The indices give the sizes only when the ranks fill the whole grid. */
    int64_t grid = (int64_t)sizes.tp * sizes.pp * sizes.dp;
    if (grid > 1 && grid == (int64_t)reading->sheet.all.count)
        rs_reading_rank(reading)->sizes = sizes;
}

static bool read_table(rs_reading *reading, rs_error *err)
{
    rs_table table;
    if (!rs_ascend_open_table(reading, &table, columns, COLUMN_COUNT, err))
        return false;
    if (reading->of_cluster && !rs_table_has(&table, INDEX))
        table.failed = !rs_fail(err, RS_ERR_INPUT, "the header has no column \"Index\"");
    else if (reading->of_cluster)
        read_cluster_rows(reading, &table);
    else
        while (rs_table_next(&table))
            read_row(&table, rs_reading_facts(reading, rs_as_rank(rs_table_number(&table, DEVICE, 0))));
    if (!table.failed && table.csv.unterminated)
        rs_note(reading->log, "no_last_line_end", reading->path,
                "its last line has no line end; if the file was cut off, its last figure is wrong");
    rs_table_close(&table);
    if (!table.failed && !reading->sheet.all.count)
        return rs_fail(err, RS_ERR_INPUT, "no rows follow the header");
    return !table.failed && rs_ascend_finish_steps(reading, err);
}

static bool is_cluster_table(rs_str head)
{
    return rs_ascend_head_has(head, columns, COLUMN_COUNT, TYPE);
}

static bool is_rank_table(rs_str head)
{
    return rs_ascend_head_has(head, columns, COLUMN_COUNT, -1) && !is_cluster_table(head);
}

const rs_reader rs_step_table_reader = {
    .provides = RS_PART_STEPS | RS_PART_PREPARING,
    .file_names = {"step_trace_time.csv"},
    .matches = is_rank_table,
    .read = read_table,
};

const rs_reader rs_cluster_steps_reader = {
    .scope = RS_SCOPE_CLUSTER,
    .provides = RS_PART_STEPS | RS_PART_PREPARING,
    .file_names = {"cluster_step_trace_time.csv"},
    .matches = is_cluster_table,
    .read = read_table,
};
