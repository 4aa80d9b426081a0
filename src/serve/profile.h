/* profile.h: the served profile and benchmark results: reading them, and the strategy in force. Any thread
 * may call these. */
#pragma once
#include "serve/experts.h"
#include "serve/scene.h"
#include "store/benchmarks.h"

typedef enum { RS_READING, RS_READY, RS_FAILED } rs_profile_state;

typedef struct rs_profile {
    rs_request request;
    rs_bench_request benchmark_request;
    const rs_fabric_inputs *fabric;
    rs_real_paths paths;
    rs_strategy given; /* by options */
    bool is_baseline;  /* so that strategy is used only if it suits */
    bool uses_saved;   /* at the start */
    rs_progress progress;
    _Atomic rs_profile_state state;
    rs_cache *operators, *events;
    rs_served_experts experts; /* only the first profile has dumps */
    rs_arena arena;

    /* These are fixed once the state is no longer RS_READING. */
    bool has_cluster;   /* benchmark results can be served alone */
    rs_cluster cluster; /* without a strategy */
    rs_benchmarks benchmarks;
    RS_VEC(struct rs_profile *) baselines; /* the other opened profiles, which only the first one has */
    rs_log log, benchmark_log;
    rs_error failure;

    pthread_mutex_t changing; /* makes the saved file and the scene change in the same order */
    pthread_mutex_t swapping; /* guards `scene` */
    rs_scene *scene;
} rs_profile;

/* `sizes` and `order` are the options as typed, or NULL. Fails when they are misspelled or a path does not
 * exist. Close the profile either way. */
bool rs_profile_open(rs_profile *profile, const rs_request *request, const rs_bench_request *benchmarks,
                     const rs_fabric_inputs *fabric, const char *sizes, const char *order, rs_error *err);
/* Takes the state from RS_READING to one of the others. */
void rs_profile_read(rs_profile *profile);
void rs_profile_close(rs_profile *profile);

/* The rest need `has_cluster`. The caller releases the scene that they give, which is NULL on failure.
 */
rs_scene *rs_profile_scene(rs_profile *profile);
/* Applies a strategy and saves it. Being unable to save it is only a warning of the scene. */
rs_scene *rs_profile_choose_strategy(rs_profile *profile, const char *sizes, const char *order,
                                     rs_error *err);
/* Forgets the saved strategy, and goes back to that of the options or the profile. */
rs_scene *rs_profile_reset_strategy(rs_profile *profile, rs_error *err);
