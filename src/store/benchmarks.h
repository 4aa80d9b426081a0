/* benchmarks.h: from paths to benchmark results, be they our own files or other programs' logs. */
#pragma once
#include "base/log.h"
#include "model/benchmark.h"
#include "read/request.h"

typedef struct {
    rs_strings paths, baselines;
    /* For logs that do not tell; NULL and 0 to infer them. */
    const char *collective;
    int32_t rank_count;
    bool stays_within_paths; /* links that lead out of them are not followed */
} rs_bench_request;

/* A file that cannot be read is a warning, and so is a run that did not pass. Fails when the paths, or the
 * baselines, give nothing; as RS_ERR_ABSENT when no file there is a result. Free the benchmarks either way.
 */
bool rs_load_benchmarks(const rs_bench_request *request, rs_benchmarks *benchmarks, rs_log *log,
                        rs_error *err);
