#include "store/benchmark_formats.h"

#include "base/statistics.h"

#include <inttypes.h>

bool rs_check_results_version(int64_t version, rs_error *err)
{
    if (version > RS_RESULTS_VERSION)
        return rs_fail(err, RS_ERR_INPUT,
                       "these results have version %" PRId64
                       " and this ringside reads version %d. Use a newer "
                       "ringside",
                       version, RS_RESULTS_VERSION);
    return version >= 1 ||
           rs_fail(err, RS_ERR_INPUT, "it states no version. Use the file as the benchmark saved it");
}

rs_bench_row rs_saved_row(rs_bench_row stated, int64_t moved_bytes, rs_str check)
{
    rs_bench_row row = stated;
    row.time_ns = stated.time_ns > 0 ? stated.time_ns : NAN;
    if (!(stated.alg_gb_per_s >= 0.1)) {
        int64_t bytes = rs_known(moved_bytes) ? moved_bytes : stated.size_bytes;
        row.alg_gb_per_s = bytes > 0 ? (double)bytes / row.time_ns : NAN;
        row.bus_gb_per_s = NAN;
    }
    row.check = rs_str_like(check, "failed")    ? RS_ROW_WRONG
                : rs_str_like(check, "success") ? RS_ROW_CORRECT
                                                : RS_ROW_UNCHECKED;
    return row;
}
