/* scene.h: the profile under one strategy, with the answers that are worth keeping.
 * Another strategy is another scene, so a question keeps the one that it began with, and needs no lock. */
#pragma once
#include "serve/cache.h"
#include "view/incast.h"
#include "view/summary.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    rs_verdict verdict;
    rs_log log; /* its arena holds the verdict's strings too */
} rs_kept_verdict;

typedef struct {
    rs_summary summary;
    rs_log log;
} rs_kept_summary;

typedef struct {
    rs_cluster cluster; /* this and the log change only until the scene is shared */
    rs_log log;         /* of applying the strategy */
    const rs_fabric_inputs *fabric;
    atomic_size_t users;
    rs_cache *summaries;
    pthread_mutex_t judging;
    rs_kept_verdict *verdict;
    pthread_mutex_t pairing;
    rs_matching *matching;
    pthread_mutex_t sweeping;
    rs_incast *incast;
} rs_scene;

/* It has no strategy yet, and one user. `profile` and `fabric` must outlive it. */
rs_scene *rs_scene_new(const rs_cluster *profile, const rs_fabric_inputs *fabric);
rs_scene *rs_scene_share(rs_scene *scene);
/* `scene` may be NULL. */
void rs_scene_release(rs_scene *scene);
/* Of all steps. The first call diagnoses, and the others wait for it. */
const rs_kept_verdict *rs_scene_verdict(rs_scene *scene);
/* Likewise made once. */
const rs_matching *rs_scene_matching(rs_scene *scene);
const rs_incast *rs_scene_incast(rs_scene *scene);
/* Of all ranks in the selected steps. Pass it to rs_cache_release before releasing the scene. */
rs_kept_summary *rs_scene_summary(rs_scene *scene, const rs_selection *selection);
