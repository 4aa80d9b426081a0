/* A launch of nccl-tests: its comments, and a run for each data type, operation, root and placement. */
#include "base/statistics.h"
#include "read/benchmark/nccl_table.h"

#include <inttypes.h>
#include <stdio.h>

/* Half of the last digit of a bandwidth, and the share that rounding the time can add. */
static const double BANDWIDTH_ROUNDING = 0.005, TIME_ROUNDING = 0.005;

typedef struct {
    rs_bench_run run;
    bool has_deviations;
} curve;

typedef struct {
    bool is_open, has_settings;
    rs_log_reading *reading;
    rs_bench_run facts; /* that all its runs share */
    rs_launch_hint launch;
    rs_nccl_table table;
    rs_names hosts, curve_keys;
    RS_VEC(curve) curves;
    bool has_footer, footer_says_wrong;
    /* What the rows tell of the collective. */
    double best_bus, best_alg;
    int64_t blocks; /* size over count and width: the ranks, where a collective splits its data */
    bool reduces, has_root, checks[RS_NCCL_HALVES];
} state;

static const struct {
    const char *theirs, *ours;
    int64_t width;
} types[] = {
    {"int8", "int8", 1},   {"uint8", "uint8", 1},    {"int32", "int32", 4},    {"uint32", "uint32", 4},
    {"int64", "int64", 8}, {"uint64", "uint64", 8},  {"half", "fp16", 2},      {"float", "fp32", 4},
    {"double", "fp64", 8}, {"bfloat16", "bfp16", 2}, {"f8e4m3", "fp8e4m3", 1}, {"f8e5m2", "fp8e5m2", 1},
};

static const char *keep(const state *s, const char *text)
{
    return rs_arena_copy(&s->reading->source->into->arena, rs_str_of(text));
}

static curve *curve_of(state *s, const rs_nccl_row *row, const char *type, const char *op, size_t half)
{
    char key[3 * RS_NCCL_LONGEST_CELL];
    snprintf(key, sizeof key, "%s %s %d %zu", type, op ? op : "", row->root, half);
    uint32_t index = rs_names_add(&s->curve_keys, rs_str_of(key));
    if (index == s->curves.count)
        RS_PUSH(s->curves, (curve){.run = {.datatype = keep(s, type),
                                           .op = op ? keep(s, op) : NULL,
                                           .root = row->root,
                                           .placement = half ? RS_IN_PLACE : RS_OUT_OF_PLACE}});
    return &s->curves.at[index];
}

static void take_row(void *context, const rs_nccl_row *row)
{
    state *s = context;
    const char *type = row->type, *op = *row->op && strcmp(row->op, "none") != 0 ? row->op : NULL;
    for (size_t i = 0; i < RS_COUNT(types); i++) {
        if (strcmp(row->type, types[i].theirs) != 0)
            continue;
        type = types[i].ours;
        s->blocks = row->element_count ? row->size_bytes / row->element_count / types[i].width : s->blocks;
    }
    s->reduces |= op != NULL;
    s->has_root |= row->root != RS_NO_RANK;
    for (size_t half = 0; half < row->half_count; half++) {
        curve *into = curve_of(s, row, type, op, half);
        double check = row->halves[half].check, time_ns = row->halves[half].time_ns;
        bool deviates = check > 0 && s->table.layout.check_is_deviation;
        /* Two decimals show most small sizes as 0.00. */
        rs_bench_row measured = {.size_bytes = row->size_bytes,
                                 .time_ns = time_ns,
                                 .alg_gb_per_s = row->size_bytes ? (double)row->size_bytes / time_ns : NAN,
                                 .bus_gb_per_s = NAN,
                                 .check = isnan(check) || deviates ? RS_ROW_UNCHECKED
                                          : check > 0              ? RS_ROW_WRONG
                                                                   : RS_ROW_CORRECT};
        RS_PUSH(into->run.rows, measured);
        into->has_deviations |= deviates;
        s->checks[half] |= !isnan(check);
        if (row->halves[half].bus_gb_per_s > s->best_bus && measured.alg_gb_per_s > 0) {
            s->best_bus = row->halves[half].bus_gb_per_s;
            s->best_alg = measured.alg_gb_per_s;
        }
    }
}

static bool contradicts_table(const state *s, double bus_factor)
{
    return fabs(bus_factor * s->best_alg - s->best_bus) > BANDWIDTH_ROUNDING + TIME_ROUNDING * s->best_bus;
}

/* NULL where several collectives print alike. */
static const char *collective_of_columns(const state *s)
{
    const rs_nccl_layout *layout = &s->table.layout;
    if (s->blocks < 1)
        return NULL;
    if (s->blocks == 1 && s->has_root)
        return s->reduces ? "reduce" : "broadcast";
    if (s->blocks == 1)
        return s->reduces && (contradicts_table(s, 1) || s->checks[1]) ? "all_reduce" : NULL;
    if (s->reduces)
        return "reduce_scatter";
    if (s->has_root)
        return NULL;
    if (layout->check_is_deviation)
        return layout->op < 0 ? "all_gather" : "alltoall";
    return s->checks[0] && !s->checks[1] ? "alltoall" : NULL;
}

static void settle_facts(state *s)
{
    const rs_bench_source *source = s->reading->source;
    rs_bench_run *facts = &s->facts;
    facts->node_count = (int32_t)s->hosts.texts.count;
    rs_take_given_facts(source, facts);
    rs_infer_collective(source, facts, s->launch.collective, "the command in the log");
    rs_infer_collective(source, facts, collective_of_columns(s), "the table's columns");
    const char *named = rs_collective_in_file_name(source);
    if (!contradicts_table(s, rs_bench_bus_factor(named, facts->rank_count)))
        rs_infer_collective(source, facts, named, "the file's name");
    if (s->blocks > 1 && s->blocks <= RS_MOST_RANKS)
        rs_infer_rank_count(source, facts, (int32_t)s->blocks, "the sizes and counts");
}

/* The formula has more digits, but the table has the last word. */
static double settle_bus_factor(const state *s)
{
    const rs_bench_run *facts = &s->facts;
    double factor = rs_bench_bus_factor(facts->collective, facts->rank_count);
    bool contradicts = contradicts_table(s, factor);
    if (contradicts)
        rs_warn(s->reading->source->log, facts->path,
                "line %" PRId64 ": its bus bandwidth is not that of %s on %d ranks, and is kept as printed. "
                "Check --collective and --rank-count, and that the list of ranks is whole",
                facts->line, facts->collective, facts->rank_count);
    return (contradicts || isnan(factor)) && s->best_bus > 0 ? s->best_bus / s->best_alg : factor;
}

static void add_curve(const state *s, curve *each, double bus_factor)
{
    rs_bench_run run = s->facts;
    run.datatype = each->run.datatype;
    run.op = each->run.op;
    run.root = each->run.root;
    run.placement = each->run.placement;
    run.rows = each->run.rows;
    RS_EACH (rs_bench_row, row, run.rows) {
        row->bus_gb_per_s = row->alg_gb_per_s * bus_factor;
        if (each->has_deviations && s->has_footer && !s->footer_says_wrong)
            row->check = RS_ROW_CORRECT;
    }
    rs_bench_run_add(s->reading->source, &run);
}

static bool has_wrong_row(const state *s)
{
    RS_EACH (const curve, each, s->curves)
        RS_EACH (const rs_bench_row, row, each->run.rows)
            if (row->check == RS_ROW_WRONG)
                return true;
    return false;
}

static void finish(void *opaque, rs_log_reading *reading)
{
    state *s = opaque;
    if (!s->is_open)
        return;
    rs_nccl_table_flush(&s->table, reading);
    settle_facts(s);
    if (s->footer_says_wrong && !has_wrong_row(s))
        s->facts.ending = RS_ENDING_WRONG_DATA;
    if (!s->facts.ending)
        s->facts.ending = s->has_footer ? RS_ENDING_PASSED : RS_ENDING_UNFINISHED;
    if (s->has_footer && !s->curves.count)
        rs_count_damaged_row(reading, s->facts.line);
    double bus_factor = settle_bus_factor(s);
    RS_EACH (curve, each, s->curves)
        add_curve(s, each, bus_factor);
    if (!s->curves.count)
        rs_bench_run_add(reading->source, &s->facts);
    RS_FREE(s->curves);
    rs_names_free(&s->hosts);
    rs_names_free(&s->curve_keys);
    *s = (state){0};
}

static void begin(state *s, rs_log_reading *reading)
{
    finish(s, reading);
    rs_arena *arena = &reading->source->into->arena;
    *s = (state){.is_open = true,
                 .reading = reading,
                 .facts = rs_bench_run_begin(reading->source, "nccl-tests", reading->line),
                 .launch = rs_claim_launch(reading),
                 .table = {.take_row = take_row, .context = s},
                 .hosts.arena = arena,
                 .curve_keys.arena = arena};
    s->facts.backend = "nccl";
}

/* "Rank 0 Group 0 Pid 7 on HOST device 0 [BUS] NAME". Groups run side by side, and the table is the first's.
 */
static void take_rank(state *s, rs_str comment)
{
    if (rs_number_after(comment, " Group ") > 0 || !rs_skip_past(&comment, " on "))
        return;
    s->facts.rank_count += s->facts.rank_count < RS_MOST_RANKS;
    rs_names_add(&s->hosts, rs_take_word(&comment));
    if (!s->facts.hardware && rs_skip_past(&comment, "] "))
        s->facts.hardware = rs_arena_copy(s->hosts.arena, rs_str_trim(comment));
}

static void take_comment(state *s, rs_log_reading *reading, rs_str comment)
{
    rs_nccl_layout layout;
    rs_str program = comment;
    if (rs_skip_past(&program, "Collective test starting:")) {
        begin(s, reading);
        s->facts.collective = rs_bench_collective_named(rs_take_word(&program));
    } else if (rs_str_starts(comment, "nThread ")) {
        if (!s->is_open || s->has_settings || s->table.layout.width)
            begin(s, reading);
        s->has_settings = true;
    } else if (rs_nccl_layout_of(comment, &layout)) {
        if (!s->is_open || s->table.layout.width)
            begin(s, reading);
        s->table.layout = layout;
    } else if (rs_str_starts(comment, "Collective test concluded")) {
        reading->launch = (rs_launch_hint){0};
    } else if (s->is_open && !s->table.layout.width && rs_str_starts(comment, "Rank ")) {
        take_rank(s, comment);
    } else if (s->is_open && rs_str_starts(comment, "Out of bounds values")) {
        s->has_footer = true;
        s->footer_says_wrong = rs_str_contains(comment, "FAILED");
    } else if (s->is_open && rs_str_starts(comment, "Avg bus bandwidth") &&
               rs_str_contains(comment, "FAILED")) {
        s->facts.ending = RS_ENDING_TOO_SLOW;
    }
}

static void take_line(void *opaque, rs_log_reading *reading, rs_str line)
{
    state *s = opaque;
    rs_str text = rs_str_trim(line);
    if (rs_str_starts(text, "#")) {
        take_comment(s, reading, rs_str_trim(rs_str_after(text, 1)));
    } else if (!s->is_open || s->has_footer) {
        return;
    } else if (rs_str_contains(text, "Test NCCL failure") || rs_str_contains(text, "Test CUDA failure") ||
               rs_str_contains(text, "Test timeout")) {
        s->facts.ending = RS_ENDING_BACKEND_ERROR;
        s->facts.failure = s->facts.failure ? s->facts.failure : rs_keep_failure(reading, text);
    } else if (s->table.layout.width) {
        rs_nccl_table_take_line(&s->table, reading, &s->hosts, line);
    }
}

const rs_log_dialect rs_nccl_tests_dialect = {sizeof(state), take_line, finish};
