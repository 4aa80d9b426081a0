#include "view/baseline.h"

#include "view/strategy_choice.h"

static bool holds_benchmarks(rs_bench_request request, const char *path)
{
    request.paths = (rs_strings){.at = &path, .count = 1};
    request.baselines = (rs_strings){0};
    rs_benchmarks benchmarks;
    rs_log log = {0};
    rs_error err;
    bool holds = rs_load_benchmarks(&request, &benchmarks, &log, &err) || err.kind != RS_ERR_ABSENT;
    rs_benchmarks_free(&benchmarks);
    rs_log_free(&log);
    return holds;
}

bool rs_load_benchmarks_beside_profile(const rs_bench_request *request, rs_benchmarks *benchmarks,
                                       rs_log *log, rs_error *err)
{
    rs_bench_request narrowed = *request;
    narrowed.baselines = (rs_strings){0};
    RS_EACH (const char *const, path, request->baselines)
        if (holds_benchmarks(*request, *path))
            RS_PUSH(narrowed.baselines, *path);
    bool ok = rs_load_benchmarks(&narrowed, benchmarks, log, err);
    RS_FREE(narrowed.baselines);
    return ok;
}

bool rs_is_benchmark_baseline(const rs_bench_request *request, const char *path, const rs_error *failure,
                              rs_log *log)
{
    if (failure->kind != RS_ERR_ABSENT || !holds_benchmarks(*request, path))
        return false;
    if (!request->paths.count)
        rs_warn(log, path, "--baseline is not used: it compares benchmark results, which --benchmark gives");
    return true;
}

bool rs_keep_own_strategy(rs_cluster *baseline, rs_log *log, rs_error *err)
{
    rs_warn(log, NULL, "the baseline keeps its own strategy, since %s", err->message);
    return rs_apply_saved_or_given(baseline, &(rs_saved_strategy){0}, &(rs_strategy){0}, log, err);
}

void rs_warn_of_baseline(rs_log *log, const char *path, const rs_log *from)
{
    RS_EACH (const rs_log_entry, warning, from->warnings)
        rs_warn(log, warning->path ? warning->path : path, "%s", warning->message);
}
