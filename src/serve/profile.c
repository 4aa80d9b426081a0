#include "serve/profile.h"

#include "export/report.h"
#include "read/load.h"
#include "view/baseline.h"
#include "view/strategy_choice.h"

#include <unistd.h>

enum { OPERATOR_BUDGET = 512 << 20 };

/* A quarter of the machine's memory, and at most 4 GiB. */
static size_t event_budget(void)
{
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4;
    return (size_t)rs_max(OPERATOR_BUDGET, rs_min(bytes, INT64_C(4) << 30));
}

bool rs_profile_open(rs_profile *profile, const rs_request *request, const rs_bench_request *benchmarks,
                     const rs_fabric_inputs *fabric, const char *sizes, const char *order, rs_error *err)
{
    *profile = (rs_profile){.request = *request,
                            .benchmark_request = *benchmarks,
                            .fabric = fabric,
                            .uses_saved = !sizes && !order,
                            .operators = rs_cache_new(OPERATOR_BUDGET),
                            .events = rs_cache_new(event_budget())};
    profile->benchmark_request.stays_within_paths = true;
    profile->request.parts = RS_PAGE_PARTS;
    profile->request.progress = &profile->progress;
    profile->request.bounds = &profile->paths;
    rs_served_experts_open(&profile->experts);
    pthread_mutex_init(&profile->changing, NULL);
    pthread_mutex_init(&profile->swapping, NULL);
    return rs_strategy_parse(sizes, order, &profile->given, err) &&
           rs_real_paths_of(request->paths.at, request->paths.count, &profile->arena, &profile->paths, err);
}

static rs_scene *starting_scene(const rs_profile *profile, bool uses_saved, rs_error *err)
{
    rs_scene *scene = rs_scene_new(&profile->cluster, profile->fabric);
    rs_saved_strategy saved = {0};
    if (uses_saved)
        saved = rs_saved_strategy_load(&profile->paths, &scene->log);
    if (rs_apply_saved_or_given(&scene->cluster, &saved, &profile->given, &scene->log, err) ||
        (profile->is_baseline && rs_keep_own_strategy(&scene->cluster, &scene->log, err)))
        return scene;
    rs_scene_release(scene);
    return NULL;
}

/* Beside the reading this takes no time, and it spares the page a wait at each of its first questions. */
static void prepare_figures(rs_scene *scene)
{
    enum { MOST_STEPS = 8 };
    for (size_t i = 0; i < scene->cluster.step_ids.count && i < MOST_STEPS; i++) {
        rs_selection one = {.one_step = true, .step = scene->cluster.step_ids.at[i]};
        if (one.step != RS_NO_STEP)
            rs_cache_release(rs_scene_summary(scene, &one));
    }
    rs_cache_release(rs_scene_summary(scene, &(rs_selection){0}));
}

static bool read_cluster(rs_profile *profile)
{
    if (rs_load(&profile->request, &profile->cluster, &profile->log, &profile->failure))
        profile->scene = starting_scene(profile, profile->uses_saved, &profile->failure);
    if (profile->scene)
        prepare_figures(profile->scene);
    profile->has_cluster = profile->scene;
    return profile->has_cluster;
}

/* Where the paths hold no results either, the profile's absence is what the user needs to hear of. */
static bool read_paths_as_benchmarks(rs_profile *profile)
{
    rs_bench_request request = profile->benchmark_request;
    request.paths = profile->request.paths;
    rs_error err;
    bool ok = rs_load_benchmarks(&request, &profile->benchmarks, &profile->benchmark_log, &err);
    if (!ok && err.kind == RS_ERR_ABSENT) {
        rs_log_free(&profile->benchmark_log);
        return false;
    }
    rs_log_free(&profile->log);
    if (!ok)
        profile->failure = err;
    return ok;
}

static bool read_baseline(rs_profile *profile, const char **path)
{
    rs_profile *baseline = rs_alloc(1, sizeof *baseline);
    rs_request request = profile->request;
    request.paths = (rs_strings){.at = path, .count = 1};
    bool is_open = rs_profile_open(baseline, &request, &(rs_bench_request){0}, profile->fabric, NULL, NULL,
                                   &baseline->failure);
    baseline->request.progress = &profile->progress;
    baseline->given = profile->given;
    baseline->uses_saved = profile->uses_saved;
    baseline->is_baseline = true;
    if (is_open && read_cluster(baseline)) {
        baseline->state = RS_READY;
        RS_PUSH(profile->baselines, baseline);
        return true;
    }
    bool is_results = is_open && rs_is_benchmark_baseline(&profile->benchmark_request, *path,
                                                          &baseline->failure, &profile->log);
    if (!is_results) {
        profile->failure = baseline->failure;
        rs_log_adopt(&profile->log, &baseline->log);
    }
    rs_profile_close(baseline);
    free(baseline);
    return is_results || rs_wrap(&profile->failure, "--baseline");
}

static bool read_all(rs_profile *profile)
{
    bool has_results = profile->benchmark_request.paths.count;
    if (has_results && !rs_load_benchmarks_beside_profile(&profile->benchmark_request, &profile->benchmarks,
                                                          &profile->benchmark_log, &profile->failure))
        return false;
    if (!rs_served_experts_read(&profile->experts, &profile->failure))
        return false;
    if (!profile->request.paths.count)
        return true;
    if (!read_cluster(profile))
        return (!has_results && profile->failure.kind == RS_ERR_ABSENT &&
                read_paths_as_benchmarks(profile)) ||
               (profile->failure.kind == RS_ERR_ABSENT &&
                rs_served_experts_read_alone(&profile->experts, &profile->request.paths, &profile->log,
                                             &profile->failure));
    RS_EACH (const char *, path, profile->benchmark_request.baselines)
        if (!read_baseline(profile, path))
            return false;
    return true;
}

void rs_profile_read(rs_profile *profile)
{
    profile->state = read_all(profile) ? RS_READY : RS_FAILED;
}

void rs_profile_close(rs_profile *profile)
{
    RS_EACH (rs_profile *const, baseline, profile->baselines) {
        rs_profile_close(*baseline);
        free(*baseline);
    }
    RS_FREE(profile->baselines);
    rs_scene_release(profile->scene);
    rs_cache_free(profile->operators);
    rs_cache_free(profile->events);
    rs_served_experts_close(&profile->experts);
    rs_cluster_free(&profile->cluster);
    rs_benchmarks_free(&profile->benchmarks);
    rs_log_free(&profile->log);
    rs_log_free(&profile->benchmark_log);
    rs_arena_free(&profile->arena);
    pthread_mutex_destroy(&profile->changing);
    pthread_mutex_destroy(&profile->swapping);
}

rs_scene *rs_profile_scene(rs_profile *profile)
{
    pthread_mutex_lock(&profile->swapping);
    rs_scene *scene = rs_scene_share(profile->scene);
    pthread_mutex_unlock(&profile->swapping);
    return scene;
}

static void put_in_force(rs_profile *profile, rs_scene *scene)
{
    pthread_mutex_lock(&profile->swapping);
    rs_scene *former = profile->scene;
    profile->scene = rs_scene_share(scene);
    pthread_mutex_unlock(&profile->swapping);
    rs_scene_release(former);
}

rs_scene *rs_profile_choose_strategy(rs_profile *profile, const char *sizes, const char *order, rs_error *err)
{
    rs_scene *scene = rs_scene_new(&profile->cluster, profile->fabric);
    if (!rs_apply_typed_strategy(&scene->cluster, sizes, order, &scene->log, err)) {
        rs_scene_release(scene);
        return NULL;
    }
    pthread_mutex_lock(&profile->changing);
    const char *file = rs_saved_strategy_store(&profile->paths, sizes, order, &scene->log.arena, err);
    if (file)
        rs_mark_strategy_saved(&scene->cluster, file, &scene->log);
    else
        rs_warn(&scene->log, NULL, "the strategy is not saved, and lasts until the server stops: %s",
                err->message);
    put_in_force(profile, scene);
    pthread_mutex_unlock(&profile->changing);
    return scene;
}

rs_scene *rs_profile_reset_strategy(rs_profile *profile, rs_error *err)
{
    rs_scene *scene = starting_scene(profile, false, err);
    if (!scene)
        return NULL;
    pthread_mutex_lock(&profile->changing);
    if (!rs_saved_strategy_forget(&profile->paths, err))
        rs_warn(&scene->log, NULL, "the saved strategy returns at the next start: %s", err->message);
    put_in_force(profile, scene);
    pthread_mutex_unlock(&profile->changing);
    return scene;
}
