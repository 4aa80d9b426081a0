#include "view/bandwidth.h"

static void note_missing_bus(const rs_question *question, const rs_curve *curve)
{
    const rs_bench_run *run = curve->run;
    if (!curve->peak || !isnan(curve->peak->bus_gb_per_s))
        return;
    rs_note(question->log, "no_bus_bandwidth", run->path, "there is no bus bandwidth without %s",
            run->collective   ? "the number of ranks; give it with --rank-count"
            : run->rank_count ? "the collective; give it with --collective"
                              : "the collective and the number of ranks; give --collective and --rank-count");
}

static void warn_if_unlike(const rs_question *question, size_t number, const rs_curve_comparison *comparison)
{
    const rs_bench_run *run = comparison->curve->run, *baseline = comparison->baseline->run;
    rs_arena *arena = question->arena;
    const char *differences = "";
    for (rs_run_trait trait = 0; trait < RS_TRAIT_COUNT; trait++)
        if (rs_runs_differ_in(run, baseline, trait))
            differences =
                rs_arena_format(arena, "%s%s%s is %s against %s", differences, *differences ? ", " : "",
                                rs_run_trait_names[trait], rs_run_trait_text(run, trait, arena),
                                rs_run_trait_text(baseline, trait, arena));
    if (*differences)
        rs_warn(
            question->log, run->path,
            "run %zu is not like its baseline in %s: %s. A change may come from that; compare like with like",
            number, baseline->path, differences);
    if (!comparison->sizes.count)
        rs_warn(question->log, run->path,
                "run %zu shares no size with its baseline in %s. Run both with the same -b, -e and -f",
                number, baseline->path);
}

static void compare(const rs_question *question, rs_bandwidth *bandwidth, const rs_curve *curve)
{
    const rs_curve *baseline = rs_choose_baseline(bandwidth->curves.at, bandwidth->curves.count, curve);
    size_t number = rs_run_number(bandwidth, curve);
    if (!baseline) {
        rs_warn(question->log, curve->run->path,
                "run %zu is not compared, since no baseline measured its collective. Add one to --baseline",
                number);
        return;
    }
    RS_PUSH(bandwidth->comparisons, rs_compare_curves(curve, baseline));
    warn_if_unlike(question, number, RS_LAST(bandwidth->comparisons));
}

rs_bandwidth rs_view_bandwidth(const rs_question *question, const rs_benchmarks *benchmarks)
{
    rs_bandwidth bandwidth = {.benchmarks = benchmarks};
    bool has_baseline = false;
    RS_EACH (const rs_bench_run, run, benchmarks->runs) {
        RS_PUSH(bandwidth.curves, rs_curve_of(run));
        note_missing_bus(question, RS_LAST(bandwidth.curves));
        has_baseline |= run->is_baseline;
    }
    RS_EACH (const rs_curve, curve, bandwidth.curves)
        if (has_baseline && !curve->run->is_baseline && curve->points.count)
            compare(question, &bandwidth, curve);
    return bandwidth;
}

void rs_bandwidth_free(rs_bandwidth *bandwidth)
{
    RS_EACH (rs_curve, curve, bandwidth->curves)
        rs_curve_free(curve);
    RS_EACH (rs_curve_comparison, comparison, bandwidth->comparisons)
        RS_FREE(comparison->sizes);
    RS_FREE(bandwidth->curves);
    RS_FREE(bandwidth->comparisons);
}

void rs_benchmark_page_json(const rs_benchmarks *benchmarks, const rs_log *reading, rs_language language,
                            FILE *file)
{
    rs_log log = {0};
    rs_log_include(&log, reading);
    rs_question question = {.language = language, .arena = &log.arena, .log = &log};
    rs_bandwidth bandwidth = rs_view_bandwidth(&question, benchmarks);
    rs_bandwidth_json(&question, &bandwidth, false, file);
    rs_bandwidth_free(&bandwidth);
    rs_log_free(&log);
}
