/* source.h: a file of benchmark results while it is read, and what all its readers do with a run. */
#pragma once
#include "base/log.h"
#include "base/stream.h"
#include "model/benchmark.h"

typedef struct {
    const char *path; /* in the arena of `into` */
    bool named_by_user, is_baseline;
    /* What the user says of logs that do not tell; NULL and 0 for nothing. */
    const char *collective;
    int32_t rank_count;
    rs_benchmarks *into;
    rs_log *log;
} rs_bench_source;

/* A run of this file, about which nothing is known yet. */
rs_bench_run rs_bench_run_begin(const rs_bench_source *source, const char *format, int64_t line);
/* Takes the run over. Derives the bus bandwidth that it lacks, and lets wrong data outrank a better ending.
 */
void rs_bench_run_add(const rs_bench_source *source, rs_bench_run *run);
