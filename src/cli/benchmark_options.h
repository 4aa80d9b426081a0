/* benchmark_options.h: the options that name benchmark results, or say what their logs do not. */
#pragma once
#include "cli/command.h"

bool rs_add_benchmark(rs_options *options, const char *value, rs_error *err);
bool rs_add_baseline(rs_options *options, const char *value, rs_error *err);
bool rs_set_collective(rs_options *options, const char *value, rs_error *err);
bool rs_set_rank_count(rs_options *options, const char *value, rs_error *err);
