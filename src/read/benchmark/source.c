#include "read/benchmark/source.h"

#include <math.h>

rs_bench_run rs_bench_run_begin(const rs_bench_source *source, const char *format, int64_t line)
{
    return (rs_bench_run){.path = source->path,
                          .format = format,
                          .line = line,
                          .is_baseline = source->is_baseline,
                          .root = RS_NO_RANK};
}

void rs_bench_run_add(const rs_bench_source *source, rs_bench_run *run)
{
    double factor = rs_bench_bus_factor(run->collective, run->rank_count);
    bool is_wrong = run->wrong_ranks.count > 0;
    RS_EACH (rs_bench_row, row, run->rows) {
        is_wrong |= row->check == RS_ROW_WRONG;
        if (isnan(row->bus_gb_per_s))
            row->bus_gb_per_s = row->alg_gb_per_s * factor;
    }
    if (is_wrong && run->ending != RS_ENDING_BACKEND_ERROR)
        run->ending = RS_ENDING_WRONG_DATA;
    rs_ranks_make_set(&run->wrong_ranks);
    RS_PUSH(source->into->runs, *run);
    *run = (rs_bench_run){0};
}
