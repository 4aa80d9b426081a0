/* comparison.h: one run against another, size by size. A change is a fraction of the baseline. */
#pragma once
#include "analyze/bandwidth/curve.h"

/* In the order in which they decide which baseline suits a run. */
typedef enum {
    RS_TRAIT_COLLECTIVE,
    RS_TRAIT_RANK_COUNT,
    RS_TRAIT_DATATYPE,
    RS_TRAIT_OP,
    RS_TRAIT_PLACEMENT,
    RS_TRAIT_NODE_COUNT,
    RS_TRAIT_ROOT,
    RS_TRAIT_BACKEND,
    RS_TRAIT_HARDWARE,
    RS_TRAIT_TIME_OF,
    RS_TRAIT_MODES,
    RS_TRAIT_COUNT
} rs_run_trait;

extern const char *const rs_run_trait_names[RS_TRAIT_COUNT];
/* A size counts as slower or faster beyond this change. */
#define RS_NOTABLE_CHANGE 0.05

typedef struct {
    const rs_curve_point *point, *baseline;
    double change; /* of algorithm bandwidth */
} rs_size_change;

typedef struct {
    const rs_curve *curve, *baseline;
    RS_VEC(rs_size_change) sizes; /* that both have */
    /* Over those sizes alone; NaN and NULL without any. */
    double mean_change, peak_change, latency_change;
    const rs_size_change *worst;
    size_t slower_count, faster_count;
} rs_curve_comparison;

/* NULL when the run does not tell. */
const char *rs_run_trait_text(const rs_bench_run *run, rs_run_trait trait, rs_arena *arena);
/* What only one of them tells is no difference. */
bool rs_runs_differ_in(const rs_bench_run *a, const rs_bench_run *b, rs_run_trait trait);
/* The baseline among `curves` that is most like `curve`, which is one of them. NULL when none measured
 * anything, or when several collectives are at hand and this one has no baseline. */
const rs_curve *rs_choose_baseline(const rs_curve *curves, size_t count, const rs_curve *curve);
rs_curve_comparison rs_compare_curves(const rs_curve *curve, const rs_curve *baseline);
