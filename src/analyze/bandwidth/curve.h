/* curve.h: a run as a curve over the sizes, and the figures that sum it up. docs/bandwidth.md defines them.
 */
#pragma once
#include "model/benchmark.h"

/* The median of the rows of one size. */
typedef struct {
    int64_t size_bytes;
    double time_ns, alg_gb_per_s, bus_gb_per_s;
    size_t row_count, wrong_count;
} rs_curve_point;

/* Consecutive places at which a run is slower than it has shown it can be. */
typedef struct {
    size_t first, last, deepest; /* index the points or, in a soak run, the rows */
    double expected_ns, loss;    /* at the deepest; the loss is a share of the bandwidth */
} rs_dip;

typedef struct {
    const rs_bench_run *run;
    RS_VEC(rs_curve_point) points;                    /* by size, without size 0 */
    const rs_curve_point *latency, *peak, *half_peak; /* NULL where the sweep does not show it */
    size_t checked_rows, wrong_rows;
    bool is_soak; /* it repeats one size */
    RS_VEC(rs_dip) dips;
} rs_curve;

/* The run must outlive the curve. */
rs_curve rs_curve_of(const rs_bench_run *run);
void rs_curve_free(rs_curve *curve);
