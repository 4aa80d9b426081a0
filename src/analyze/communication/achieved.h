/* achieved.h: the bandwidth that a job's collectives reached, beside a benchmark's at the same size. */
#pragma once
#include "analyze/communication/traffic.h"
#include "model/benchmark.h"

typedef enum {
    RS_BENCHMARKED,
    RS_NO_RUN_OF_KIND,
    RS_NO_RUN_OF_SHAPE, /* with as many ranks, and like the group on one host or on several */
    RS_SIZE_NOT_SWEPT
} rs_benchmark_fit;

/* Collectives of one kind and nearly one size, in groups of one role and shape. Sizes and bandwidths count as
 * the benchmark's algorithm bandwidth does. */
typedef struct {
    const char *role; /* may be NULL */
    rs_comm_kind kind;
    int32_t rank_count;
    rs_answer cross_host;
    int64_t count;
    double size_bytes, gb_per_s; /* medians */
    double total_ns;
    rs_benchmark_fit fit;
    const rs_bench_run *run; /* may be NULL */
    double benchmark_gb_per_s;
} rs_achieved;

typedef RS_VEC(rs_achieved) rs_achievements;

/* Of the instances whose size and transfer are known; those that took longest in all come first. */
rs_achievements rs_compare_with_benchmarks(const rs_traffic *traffic, const rs_indexes *instances,
                                           const rs_benchmarks *benchmarks);
