/* baseline.h: what the server and the saved report share in opening the paths of --baseline. Each is
 * benchmark results, a profile or both, as its content shows. */
#pragma once
#include "model/cluster.h"
#include "store/benchmarks.h"

/* As rs_load_benchmarks, with only those baselines that hold results. */
bool rs_load_benchmarks_beside_profile(const rs_bench_request *request, rs_benchmarks *benchmarks,
                                       rs_log *log, rs_error *err);
/* After `path` has failed as a profile with `failure`: whether it is results alone, which is no failure.
 * Warns when the request has no results to compare with them. */
bool rs_is_benchmark_baseline(const rs_bench_request *request, const char *path, const rs_error *failure,
                              rs_log *log);
/* After the options' strategy has failed on a baseline with `err`: warns, and applies the baseline's own. */
bool rs_keep_own_strategy(rs_cluster *baseline, rs_log *log, rs_error *err);
/* Copies the warnings of `from`. Those that name no file get `path`, to show which profile they are about. */
void rs_warn_of_baseline(rs_log *log, const char *path, const rs_log *from);
