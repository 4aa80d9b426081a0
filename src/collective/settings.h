/* settings.h: what the command line and the environment ask of a benchmark program. */
#pragma once
#include "base/memory.h"
#include "collective/collective.h"

/* Numbered as HCCL's expansion modes are. */
typedef enum {
    RS_MODE_UNSET = -1,
    RS_MODE_DEFAULT,
    RS_MODE_HOST_TS,
    RS_MODE_AICPU_TS,
    RS_MODE_AIV,
    RS_MODE_AIV_ONLY,
    RS_MODE_CCU_MS,
    RS_MODE_CCU_SCHED,
    RS_MODE_AICPU,
    RS_MODE_COUNT
} rs_accelerator_mode;

extern const char *const rs_mode_names[RS_MODE_COUNT];

/* Whose time the table shows. */
typedef enum { RS_TIME_OF_ROOT, RS_TIME_MEAN, RS_TIME_MAX, RS_TIME_CHOICE_COUNT } rs_time_choice;

extern const char *const rs_time_choice_names[RS_TIME_CHOICE_COUNT];

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, and it is ordered by subject
typedef struct {
    const char *program;             /* "all_reduce_test" */
    const rs_collective *collective; /* NULL in link_scan */

    uint64_t min_bytes, max_bytes, step_bytes; /* -b, -e, -i */
    bool has_step;
    float step_factor; /* -f; 0 when it is off */
    const rs_datatype *type;
    rs_reduction op;
    bool has_op;
    int root, iters, warmup_iters, check;
    int devices_per_node; /* -p; 0 when it is not given */
    bool zero_copy, symmetric_memory, nslb, device_time_only;
    bool pads_alltoall; /* -z 1 does that in HCCL Test, even where it has no other effect */
    rs_accelerator_mode mode;

    const char *backend, *product; /* NULL when they are left to the hardware */
    bool ignores_matrix;           /* --no-support-check */
    const char *json_path, *csv_path;
    rs_time_choice time_choice;
    double floor_gb_per_s; /* 0 when there is none */
    double timeout_s;      /* 0 turns the watchdog off */
    double duration_s;     /* ends a soak run; 0 for never */
    bool uneven, timestamps, lists_ranks;

    /* link_scan's own. */
    double slow_below; /* a fraction of what like links reach */
    int repeats, most_rounds, pairs_at_once;
    bool all_pairs;

    /* From the environment. */
    RS_VEC(int) devices; /* HCCL_TEST_USE_DEVS, ascending */
    bool profiling;
    const char *profiling_path;
    uint64_t library_buffer_mb; /* HCCL_BUFFSIZE */
} rs_settings;
