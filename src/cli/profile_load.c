#include "cli/profile_load.h"

#include "cli/progress_bar.h"
#include "read/load.h"
#include "view/strategy_choice.h"

bool rs_load_profile(rs_request request, rs_cluster *cluster, rs_log *log, rs_error *err)
{
    rs_progress progress = {0};
    rs_progress_bar *bar = rs_progress_bar_start(&progress);
    request.progress = bar ? &progress : NULL;
    bool ok = rs_load(&request, cluster, log, err);
    rs_progress_bar_stop(bar);
    if (!ok && err->kind == RS_ERR_ABSENT) {
        rs_error absence = *err;
        rs_error_set(err, absence.kind,
                     "%s. For benchmark results, use `ringside bandwidth`; for expert load, `ringside "
                     "experts`; for port counters, `ringside incast`",
                     absence.message);
    }
    return ok;
}

bool rs_settle_strategy(const rs_strings *paths, const rs_strategy *given, bool was_typed,
                        rs_cluster *cluster, rs_log *log, rs_error *err)
{
    rs_saved_strategy saved = {0};
    rs_real_paths real;
    if (!was_typed && rs_real_paths_of(paths->at, paths->count, &log->arena, &real, err))
        saved = rs_saved_strategy_load(&real, log);
    return rs_apply_saved_or_given(cluster, &saved, given, log, err);
}
