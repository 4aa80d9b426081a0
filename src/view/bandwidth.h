/* bandwidth.h: what benchmark results show. Its questions have no cluster. */
#pragma once
#include "analyze/bandwidth/comparison.h"
#include "view/document.h"

typedef struct {
    const rs_benchmarks *benchmarks;
    RS_VEC(rs_curve) curves; /* one for each run, in order */
    RS_VEC(rs_curve_comparison) comparisons;
} rs_bandwidth;

/* Warns in the question's log of runs that are compared but not alike. */
rs_bandwidth rs_view_bandwidth(const rs_question *question, const rs_benchmarks *benchmarks);
void rs_bandwidth_free(rs_bandwidth *bandwidth);
/* Only in full does it have every row and the scans' matrices, which can run to millions. */
void rs_bandwidth_json(const rs_question *question, const rs_bandwidth *bandwidth, bool in_full, FILE *file);
/* The page's answer. `reading` is the log of loading the benchmarks. */
void rs_benchmark_page_json(const rs_benchmarks *benchmarks, const rs_log *reading, rs_language language,
                            FILE *file);

/* What runs are called in text and referred to by in JSON, from 1. */
static inline size_t rs_run_number(const rs_bandwidth *bandwidth, const rs_curve *curve)
{
    return (size_t)(curve - bandwidth->curves.at) + 1;
}
