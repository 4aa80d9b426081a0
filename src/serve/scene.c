#include "serve/scene.h"

#include "view/strategy_choice.h"

#include <inttypes.h>

enum { SUMMARY_BUDGET = 64 << 20 };

rs_scene *rs_scene_new(const rs_cluster *profile, const rs_fabric_inputs *fabric)
{
    rs_scene *scene = rs_alloc(1, sizeof *scene);
    scene->cluster = rs_cluster_borrow(profile);
    scene->fabric = fabric;
    scene->summaries = rs_cache_new(SUMMARY_BUDGET);
    atomic_init(&scene->users, 1);
    pthread_mutex_init(&scene->judging, NULL);
    pthread_mutex_init(&scene->pairing, NULL);
    pthread_mutex_init(&scene->sweeping, NULL);
    return scene;
}

rs_scene *rs_scene_share(rs_scene *scene)
{
    atomic_fetch_add(&scene->users, 1);
    return scene;
}

void rs_scene_release(rs_scene *scene)
{
    if (!scene || atomic_fetch_sub(&scene->users, 1) > 1)
        return;
    if (scene->verdict) {
        rs_verdict_free(&scene->verdict->verdict);
        rs_log_free(&scene->verdict->log);
        free(scene->verdict);
    }
    if (scene->incast)
        rs_incast_free(scene->incast);
    free(scene->incast);
    if (scene->matching)
        rs_matching_free(scene->matching);
    free(scene->matching);
    pthread_mutex_destroy(&scene->sweeping);
    pthread_mutex_destroy(&scene->pairing);
    pthread_mutex_destroy(&scene->judging);
    rs_cache_free(scene->summaries);
    rs_log_free(&scene->log);
    rs_cluster_give_back(&scene->cluster);
    free(scene);
}

const rs_kept_verdict *rs_scene_verdict(rs_scene *scene)
{
    pthread_mutex_lock(&scene->judging);
    if (!scene->verdict) {
        rs_kept_verdict *kept = scene->verdict = rs_alloc(1, sizeof *kept);
        rs_question question = {.cluster = &scene->cluster,
                                .fabric = scene->fabric,
                                .arena = &kept->log.arena,
                                .log = &kept->log};
        rs_error only_of_changes;
        rs_view_verdict(&question, &rs_default_thresholds, &(rs_changes){0}, &kept->verdict,
                        &only_of_changes);
    }
    pthread_mutex_unlock(&scene->judging);
    return scene->verdict;
}

const rs_matching *rs_scene_matching(rs_scene *scene)
{
    pthread_mutex_lock(&scene->pairing);
    if (!scene->matching) {
        scene->matching = rs_alloc(1, sizeof *scene->matching);
        rs_match(&scene->cluster, scene->matching);
    }
    pthread_mutex_unlock(&scene->pairing);
    return scene->matching;
}

const rs_incast *rs_scene_incast(rs_scene *scene)
{
    pthread_mutex_lock(&scene->sweeping);
    if (!scene->incast) {
        scene->incast = rs_alloc(1, sizeof *scene->incast);
        rs_view_incast(&(rs_question){.cluster = &scene->cluster, .fabric = scene->fabric},
                       rs_scene_matching(scene), scene->incast);
    }
    pthread_mutex_unlock(&scene->sweeping);
    return scene->incast;
}

static bool make_summary(void *value, const void *context, size_t *bytes, rs_error *err)
{
    (void)err;
    rs_kept_summary *kept = value;
    rs_question question = *(const rs_question *)context;
    question.arena = &kept->log.arena;
    question.log = &kept->log;
    rs_view_breakdowns(&question, &kept->summary);
    *bytes = kept->summary.rows.capacity * sizeof(rs_breakdown) +
             kept->summary.ranks.capacity * sizeof(rs_rank_summary);
    return true;
}

static void destroy_summary(void *value)
{
    rs_kept_summary *kept = value;
    rs_summary_free(&kept->summary);
    rs_log_free(&kept->log);
}

rs_kept_summary *rs_scene_summary(rs_scene *scene, const rs_selection *selection)
{
    static const rs_cached_type summaries = {sizeof(rs_kept_summary), make_summary, destroy_summary};
    rs_question question = {.cluster = &scene->cluster,
                            .selection = {.one_step = selection->one_step, .step = selection->step}};
    char key[RS_DECIMAL_TEXT_SIZE] = "all";
    if (selection->one_step)
        snprintf(key, sizeof key, "%" PRId64, selection->step);
    rs_error never;
    return rs_cache_get(scene->summaries, &summaries, key, &question, &never);
}
