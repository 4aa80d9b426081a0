#include "base/sort.h"
#include "cli/bandwidth_print.h"
#include "cli/grid.h"
#include "view/bandwidth_text.h"

#include <inttypes.h>

enum { MOST_DIPS = 10 };

static void add_number_columns(rs_grid *grid, const char *const *headings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rs_grid_add_column(grid, RS_NUMBER, headings[i]);
}

/* Small messages move thousandths of a GB/s, which two decimals would show as zero. */
static const char *show_bandwidth(const rs_terminal *term, double gb_per_s)
{
    return rs_show_real(term, gb_per_s, gb_per_s >= 1 ? 2 : gb_per_s >= 0.01 ? 4 : 6);
}

static const char *show_size(const rs_terminal *term, const rs_curve_point *point)
{
    return point ? rs_size_text(term->arena, point->size_bytes) : NULL;
}

static void print_overview(const rs_terminal *term, const rs_question *question,
                           const rs_bandwidth *bandwidth)
{
    static const char *const headings[] = {
        "Rank\ncount", "Latency\n(us)",      "At size", "Peak alg\n(GB/s)", "Peak bus*\n(GB/s)",
        "At size",     "Half peak\nat size", "Dips"};
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NUMBER, "Run");
    rs_grid_add_column(&grid, RS_NAME, "Collective");
    add_number_columns(&grid, headings, RS_COUNT(headings));
    rs_grid_add_column(&grid, RS_WORD, "Result");
    RS_EACH (const rs_curve, curve, bandwidth->curves) {
        const rs_curve_point *peak = curve->peak;
        rs_grid_add(&grid, rs_show_int(term, (int64_t)rs_run_number(bandwidth, curve)));
        rs_grid_add(&grid, rs_run_title(question, curve->run));
        rs_grid_add(&grid, curve->run->rank_count ? rs_show_int(term, curve->run->rank_count) : NULL);
        rs_grid_add(&grid, curve->latency ? rs_show_real(term, curve->latency->time_ns / 1e3, 2) : NULL);
        rs_grid_add(&grid, show_size(term, curve->latency));
        rs_grid_add(&grid, peak ? show_bandwidth(term, peak->alg_gb_per_s) : NULL);
        rs_grid_add(&grid, peak ? show_bandwidth(term, peak->bus_gb_per_s) : NULL);
        rs_grid_add(&grid, show_size(term, peak));
        rs_grid_add(&grid, show_size(term, curve->half_peak));
        rs_grid_add(&grid, peak ? rs_show_int(term, (int64_t)curve->dips.count) : NULL);
        rs_grid_add(&grid, rs_run_result_text(question, curve));
    }
    rs_grid_finish(&grid);
    rs_print_hint(term,
                  RS_LABEL(term, "* Bus bandwidth is derived from the algorithm's and the number of ranks; "
                                 "it is not measured on a wire."));
}

static void print_sizes(const rs_terminal *term, const rs_curve *curve)
{
    static const char *const headings[] = {"Size", "Time (us)", "Alg (GB/s)", "Bus* (GB/s)"};
    rs_grid grid = {.term = term, .key_count = 1};
    add_number_columns(&grid, headings, RS_COUNT(headings));
    rs_grid_add_column(&grid, RS_WORD, "");
    RS_EACH (const rs_curve_point, point, curve->points) {
        size_t place = (size_t)(point - curve->points.at);
        bool dips = false;
        RS_EACH (const rs_dip, dip, curve->dips)
            dips |= !curve->is_soak && dip->first <= place && place <= dip->last;
        rs_grid_add(&grid, show_size(term, point));
        rs_grid_add(&grid, rs_show_real(term, point->time_ns / 1e3, 2));
        rs_grid_add(&grid, show_bandwidth(term, point->alg_gb_per_s));
        rs_grid_add(&grid, show_bandwidth(term, point->bus_gb_per_s));
        rs_grid_add(&grid, RS_LABEL(term, point->wrong_count ? "wrong data" : dips ? "dip" : ""));
    }
    rs_grid_finish(&grid);
}

static int deepest_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_dip *)b)->loss, ((const rs_dip *)a)->loss);
}

static void print_dips(const rs_terminal *term, const rs_question *question, const rs_curve *curve,
                       const char *lead)
{
    RS_VEC(rs_dip) dips = {0};
    RS_EACH (const rs_dip, dip, curve->dips)
        RS_PUSH(dips, *dip);
    RS_SORT(dips, deepest_first, NULL);
    for (size_t i = 0; i < dips.count && i < MOST_DIPS; i++)
        rs_print_paragraph(term, RS_BOLD, lead, RS_YELLOW, rs_dip_text(question, curve, &dips.at[i]));
    if (dips.count > MOST_DIPS)
        rs_print_paragraph(term, RS_BOLD, lead, RS_DIM,
                           RS_SAY(term, "%zu dips in all; --json lists every one.", dips.count));
    RS_FREE(dips);
}

/* Once for all the runs of a launch. */
static void print_source(const rs_terminal *term, const rs_bandwidth *bandwidth, const rs_curve *curve)
{
    const rs_bench_run *run = curve->run;
    if (curve > bandwidth->curves.at && rs_are_of_one_launch(curve[-1].run, run))
        return;
    size_t first = rs_run_number(bandwidth, curve), last = first;
    while (last < bandwidth->curves.count && rs_are_of_one_launch(bandwidth->curves.at[last].run, run))
        last++;
    const char *place =
        run->line > 1 ? rs_arena_format(term->arena, "%s:%" PRId64, run->path, run->line) : run->path;
    rs_print_paragraph(term, RS_PLAIN,
                       first == last ? RS_SAY(term, "Run %zu: ", first)
                                     : RS_SAY(term, "Runs %zu-%zu: ", first, last),
                       RS_PLAIN,
                       rs_arena_format(term->arena, "%s (%s%s%s)", place, run->format,
                                       run->hardware ? ", " : "", run->hardware ? run->hardware : ""));
    if (run->failure)
        rs_print_paragraph(term, RS_PLAIN, "  ", RS_RED, run->failure);
}

static void print_run(const rs_terminal *term, const rs_question *question, const rs_curve *curve,
                      size_t number, bool with_sizes)
{
    const char *lead = rs_arena_format(term->arena, "  %s", RS_SAY(term, "Run %zu: ", number)),
               *failed = rs_failed_checks_text(question, curve);
    if (curve->is_soak)
        rs_print_paragraph(
            term, RS_BOLD, lead, RS_PLAIN,
            RS_SAY(term, "A soak run of %zu rows; its figures are their medians.", curve->run->rows.count));
    if (failed)
        rs_print_paragraph(term, RS_BOLD, lead, RS_RED, failed);
    print_dips(term, question, curve, lead);
    if (with_sizes && curve->points.count) {
        rs_print_paragraph(term, RS_BOLD, lead, RS_PLAIN, rs_run_title(question, curve->run));
        print_sizes(term, curve);
    }
}

static void print_changes(const rs_terminal *term, const rs_curve_comparison *comparison)
{
    static const char *const headings[] = {"Size",       "Baseline\n(us)",   "Time (us)", "Baseline\n(GB/s)",
                                           "Alg (GB/s)", "Bandwidth\nchange"};
    rs_grid grid = {.term = term, .key_count = 1};
    add_number_columns(&grid, headings, RS_COUNT(headings));
    RS_EACH (const rs_size_change, size, comparison->sizes) {
        rs_grid_add(&grid, show_size(term, size->point));
        rs_grid_add(&grid, rs_show_real(term, size->baseline->time_ns / 1e3, 2));
        rs_grid_add(&grid, rs_show_real(term, size->point->time_ns / 1e3, 2));
        rs_grid_add(&grid, show_bandwidth(term, size->baseline->alg_gb_per_s));
        rs_grid_add(&grid, show_bandwidth(term, size->point->alg_gb_per_s));
        rs_grid_add(&grid, rs_arena_format(term->arena, "%+.1f%%", size->change * 100));
    }
    rs_grid_finish(&grid);
}

void rs_print_runs(const rs_terminal *term, const rs_question *question, const rs_bandwidth *bandwidth,
                   bool with_sizes)
{
    /* A launch of nccl-tests is two runs. */
    enum { MOST_COMPARED_IN_FULL = 2 };
    print_overview(term, question, bandwidth);
    fputc('\n', term->file);
    RS_EACH (const rs_curve, curve, bandwidth->curves) {
        print_source(term, bandwidth, curve);
        print_run(term, question, curve, rs_run_number(bandwidth, curve), with_sizes);
    }
    bool in_full = with_sizes || bandwidth->comparisons.count <= MOST_COMPARED_IN_FULL;
    RS_EACH (const rs_curve_comparison, comparison, bandwidth->comparisons) {
        rs_print_heading(term,
                         RS_SAY(term, "Run %zu against run %zu", rs_run_number(bandwidth, comparison->curve),
                                rs_run_number(bandwidth, comparison->baseline)));
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_comparison_text(question, comparison));
        if (in_full && comparison->sizes.count)
            print_changes(term, comparison);
    }
    if (!with_sizes && !(in_full && bandwidth->comparisons.count))
        rs_print_hint(term, RS_LABEL(term, "--sizes shows every size, and --html FILE draws the curves."));
}
