/* kernel_details.csv and msprof's op_summary: one row per kernel or whole communication operation. */
#include "base/text.h"
#include "read/ascend/csv_files.h"
#include "read/ascend/spelling.h"
#include "read/kernels.h"

#include <inttypes.h>

enum {
    START,
    DURATION,
    WAIT,
    NAME,
    TYPE,
    CORE,
    STEP,
    DEVICE,
    BLOCK_DIM,
    IN_SHAPES,
    IN_TYPES,
    IN_FORMATS,
    OUT_SHAPES,
    OUT_TYPES,
    OUT_FORMATS,
    COLUMN_COUNT
};

static const rs_column columns[COLUMN_COUNT] = {
    [START] = {.names = {"Start Time(us)", "Task Start Time(us)"},
               .required = true,
               .decimal = true,
               .own_mark = true},
    [DURATION] = {.names = {"Duration(us)", "Task Duration(us)"}, .required = true, .decimal = true},
    [WAIT] = {.names = {"Wait Time(us)", "Task Wait Time(us)"}, .decimal = true},
    [NAME] = {.names = {"Name", "Op Name"}, .required = true},
    [TYPE] = {.names = {"Type", "OP Type"}},
    [CORE] = {.names = {"Accelerator Core", "Task Type"}},
    [STEP] = {.names = {"Step Id"}},
    [DEVICE] = {.names = {"Device_id"}},
    [BLOCK_DIM] = {.names = {"Block Dim", "Block Num"}},
    [IN_SHAPES] = {.names = {"Input Shapes"}},
    [IN_TYPES] = {.names = {"Input Data Types"}},
    [IN_FORMATS] = {.names = {"Input Formats"}},
    [OUT_SHAPES] = {.names = {"Output Shapes"}},
    [OUT_TYPES] = {.names = {"Output Data Types"}},
    [OUT_FORMATS] = {.names = {"Output Formats"}},
};

typedef struct {
    rs_reading *reading;
    rs_activity activity;
    size_t in_steps;    /* rows that name a step */
    size_t fine_starts; /* starts that are no whole microsecond */
    size_t tens_starts; /* epoch starts that are whole tens of microseconds */
    size_t fine_durations;
    size_t untimed;
    int64_t first_untimed_line;
} kernel_rows;

static const char *keep(rs_reading *reading, rs_table *table, size_t column)
{
    rs_arena scratch = {0};
    rs_str text = rs_text_from_legacy(&scratch, rs_table_text(table, column));
    const char *kept = rs_reading_keep(reading, rs_ascend_unquote(text));
    rs_arena_free(&scratch);
    return kept;
}

static rs_operator read_operator(rs_reading *reading, rs_table *table, bool communicates)
{
    return (rs_operator){
        .wait_ns = rs_table_number(table, WAIT, 3),
        .block_dim = rs_table_number(table, BLOCK_DIM, 0),
        .name = keep(reading, table, NAME),
        .type = keep(reading, table, TYPE),
        .core = keep(reading, table, CORE),
        .input_shapes = keep(reading, table, IN_SHAPES),
        .input_types = keep(reading, table, IN_TYPES),
        .input_formats = keep(reading, table, IN_FORMATS),
        .output_shapes = keep(reading, table, OUT_SHAPES),
        .output_types = keep(reading, table, OUT_TYPES),
        .output_formats = keep(reading, table, OUT_FORMATS),
        .communicates = communicates,
    };
}

static void read_row(kernel_rows *rows, rs_table *table)
{
    int64_t start_ns = rs_table_number(table, START, 3), duration_ns = rs_table_number(table, DURATION, 3);
    if (!rs_known(start_ns) || !rs_is_duration(duration_ns)) {
        rows->first_untimed_line = rows->untimed++ ? rows->first_untimed_line : table->csv.line;
        return;
    }
    rs_work work = {.step = rs_table_number(table, STEP, 0),
                    .start_ns = start_ns,
                    .end_ns = start_ns + duration_ns,
                    .device = rs_as_device(rs_table_number(table, DEVICE, 0))};
    rows->in_steps += rs_known(work.step);
    rows->fine_starts += start_ns % 1000 != 0;
    rows->tens_starts += start_ns % 10000 == 0 && start_ns >= INT64_C(1000000000000000000);
    rows->fine_durations += duration_ns % 1000 != 0;

    rs_str core = rs_table_text(table, CORE);
    bool on_comm_core = rs_str_like(core, "HCCL") || rs_str_like(core, "COMMUNICATION");
    rs_str name = rs_table_text(table, NAME);
    rs_work_kind kind = rs_ascend_kernel_kind(rows->reading->request, name);
    bool is_op = kind != RS_WORK_UNCOUNTED && (on_comm_core || rs_str_starts_nocase(name, "hcom_"));
    work.kind = (uint8_t)(is_op ? RS_WORK_COMMUNICATION : kind);

    rs_comm_op op;
    rs_operator detail;
    bool wants_detail = rows->reading->wanted & RS_PART_OPERATORS;
    if (is_op)
        op = rs_ascend_op(name);
    else if (kind != RS_WORK_UNCOUNTED && rows->reading->wanted & RS_SIGNED_PARTS)
        work.signature = rs_activity_signature(&rows->activity, rows->reading, name,
                                               rs_ascend_unquote(rs_table_raw(table, IN_SHAPES)),
                                               rs_ascend_unquote(rs_table_raw(table, IN_TYPES)));
    if (wants_detail)
        detail = read_operator(rows->reading, table, work.kind == RS_WORK_COMMUNICATION || on_comm_core);
    rs_activity_add(&rows->activity, work, is_op ? &op : NULL, wants_detail ? &detail : NULL);
}

static bool read_rows(kernel_rows *rows, rs_error *err)
{
    rs_table table;
    if (!rs_ascend_open_table(rows->reading, &table, columns, COLUMN_COUNT, err))
        return false;
    while (rs_table_next(&table))
        read_row(rows, &table);
    if (table.failed && rs_table_is_cut_off(&table) && rows->activity.work.count) {
        rs_warn(rows->reading->log, rows->reading->path,
                "%s; the complete rows are kept, and figures from them may be too low. Copy the file again",
                err->message);
        rows->activity.partial = true;
        table.failed = false;
    }
    if (rows->untimed && !table.failed) {
        rs_warn(rows->reading->log, rows->reading->path,
                "line %" PRId64 ": %zu row%s without a start or duration left out, so figures may be too "
                "low; export the table again",
                rows->first_untimed_line, rows->untimed, rs_plural(rows->untimed));
        rows->activity.partial = true;
    }
    rows->untimed = 0;
    rs_table_close(&table);
    return !table.failed;
}

/* A spreadsheet keeps 15 digits of a number. An epoch time in microseconds has 16 before the point. */
static bool check_precision(const kernel_rows *rows, rs_error *err)
{
    enum { ENOUGH_ROWS = 8 };
    if (rows->fine_starts || rows->fine_durations < ENOUGH_ROWS)
        return true;
    if (rows->tens_starts == rows->activity.work.count)
        return rs_fail(err, RS_ERR_INPUT,
                       "every start time is a whole 10 us: a spreadsheet rounded them to 15 digits, and the "
                       "rest are lost");
    rs_warn(rows->reading->log, rows->reading->path,
            "the start times were rounded to whole microseconds, so overlap and free time are approximate; "
            "use the file as the profiler wrote it");
    return true;
}

static bool read_kernels(rs_reading *reading, rs_error *err)
{
    kernel_rows rows = {.reading = reading, .activity = rs_activity_empty()};
    bool ok = true;
    for (size_t i = 0; ok && i < reading->path_count; i++) {
        reading->path = reading->paths[i];
        ok = read_rows(&rows, err);
    }
    if (ok && !rows.activity.work.count)
        ok = rs_fail(err, RS_ERR_INPUT, "no usable rows follow the header");
    ok = ok && check_precision(&rows, err);

    if (ok) {
        if (rows.in_steps && rows.in_steps < rows.activity.work.count)
            rs_activity_place_the_rest(&rows.activity, reading);
        rs_activity_digest(&rows.activity, RS_ACTIVITY_PARTS, reading);
        RS_EACH (rs_facts *, facts, reading->sheet.all)
            (*facts)->partial |= !rows.in_steps && reading->may_have_steps ? (*facts)->rank.parts : 0;
    }
    rs_activity_free(&rows.activity);
    return ok;
}

static bool is_kernel_table(rs_str head)
{
    return rs_ascend_head_has(head, columns, COLUMN_COUNT, CORE);
}

const rs_reader rs_kernel_table_reader = {
    .provides = RS_ACTIVITY_PARTS,
    .last_resort = RS_PART_EXPERT_TIMES, /* it has no marks of layers */
    .file_names = {"kernel_details.csv"},
    .matches = is_kernel_table,
    .read = read_kernels,
};

const rs_reader rs_op_summary_reader = {
    .provides = RS_ACTIVITY_PARTS,
    .last_resort = RS_PART_EXPERT_TIMES,
    .multiplicity = RS_NEWEST_SLICES,
    .file_names = {"op_summary_[0-9]*.csv", "op_summary_slice_*.csv"},
    .read = read_kernels,
};
