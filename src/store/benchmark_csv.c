#include "base/csv_table.h"
#include "base/names.h"
#include "base/statistics.h"
#include "store/benchmark_formats.h"

#include <inttypes.h>

enum {
    VERSION,
    COLLECTIVE,
    BACKEND,
    DATATYPE,
    OP,
    ROOT,
    RANK_COUNT,
    NODE_COUNT,
    TIME_OF,
    AT,
    SIZE,
    MOVED,
    TIME,
    ALG,
    BUS,
    CHECK
};

static const rs_column columns[] = {
    [VERSION] = {{"ringside_benchmark_version"}, .required = true},
    [COLLECTIVE] = {{"collective"}},
    [BACKEND] = {{"backend"}},
    [DATATYPE] = {{"datatype"}},
    [OP] = {{"op"}},
    [ROOT] = {{"root"}},
    [RANK_COUNT] = {{"rank_count"}},
    [NODE_COUNT] = {{"node_count"}},
    [TIME_OF] = {{"time_of"}},
    [AT] = {{"at"}},
    [SIZE] = {{"size_bytes"}},
    [MOVED] = {{"moved_bytes"}},
    [TIME] = {{"time_us"}, .decimal = true},
    [ALG] = {{"alg_gb_per_s"}, .decimal = true},
    [BUS] = {{"bus_gb_per_s"}, .decimal = true},
    [CHECK] = {{"check"}},
};

typedef struct {
    const rs_bench_source *source;
    rs_table table;
    rs_names names; /* so that equal names are equal pointers */
    rs_bench_run run;
} reader;

static const char *name_in(reader *r, size_t column)
{
    rs_str text = rs_table_text(&r->table, column);
    return text.len ? rs_intern(&r->names, text) : NULL;
}

static int32_t count_in(reader *r, size_t column)
{
    return (int32_t)rs_max(0, rs_min(rs_table_number(&r->table, column, 0), RS_MOST_RANKS));
}

static int64_t bytes_in(reader *r, size_t column)
{
    if (rs_str_contains_nocase(rs_table_text(&r->table, column), RS_STR("e+")))
        rs_table_reject(&r->table, column, "was rounded by a spreadsheet, and its digits are lost");
    return rs_table_number(&r->table, column, 0);
}

static double figure_in(reader *r, size_t column)
{
    return rs_real(rs_table_number(&r->table, column, 6)) / 1e6;
}

static rs_bench_run run_of_row(reader *r)
{
    rs_bench_run run = rs_bench_run_begin(r->source, "ringside-csv", r->table.csv.line);
    const char *known = rs_bench_collective_named(rs_table_text(&r->table, COLLECTIVE));
    run.collective = known ? known : name_in(r, COLLECTIVE);
    run.backend = name_in(r, BACKEND);
    run.datatype = name_in(r, DATATYPE);
    run.op = name_in(r, OP);
    run.time_of = name_in(r, TIME_OF);
    run.root = rs_as_rank(rs_table_number(&r->table, ROOT, 0));
    run.rank_count = count_in(r, RANK_COUNT);
    run.node_count = count_in(r, NODE_COUNT);
    return run;
}

static bool is_same_run(const rs_bench_run *a, const rs_bench_run *b)
{
    return a->collective == b->collective && a->backend == b->backend && a->datatype == b->datatype &&
           a->op == b->op && a->time_of == b->time_of && a->root == b->root &&
           a->rank_count == b->rank_count && a->node_count == b->node_count;
}

static void end_run(reader *r)
{
    if (r->run.rows.count)
        rs_bench_run_add(r->source, &r->run);
}

static bool take_row(reader *r, rs_error *err)
{
    rs_table *table = &r->table;
    /* Files that were joined have a header each, with a byte-order mark before its first quote. */
    if (rs_str_contains(rs_table_text(table, VERSION), columns[VERSION].names[0])) {
        end_run(r);
        return true;
    }
    int64_t version = rs_table_number(table, VERSION, 0);
    if (!table->failed && !rs_check_results_version(version, err))
        return rs_wrap(err, "line %" PRId64, table->csv.line);
    rs_bench_run run = run_of_row(r);
    rs_bench_row row = {.size_bytes = bytes_in(r, SIZE)};
    row.time_ns = figure_in(r, TIME) * 1e3;
    row.alg_gb_per_s = figure_in(r, ALG);
    row.bus_gb_per_s = figure_in(r, BUS);
    row.at = name_in(r, AT);
    int64_t moved_bytes = bytes_in(r, MOVED);
    if (row.size_bytes < 0)
        rs_table_reject(table, SIZE, "is not a size");
    if (table->failed)
        return true;
    if (!is_same_run(&run, &r->run))
        end_run(r);
    if (!r->run.rows.count)
        r->run = run;
    RS_PUSH(r->run.rows, rs_saved_row(row, moved_bytes, rs_table_text(table, CHECK)));
    return true;
}

bool rs_read_results_csv(const rs_bench_source *source, rs_stream *stream, rs_error *err)
{
    reader r = {.source = source, .names.arena = &source->into->arena};
    size_t runs_before = source->into->runs.count;
    bool ok = true;
    rs_table_open(&r.table, stream, columns, RS_COUNT(columns), err);
    while (ok && rs_table_next(&r.table))
        ok = take_row(&r, err);
    end_run(&r);
    if (r.table.failed) {
        rs_error cause = *err;
        ok = rs_fail(err, RS_ERR_INPUT, "%s. Use the file as the benchmark saved it", cause.message);
    } else if (ok && source->into->runs.count == runs_before) {
        ok = rs_fail(err, RS_ERR_INPUT,
                     "line 2: there are no rows, so the run ended before its first. Run it again");
    }
    rs_table_close(&r.table);
    rs_names_free(&r.names);
    return ok;
}
