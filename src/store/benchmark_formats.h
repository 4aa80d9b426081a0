/* benchmark_formats.h: the files that our benchmark programs save; docs/results.md defines them. */
#pragma once
#include "read/benchmark/source.h"

enum { RS_RESULTS_VERSION = 1 };

/* Each takes over `stream`. What was whole before a failure stays in the source's benchmarks. */
bool rs_read_results_json(const rs_bench_source *source, rs_stream *stream, rs_error *err);
bool rs_read_results_csv(const rs_bench_source *source, rs_stream *stream, rs_error *err);

/* Fails, with the remedy, for a version that this ringside does not read. */
bool rs_check_results_version(int64_t version, rs_error *err);
/* A saved row. Bandwidth that was saved with few digits, or not at all, is worked out again. */
rs_bench_row rs_saved_row(rs_bench_row stated, int64_t moved_bytes, rs_str check);
