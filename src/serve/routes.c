#include "serve/routes.h"

#include "base/version.h"
#include "serve/benchmark_routes.h"
#include "serve/comm_routes.h"
#include "serve/difference_routes.h"
#include "serve/experts_routes.h"
#include "serve/incast_routes.h"
#include "serve/operator_routes.h"
#include "serve/summary_routes.h"
#include "serve/timeline.h"

const rs_api_route rs_routes[] = {
    {"GET", "info", rs_route_info, RS_OF_PROFILE, false},
    {"GET", "verdict", rs_route_verdict, RS_OF_PROFILE, false},
    {"GET", "figures", rs_route_figures, RS_OF_PROFILE, false},
    {"GET", "layout", rs_route_layout, RS_OF_PROFILE, false},
    {"GET", "grid", rs_route_grid, RS_OF_PROFILE, false},
    {"GET", "advice", rs_route_advice, RS_OF_PROFILE, false},
    {"GET", "ops", rs_route_operator_page, RS_OF_PROFILE, false},
    {"GET", "ops.csv", rs_route_operator_download, RS_OF_PROFILE, true},
    {"GET", "comm/groups", rs_route_comm_groups, RS_OF_PROFILE, false},
    {"GET", "comm/durations", rs_route_comm_durations, RS_OF_PROFILE, false},
    {"GET", "comm/operations", rs_route_comm_operations, RS_OF_PROFILE, false},
    {"GET", "comm/lanes", rs_route_comm_lanes, RS_OF_PROFILE, false},
    {"GET", "comm/links", rs_route_comm_links, RS_OF_PROFILE, false},
    {"GET", "comm/vendor", rs_route_comm_vendor, RS_OF_PROFILE, false},
    {"GET", "comm/sizes", rs_route_comm_sizes, RS_OF_PROFILE, false},
    {"GET", "comm/checks", rs_route_comm_checks, RS_OF_PROFILE, false},
    {"GET", "difference/info", rs_route_info_difference, RS_OF_PROFILE, false},
    {"GET", "difference/figures", rs_route_figures_difference, RS_OF_PROFILE, false},
    {"GET", "difference/grid", rs_route_grid_difference, RS_OF_PROFILE, false},
    {"GET", "difference/groups", rs_route_groups_difference, RS_OF_PROFILE, false},
    {"GET", "difference/durations", rs_route_durations_difference, RS_OF_PROFILE, false},
    {"GET", "difference/links", rs_route_links_difference, RS_OF_PROFILE, false},
    {"GET", "difference/causes", rs_route_causes, RS_OF_PROFILE, false},
    {"GET", "incast", rs_route_incast, RS_OF_PROFILE, false},
    {"GET", "incast/episode", rs_route_incast_episode, RS_OF_PROFILE, false},
    {"GET", "strategy", rs_route_check_strategy, RS_OF_PROFILE, false},
    {"PUT", "strategy", rs_route_choose_strategy, RS_OF_PROFILE, false},
    {"DELETE", "strategy", rs_route_reset_strategy, RS_OF_PROFILE, false},
    {"GET", "timeline/groups", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/lanes", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/spans", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/event", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/range", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/search", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/operator", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/operation", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/finding", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "timeline/path", rs_answer_timeline, RS_OF_PROFILE, false},
    {"GET", "benchmark", rs_route_benchmark, RS_OF_BENCHMARKS, false},
    {"GET", "scan", rs_route_scan, RS_OF_BENCHMARKS, false},
    {"GET", "experts", rs_route_experts, RS_OF_EXPERTS, false},
    {"GET", "experts/profiling", rs_route_hot_spots, RS_OF_EXPERTS, false},
    {"GET", "experts/map", rs_route_expert_map, RS_OF_EXPERTS, false},
    {"PUT", RS_UPLOAD_ROUTE, rs_route_expert_upload, RS_OF_EXPERTS, false},
    {"PUT", "experts/import", rs_route_expert_import, RS_OF_EXPERTS, false},
    {0},
};

bool rs_profile_parameter(const rs_exchange *x, const char *name, rs_profile **profile, rs_error *err)
{
    int64_t number = -1;
    if (!rs_number_parameter(x->parameters, name, (int64_t)x->first->baselines.count, &number, err))
        return false;
    if (number >= 0)
        *profile = number ? x->first->baselines.at[number - 1] : x->first;
    return true;
}

bool rs_answer_route(const rs_api_route *route, rs_exchange *exchange, rs_error *err)
{
    exchange->first = exchange->profile;
    if (route->subject == RS_OF_BENCHMARKS)
        return rs_has_benchmarks(&exchange->profile->benchmarks)
                   ? route->answer(exchange, err)
                   : rs_fail(err, RS_ERR_INPUT,
                             "no benchmark results are served; give them with --benchmark");
    if (route->subject == RS_OF_EXPERTS)
        return rs_profile_parameter(exchange, "profile", &exchange->profile, err) &&
               route->answer(exchange, err);
    if (!exchange->profile->has_cluster)
        return rs_fail(err, RS_ERR_INPUT, "only %s are served, and no profile",
                       rs_has_benchmarks(&exchange->profile->benchmarks) ? "benchmark results"
                                                                         : "dumps of expert load");
    if (!rs_profile_parameter(exchange, "profile", &exchange->profile, err))
        return false;
    rs_log log = {0};
    exchange->route = route;
    exchange->scene = rs_profile_scene(exchange->profile);
    exchange->question = (rs_question){.cluster = &exchange->scene->cluster,
                                       .fabric = exchange->scene->fabric,
                                       .arena = &log.arena,
                                       .log = &log};
    bool ok =
        rs_common_parameters(exchange->parameters, &exchange->question, err) && route->answer(exchange, err);
    RS_FREE(exchange->question.selection.ranks);
    exchange->question = (rs_question){0};
    rs_log_free(&log);
    rs_scene_release(exchange->scene);
    return ok;
}

void rs_status_json(rs_profile *profile, FILE *file)
{
    static const char *const states[] = {
        [RS_READING] = "reading", [RS_READY] = "ready", [RS_FAILED] = "failed"};
    rs_profile_state state = profile->state;
    int64_t total = profile->progress.total, done = profile->progress.done;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_string(out, "state", states[state]);
    rs_put_int(out, "done_bytes", state == RS_READY ? total : rs_min(done, total));
    rs_put_int(out, "total_bytes", total);
    rs_put_string(out, "error", state == RS_FAILED ? profile->failure.message : NULL);
    rs_put_array(out, "paths");
    RS_EACH (const char *const, path, profile->request.paths)
        rs_put_string(out, NULL, *path);
    rs_put_array_end(out);
    rs_put_array(out, "baselines");
    for (size_t i = 0; state == RS_READY && i < profile->baselines.count; i++)
        rs_put_string(out, NULL, profile->baselines.at[i]->request.paths.at[0]);
    rs_put_array_end(out);
    rs_put_array(out, "views");
    if (state == RS_READY && profile->has_cluster) {
        rs_put_string(out, NULL, "summary");
        rs_put_string(out, NULL, "communication");
        rs_put_string(out, NULL, "network");
        rs_put_string(out, NULL, "timeline");
    }
    if (state == RS_READY && rs_has_benchmarks(&profile->benchmarks))
        rs_put_string(out, NULL, "benchmark");
    if (state == RS_READY && (profile->has_cluster || profile->experts.has_dumps))
        rs_put_string(out, NULL, "experts");
    rs_put_array_end(out);
    rs_put_string(out, "version", RS_VERSION);
    /* After a failure, the warnings say why, and no other route can show them. */
    rs_document_end(out, state == RS_FAILED ? &profile->log : &(rs_log){0});
}
