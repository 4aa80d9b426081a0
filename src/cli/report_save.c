#include "cli/report_save.h"

#include "cli/dump_options.h"
#include "cli/profile_load.h"
#include "export/page.h"
#include "export/report.h"
#include "view/baseline.h"

typedef struct {
    rs_request request;
    rs_cluster cluster;
    rs_log log;
    rs_report report; /* without a cluster until a profile is read */
} baseline_profile;

static bool apply_strategy(const rs_options *options, baseline_profile *baseline, rs_error *err)
{
    rs_strategy given;
    return rs_strategy_parse(options->strategy, options->strategy_order, &given, err) &&
           (rs_settle_strategy(&baseline->request.paths, &given, options->strategy || options->strategy_order,
                               &baseline->cluster, &baseline->log, err) ||
            rs_keep_own_strategy(&baseline->cluster, &baseline->log, err));
}

/* Leaves `baseline` as it is when the path holds only benchmark results. */
static bool read_baseline(const rs_options *options, const char **path, baseline_profile *baseline,
                          rs_log *log, rs_error *err)
{
    baseline_profile read = {.request = options->request};
    read.request.paths = (rs_strings){.at = path, .count = 1};
    bool ok = rs_load_profile(read.request, &read.cluster, &read.log, err);
    if (ok && !baseline->report.cluster) {
        *baseline = read;
        baseline->report = (rs_report){.request = &baseline->request,
                                       .cluster = &baseline->cluster,
                                       .fabric = &options->fabric,
                                       .reading_log = &baseline->log};
        return apply_strategy(options, baseline, err);
    }
    if (ok)
        ok =
            rs_fail(err, RS_ERR_USAGE, "a report holds one baseline profile; `ringside serve` opens several");
    else if (!(ok = rs_is_benchmark_baseline(&options->benchmarks, *path, err, log)))
        rs_log_adopt(log, &read.log);
    rs_cluster_free(&read.cluster);
    rs_log_free(&read.log);
    return ok;
}

/* The page shows the verdict of all steps, whichever one the terminal shows. */
bool rs_save_report(const rs_options *options, const rs_question *question, const rs_verdict *verdict,
                    const rs_log *verdict_log, rs_error *err)
{
    rs_report report = {.request = &options->request,
                        .cluster = question->cluster,
                        .fabric = question->fabric,
                        .verdict = verdict,
                        .reading_log = question->log,
                        .verdict_log = verdict_log};
    rs_benchmarks benchmarks = {0};
    rs_log benchmark_log = {0};
    rs_verdict of_all_steps = {0};
    rs_log own_log = {0};
    bool ok = true;
    if (question->selection.one_step) {
        rs_question all_steps = {.cluster = question->cluster,
                                 .fabric = question->fabric,
                                 .arena = question->arena,
                                 .log = &own_log};
        ok = rs_view_verdict(&all_steps, &options->thresholds, &options->changes, &of_all_steps, err);
        report.verdict = &of_all_steps;
        report.verdict_log = &own_log;
    }
    if (ok && options->benchmarks.paths.count) {
        ok = rs_load_benchmarks_beside_profile(&options->benchmarks, &benchmarks, &benchmark_log, err) ||
             rs_wrap(err, "--benchmark");
        report.benchmarks = &benchmarks;
        report.benchmark_log = &benchmark_log;
    }
    baseline_profile baseline = {0};
    RS_EACH (const char *, path, options->benchmarks.baselines)
        ok = ok &&
             (read_baseline(options, path, &baseline, &benchmark_log, err) || rs_wrap(err, "--baseline"));
    report.baseline = baseline.report.cluster ? &baseline.report : NULL;
    ok = ok && rs_load_named_dumps(options, &report.experts.maps, &report.experts.log, err) &&
         rs_write_report(&report, options->html, err);
    rs_expert_maps_free(&report.experts.maps);
    rs_log_adopt(question->log, &report.experts.log);
    RS_EACH (const char *, path, baseline.request.paths)
        rs_warn_of_baseline(question->log, *path, &baseline.log);
    rs_cluster_free(&baseline.cluster);
    rs_log_free(&baseline.log);
    rs_log_adopt(question->log, &benchmark_log);
    rs_benchmarks_free(&benchmarks);
    rs_check_page(question->log);
    rs_verdict_free(&of_all_steps);
    rs_log_free(&own_log);
    return ok;
}
