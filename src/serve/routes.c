#include "serve/routes.h"

#include "base/version.h"
#include "serve/comm_routes.h"
#include "serve/difference_routes.h"
#include "serve/experts_routes.h"
#include "serve/incast_routes.h"
#include "serve/operators.h"
#include "serve/timeline.h"
#include "view/bandwidth.h"
#include "view/figures.h"
#include "view/info.h"
#include "view/link_scan_json.h"
#include "view/rank_grid.h"
#include "view/strategy_choice.h"

enum { DEFAULT_PAGE = 200, LONGEST_PAGE = 10000, MOST_COLUMNS = 32 };

static bool info(rs_exchange *x, rs_error *err)
{
    (void)err;
    rs_log_include(x->question.log, &x->profile->log);
    rs_log_include(x->question.log, &x->scene->log);
    rs_info_json(&x->question, x->body);
    return true;
}

static bool verdict(rs_exchange *x, rs_error *err)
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

static bool figures(rs_exchange *x, rs_error *err)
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

static bool layout(rs_exchange *x, rs_error *err)
{
    rs_scene *placing = scene_of_layout(x, err);
    if (!placing)
        return false;
    x->question.cluster = &placing->cluster;
    rs_layout_json(&x->question, x->body);
    rs_scene_release(placing);
    return true;
}

static bool grid(rs_exchange *x, rs_error *err)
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

static bool advice(rs_exchange *x, rs_error *err)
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

static bool read_operator_query(const rs_parameters *parameters, rs_operator_query *query, rs_error *err)
{
    const char *kinds[] = {rs_operator_kind_name(false), rs_operator_kind_name(true)}, *columns[MOST_COLUMNS];
    size_t column_count = 0, column = SIZE_MAX, communication = false;
    int64_t reverse = false;
    for (; rs_operator_columns[column_count].name; column_count++)
        columns[column_count] = rs_operator_columns[column_count].name;
    if (!rs_choice_parameter(parameters, "kind", kinds, RS_COUNT(kinds), &communication, err) ||
        !rs_choice_parameter(parameters, "order_by", columns, column_count, &column, err) ||
        !rs_number_parameter(parameters, "reverse", 1, &reverse, err))
        return false;
    *query = rs_default_operator_query(communication);
    query->filter.text = rs_parameter(parameters, "filter");
    if (column != SIZE_MAX) {
        query->order_by = &rs_operator_columns[column];
        query->descending = reverse;
    }
    return true;
}

static rs_kept_table *operator_table(rs_exchange *x, rs_error *err)
{
    const rs_cluster *cluster = x->question.cluster;
    int64_t id = cluster->ranks.count == 1 ? cluster->ranks.at[0].id : RS_NO_RANK;
    rs_operator_query query;
    if (!rs_number_parameter(x->parameters, "rank", RS_MOST_RANKS - 1, &id, err) ||
        !read_operator_query(x->parameters, &query, err))
        return NULL;
    const rs_rank *rank = rs_cluster_rank(cluster, (int32_t)id);
    if (rank)
        return rs_profile_operators(x->profile, rank, &x->question.selection, &query, err);
    rs_error_set(err, RS_ERR_USAGE, "rank: choose one that was captured; the profile has ranks %s",
                 rs_ranks_text(cluster, x->question.arena));
    return NULL;
}

static bool operator_page(rs_exchange *x, rs_error *err)
{
    int64_t offset = 0, limit = DEFAULT_PAGE;
    if (!rs_number_parameter(x->parameters, "offset", INT32_MAX, &offset, err) ||
        !rs_number_parameter(x->parameters, "limit", LONGEST_PAGE, &limit, err))
        return false;
    rs_kept_table *kept = operator_table(x, err);
    if (!kept)
        return false;
    rs_log_include(x->question.log, &kept->log);
    rs_operator_page_json(&x->question, &kept->table, (size_t)offset, (size_t)limit, x->body);
    rs_cache_release(kept);
    return true;
}

static bool operator_download(rs_exchange *x, rs_error *err)
{
    rs_kept_table *kept = operator_table(x, err);
    if (!kept)
        return false;
    snprintf(x->download_name, sizeof x->download_name, "rank%d-%s.csv", kept->table.totals.rank->id,
             rs_operator_kind_name(kept->table.communication));
    rs_operator_table_csv(&kept->table, x->body);
    rs_cache_release(kept);
    return true;
}

static bool check_strategy(rs_exchange *x, rs_error *err)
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
    return info(x, err);
}

static bool choose_strategy(rs_exchange *x, rs_error *err)
{
    const char *sizes = rs_parameter(x->parameters, "strategy"),
               *order = rs_parameter(x->parameters, "order");
    return info_of_new_scene(x, rs_profile_choose_strategy(x->profile, sizes, order, err), err);
}

static bool reset_strategy(rs_exchange *x, rs_error *err)
{
    return info_of_new_scene(x, rs_profile_reset_strategy(x->profile, err), err);
}

static bool benchmark(rs_exchange *x, rs_error *err)
{
    if (!rs_language_parameter(x->parameters, &x->question.language, err))
        return false;
    rs_benchmark_page_json(&x->profile->benchmarks, &x->profile->benchmark_log, x->question.language,
                           x->body);
    return true;
}

static bool scan(rs_exchange *x, rs_error *err)
{
    const rs_benchmarks *benchmarks = &x->profile->benchmarks;
    int64_t index = 0;
    if (!benchmarks->scans.count)
        return rs_fail(err, RS_ERR_INPUT, "the benchmark results hold no link scan");
    if (!rs_number_parameter(x->parameters, "index", (int64_t)benchmarks->scans.count - 1, &index, err))
        return false;
    rs_scan_matrices_json(&benchmarks->scans.at[index], x->body);
    return true;
}

const rs_api_route rs_routes[] = {
    {"GET", "info", info, RS_OF_PROFILE, false},
    {"GET", "verdict", verdict, RS_OF_PROFILE, false},
    {"GET", "figures", figures, RS_OF_PROFILE, false},
    {"GET", "layout", layout, RS_OF_PROFILE, false},
    {"GET", "grid", grid, RS_OF_PROFILE, false},
    {"GET", "advice", advice, RS_OF_PROFILE, false},
    {"GET", "ops", operator_page, RS_OF_PROFILE, false},
    {"GET", "ops.csv", operator_download, RS_OF_PROFILE, true},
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
    {"GET", "strategy", check_strategy, RS_OF_PROFILE, false},
    {"PUT", "strategy", choose_strategy, RS_OF_PROFILE, false},
    {"DELETE", "strategy", reset_strategy, RS_OF_PROFILE, false},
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
    {"GET", "benchmark", benchmark, RS_OF_BENCHMARKS, false},
    {"GET", "scan", scan, RS_OF_BENCHMARKS, false},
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
