#include "serve/difference_routes.h"

#include "serve/comm_routes.h"
#include "view/communication.h"
#include "view/difference.h"

typedef enum { NEEDS_CLUSTERS, NEEDS_SUMMARIES, NEEDS_MATCHINGS } needs;

static bool write_from_summaries(rs_exchange *x, rs_scene *baseline, rs_sides *sides, rs_difference_fn *write,
                                 rs_error *err)
{
    if (write == rs_grid_difference_json &&
        !rs_view_parameter(x->parameters, rs_wider_cluster(x->question.cluster, &baseline->cluster),
                           &sides->view, err))
        return false;
    rs_kept_summary *now = rs_scene_summary(x->scene, &sides->shown.question.selection),
                    *before = rs_scene_summary(baseline, &sides->baseline.question.selection);
    sides->shown.summary = &now->summary;
    sides->baseline.summary = &before->summary;
    write(sides, x->body);
    rs_cache_release(now);
    rs_cache_release(before);
    return true;
}

static bool write_answer(rs_exchange *x, rs_scene *baseline, rs_difference_fn *write, needs wanted,
                         rs_error *err)
{
    rs_sides sides = {
        .shown.question = x->question, .baseline.question = x->question, .group = RS_EVERY_GROUP};
    rs_question *before = &sides.baseline.question;
    before->cluster = &baseline->cluster;
    before->selection = (rs_selection){0};
    if (!rs_step_parameter(x->parameters, "baseline_step", before, err))
        return rs_wrap(err, "the baseline");
    if (wanted == NEEDS_SUMMARIES)
        return write_from_summaries(x, baseline, &sides, write, err);
    if (wanted == NEEDS_MATCHINGS) {
        if (!rs_group_parameter(x, &sides.group, err))
            return false;
        sides.kind = rs_parameter(x->parameters, "kind");
        sides.shown.matching = rs_scene_matching(x->scene);
        sides.baseline.matching = rs_scene_matching(baseline);
    }
    write(&sides, x->body);
    return true;
}

static bool answer(rs_exchange *x, rs_difference_fn *write, needs wanted, rs_error *err)
{
    rs_profile *profile = x->profile;
    if (!rs_profile_parameter(x, "baseline", &profile, err))
        return false;
    rs_scene *baseline = rs_profile_scene(profile);
    bool ok = write_answer(x, baseline, write, wanted, err);
    rs_scene_release(baseline);
    return ok;
}

bool rs_route_info_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_info_difference_json, NEEDS_CLUSTERS, err);
}

bool rs_route_figures_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_figures_difference_json, NEEDS_SUMMARIES, err);
}

bool rs_route_grid_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_grid_difference_json, NEEDS_SUMMARIES, err);
}

bool rs_route_groups_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_groups_difference_json, NEEDS_MATCHINGS, err);
}

bool rs_route_durations_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_durations_difference_json, NEEDS_MATCHINGS, err);
}

bool rs_route_links_difference(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_links_difference_json, NEEDS_MATCHINGS, err);
}

bool rs_route_causes(rs_exchange *x, rs_error *err)
{
    return answer(x, rs_causes_json, NEEDS_CLUSTERS, err);
}
