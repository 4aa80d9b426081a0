#include "serve/summary_routes.h"

#include "view/figures.h"
#include "view/info.h"
#include "view/rank_grid.h"
#include "view/strategy_choice.h"

bool rs_route_info(rs_exchange *x, rs_error *err)
{
    (void)err;
    rs_log_include(x->question.log, &x->profile->log);
    rs_log_include(x->question.log, &x->scene->log);
    rs_info_json(&x->question, x->body);
    return true;
}

bool rs_route_verdict(rs_exchange *x, rs_error *err)
{
    (void)err;
    const rs_kept_verdict *kept = rs_scene_verdict(x->scene);
    x->question.selection.one_step = false;
    rs_log_include(x->question.log, &kept->log);
    rs_verdict_json(&x->question, &kept->verdict, x->body);
    return true;
}

static void write_from_summary(rs_exchange *x, void (*write)(const rs_question *, const rs_summary *, FILE *))
{
    rs_kept_summary *kept = rs_scene_summary(x->scene, &x->question.selection);
    rs_log_include(x->question.log, &kept->log);
    write(&x->question, &kept->summary, x->body);
    rs_cache_release(kept);
}

bool rs_route_figures(rs_exchange *x, rs_error *err)
{
    (void)err;
    write_from_summary(x, rs_figures_json);
    return true;
}

/* In a comparison, the ranks stand where the strategy of the profile `as` puts them. NULL on failure. */
static rs_scene *scene_of_layout(const rs_exchange *x, rs_error *err)
{
    rs_profile *profile = NULL;
    if (!rs_profile_parameter(x, "as", &profile, err))
        return NULL;
    return profile ? rs_profile_scene(profile) : rs_scene_share(x->scene);
}

bool rs_route_layout(rs_exchange *x, rs_error *err)
{
    rs_scene *placing = scene_of_layout(x, err);
    if (!placing)
        return false;
    x->question.cluster = &placing->cluster;
    rs_layout_json(&x->question, x->body);
    rs_scene_release(placing);
    return true;
}

bool rs_route_grid(rs_exchange *x, rs_error *err)
{
    rs_scene *placing = scene_of_layout(x, err);
    rs_grid_view view;
    bool ok = placing && rs_view_parameter(x->parameters, &placing->cluster, &view, err);
    if (ok) {
        rs_kept_summary *kept = rs_scene_summary(x->scene, &x->question.selection);
        x->question.cluster = &placing->cluster;
        rs_rank_grid_json(&x->question, &kept->summary, view, x->body);
        rs_cache_release(kept);
    }
    rs_scene_release(placing);
    return ok;
}

bool rs_route_advice(rs_exchange *x, rs_error *err)
{
    if (!rs_ranks_parameter(x->parameters, &x->question, err))
        return false;
    if (!x->question.selection.ranks.count) {
        write_from_summary(x, rs_advice_json);
        return true;
    }
    rs_summary summary;
    rs_view_breakdowns(&x->question, &summary);
    rs_advice_json(&x->question, &summary, x->body);
    rs_summary_free(&summary);
    return true;
}

bool rs_route_check_strategy(rs_exchange *x, rs_error *err)
{
    (void)err;
    rs_strategy_check_json(&x->question, rs_parameter(x->parameters, "strategy"),
                           rs_parameter(x->parameters, "order"), x->body);
    return true;
}

static bool info_of_new_scene(rs_exchange *x, rs_scene *scene, rs_error *err)
{
    if (!scene)
        return false;
    rs_scene_release(x->scene);
    x->scene = scene;
    x->question.cluster = &scene->cluster;
    return rs_route_info(x, err);
}

bool rs_route_choose_strategy(rs_exchange *x, rs_error *err)
{
    const char *sizes = rs_parameter(x->parameters, "strategy"),
               *order = rs_parameter(x->parameters, "order");
    return info_of_new_scene(x, rs_profile_choose_strategy(x->profile, sizes, order, err), err);
}

bool rs_route_reset_strategy(rs_exchange *x, rs_error *err)
{
    return info_of_new_scene(x, rs_profile_reset_strategy(x->profile, err), err);
}
