#include "cli/benchmark_options.h"

#include "cli/simulate_options.h"

bool rs_add_benchmark(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->benchmarks.paths, value);
    return true;
}

bool rs_add_baseline(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->benchmarks.baselines, value);
    return true;
}

bool rs_set_collective(rs_options *options, const char *value, rs_error *err)
{
    options->benchmarks.collective = rs_bench_collective_named(rs_str_of(value));
    return options->benchmarks.collective || rs_fail(err, RS_ERR_USAGE, "\"%s\" is not one of %s", value,
                                                     rs_bench_collective_choices(&options->arena));
}

bool rs_set_rank_count(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, RS_MOST_RANKS, &options->benchmarks.rank_count, err);
}
