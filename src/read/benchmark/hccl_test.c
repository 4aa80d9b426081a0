/* The table of HCCL Test, which our programs print too. */
#include "base/sort.h"
#include "base/statistics.h"
#include "read/benchmark/remarks.h"

#include <inttypes.h>

static const double GB_PER_GIB = 1.073741824;
/* Half of the last digit that the table prints. */
static const double TIME_ROUNDING_NS = 5, BANDWIDTH_ROUNDING = 0.000005;
/* Rounding the counts up moves more than the size, though never this much more. */
static const double MOST_PADDING_BYTES = 4 << 20;

typedef struct {
    rs_bench_row row;
    int64_t line;
    size_t place; /* how many rows of the table came before it */
} printed_row;

typedef RS_VEC(printed_row) printed_rows;

typedef struct {
    bool is_open, has_header;
    bool awaits_complaint; /* a rank has complained, and put its header before its row */
    rs_bench_run run;
    rs_launch_hint launch;
    int64_t max_bytes;
    rs_remarks remarks, next_remarks; /* stderr can overtake stdout */
    printed_rows table, complaints;   /* the root's rows, and those of ranks whose check failed */
} state;

/* Algorithm bandwidth as printed, over size by time. */
static double least_ratio(const rs_bench_row *row)
{
    return (row->alg_gb_per_s - BANDWIDTH_ROUNDING) * (row->time_ns - TIME_ROUNDING_NS) /
           (double)row->size_bytes;
}

static double most_ratio(const rs_bench_row *row)
{
    return (row->alg_gb_per_s + BANDWIDTH_ROUNDING) * (row->time_ns + TIME_ROUNDING_NS) /
           (double)row->size_bytes;
}

/* Some releases divide by 2^30 under the same heading. Padding only raises a ratio, so it cannot feign that.
 */
static bool is_in_gib(const printed_rows *table)
{
    size_t gib = 0, gb = 0;
    RS_EACH (const printed_row, each, *table) {
        double least = least_ratio(&each->row), most = most_ratio(&each->row);
        bool fits_gib = least < 1.002 / GB_PER_GIB && most > 0.998 / GB_PER_GIB,
             fits_gb = least < 1.002 && most > 0.998;
        gib += fits_gib && !fits_gb;
        gb += fits_gb && !fits_gib;
    }
    return gib > gb;
}

static void settle_bandwidth(state *s, const rs_bench_source *source)
{
    double unit = is_in_gib(&s->table) ? GB_PER_GIB : 1;
    if (unit != 1)
        rs_note(source->log, "binary_units", source->path,
                "line %" PRId64
                ": by its sizes and times, this run's GB/s are GiB/s; they are converted, and so "
                "are 7%% higher than in the log",
                s->run.line);
    bool has_warned = false;
    RS_EACH (printed_row, each, s->table) {
        rs_bench_row *row = &each->row;
        double size = (double)row->size_bytes, printed = row->alg_gb_per_s;
        bool contradicts =
            most_ratio(row) * unit < 0.98 || least_ratio(row) * unit > 1.02 + MOST_PADDING_BYTES / size;
        if (contradicts && !has_warned)
            rs_warn(source->log, source->path,
                    "line %" PRId64 ": %g GB/s does not follow from the size and the time, which are used "
                    "instead. If the log was retyped, compare it with the original",
                    each->line, printed);
        has_warned |= contradicts;
        /* Only the printed figure counts the padding, but for small sizes it has few digits. */
        bool is_padded = least_ratio(row) * unit > 1, has_enough_digits = printed >= 200 * BANDWIDTH_ROUNDING;
        row->alg_gb_per_s =
            (is_padded || has_enough_digits) && !contradicts ? printed * unit : size / row->time_ns;
    }
}

/* Ranks print when they please, so a complaint may come some rows before or after the root's row. */
static printed_row *row_complained_of(const printed_rows *table, const printed_row *complaint)
{
    enum { FARTHEST = 64 };
    for (size_t distance = 0; distance < FARTHEST; distance++) {
        const size_t places[] = {complaint->place - distance - 1, complaint->place + distance};
        for (size_t i = 0; i < RS_COUNT(places); i++)
            if (places[i] < table->count && table->at[places[i]].row.size_bytes == complaint->row.size_bytes)
                return &table->at[places[i]];
    }
    return NULL;
}

static int by_line(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const printed_row *)a)->line, ((const printed_row *)b)->line);
}

/* When the root's own check fails, its complaint is the only row of that size. */
static void merge_complaints(state *s)
{
    printed_rows alone = {0};
    RS_EACH (printed_row, complaint, s->complaints) {
        printed_row *same = row_complained_of(&s->table, complaint);
        complaint->place = alone.count;
        if (same)
            same->row.check = RS_ROW_WRONG;
        else if (!row_complained_of(&alone, complaint))
            RS_PUSH(alone, *complaint);
    }
    RS_EACH (const printed_row, each, alone)
        RS_PUSH(s->table, *each);
    RS_SORT(s->table, by_line, NULL);
    RS_FREE(alone);
}

/* The table has no footer. Whether it grows by a step or a factor, the next size is at most this one. */
static bool stops_short(const state *s)
{
    if (s->table.count < 2)
        return !s->table.count || 2 * (double)s->table.at->row.size_bytes <= rs_real(s->max_bytes);
    const printed_row *last = RS_LAST(s->table);
    double size = (double)last->row.size_bytes, before = (double)last[-1].row.size_bytes;
    return size > before && size * size / before <= rs_real(s->max_bytes);
}

static void settle_facts(state *s, const rs_bench_source *source)
{
    rs_bench_run *run = &s->run;
    rs_take_given_facts(source, run);
    rs_infer_collective(source, run, s->launch.collective, "the command in the log");
    rs_infer_rank_count(source, run, s->launch.rank_count, "the command in the log");
    rs_infer_collective(source, run, rs_collective_in_file_name(source), "the file's name");
    rs_infer_rank_count(source, run, rs_rank_count_in_file_name(source), "the file's name");
}

static void end_run(state *s, rs_log_reading *reading)
{
    if (!s->is_open)
        return;
    merge_complaints(s);
    settle_bandwidth(s, reading->source);
    RS_EACH (const printed_row, each, s->table)
        RS_PUSH(s->run.rows, each->row);
    rs_apply_remarks(&s->remarks, &s->run);
    settle_facts(s, reading->source);
    if (!s->run.ending)
        s->run.ending = stops_short(s) ? RS_ENDING_UNFINISHED : RS_ENDING_PASSED;
    rs_bench_run_add(reading->source, &s->run);
    RS_FREE(s->table);
    RS_FREE(s->complaints);
    *s = (state){.next_remarks = s->next_remarks};
}

static void begin(state *s, rs_log_reading *reading, int64_t max_bytes)
{
    end_run(s, reading);
    *s = (state){.is_open = true,
                 .remarks = s->next_remarks,
                 .run = rs_bench_run_begin(reading->source, "hccl-test", reading->line),
                 .launch = rs_claim_launch(reading),
                 .max_bytes = max_bytes};
}

static bool parse_check(rs_str word, rs_row_check *check)
{
    *check = rs_str_starts(word, "success")  ? RS_ROW_CORRECT
             : rs_str_starts(word, "failed") ? RS_ROW_WRONG
                                             : RS_ROW_UNCHECKED;
    return *check != RS_ROW_UNCHECKED || rs_str_starts(word, "NULL");
}

static void take_row(state *s, rs_log_reading *reading, rs_str line, bool is_complaint)
{
    rs_str cells[4] = {0};
    size_t count = 0;
    for (rs_str cell; count < RS_COUNT(cells) && rs_str_split(&line, '|', &cell);)
        cells[count++] = rs_str_trim(cell);
    rs_bench_row row = {.bus_gb_per_s = NAN};
    bool has_size = count > 1 && cells[0].len && rs_decimal_parse(cells[0], 0, &row.size_bytes),
         has_check = parse_check(cells[3], &row.check);
    if (!has_size && !has_check)
        return;
    row.time_ns = rs_figure_of(cells[1]) * 1e3;
    row.alg_gb_per_s = rs_figure_of(cells[2]);
    if (!has_size || !has_check || row.size_bytes < 0 || isnan(row.time_ns)) {
        rs_count_damaged_row(reading, reading->line);
        if (row.check == RS_ROW_WRONG && !s->run.ending)
            s->run.ending = RS_ENDING_WRONG_DATA;
        return;
    }
    if (row.time_ns == 0)
        row.time_ns = NAN;
    if (s->awaits_complaint && row.check == RS_ROW_WRONG) {
        is_complaint = true;
        s->awaits_complaint = false;
    }
    printed_rows *rows = is_complaint ? &s->complaints : &s->table;
    printed_row printed = {row, reading->line, s->table.count};
    RS_PUSH(*rows, printed);
}

/* Leaves in `line` what follows the complaints, of which several ranks' may share a line. */
static bool take_complaints(state *s, rs_str *line)
{
    bool found = false;
    for (rs_str before = *line; rs_skip_past(line, "check result failed,"); before = *line) {
        int32_t rank = rs_as_rank(rs_number_after(before, "rank_id"));
        if (rank != RS_NO_RANK)
            RS_PUSH(s->run.wrong_ranks, rank);
        found = true;
    }
    return found;
}

/* An introduction is that of the open run while this has no table yet, and else of the next. */
static void take_remarks(state *s, rs_log_reading *reading)
{
    rs_remarks introduced;
    if (!rs_read_introduction(reading, &introduced)) {
        rs_take_remark(reading, s->next_remarks.collective ? &s->next_remarks : &s->remarks);
        return;
    }
    /* The program before this one failed without a banner. */
    if (s->next_remarks.ending)
        begin(s, reading, RS_UNKNOWN);
    RS_FREE(s->next_remarks.stamps);
    *(s->is_open && !s->has_header && !s->remarks.collective ? &s->remarks : &s->next_remarks) = introduced;
}

static void finish(void *opaque, rs_log_reading *reading)
{
    state *s = opaque;
    if (s->is_open && !s->remarks.collective && s->has_header) {
        s->remarks = s->next_remarks;
        s->next_remarks = (rs_remarks){0};
    }
    if (s->next_remarks.ending)
        begin(s, reading, RS_UNKNOWN);
    end_run(s, reading);
    RS_FREE(s->next_remarks.stamps);
}

static void take_line(void *opaque, rs_log_reading *reading, rs_str line)
{
    state *s = opaque;
    take_remarks(s, reading);
    if (rs_str_contains(line, "the minbytes is ")) {
        begin(s, reading, rs_number_after(line, "maxbytes is"));
        return;
    }
    bool is_header = rs_str_contains(line, "data_size") && rs_str_contains(line, "alg_bandwidth"),
         is_error = rs_str_contains(line, "retcode:"),
         is_vendors_error = is_error && rs_str_contains(line, "interface return err");
    /* A rank that complains prints the header again. */
    bool is_new_table = is_header && s->has_header && !s->run.wrong_ranks.count &&
                        !rs_str_contains(line, "check result failed");
    if (is_new_table || (!s->is_open && (is_header || is_vendors_error)))
        begin(s, reading, RS_UNKNOWN);
    if (!s->is_open)
        return;
    s->has_header |= is_header;
    if (is_error && !s->run.failure) {
        s->run.ending = RS_ENDING_BACKEND_ERROR;
        s->run.failure = rs_keep_failure(reading, line);
    }
    bool is_complaint = take_complaints(s, &line);
    if (is_header)
        s->awaits_complaint = is_complaint;
    else
        take_row(s, reading, line, is_complaint);
}

const rs_log_dialect rs_hccl_test_dialect = {sizeof(state), take_line, finish};
