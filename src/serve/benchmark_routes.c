#include "serve/benchmark_routes.h"

#include "view/bandwidth.h"
#include "view/link_scan_json.h"

bool rs_route_benchmark(rs_exchange *x, rs_error *err)
{
    if (!rs_language_parameter(x->parameters, &x->question.language, err))
        return false;
    rs_benchmark_page_json(&x->profile->benchmarks, &x->profile->benchmark_log, x->question.language,
                           x->body);
    return true;
}

bool rs_route_scan(rs_exchange *x, rs_error *err)
{
    const rs_benchmarks *benchmarks = &x->profile->benchmarks;
    int64_t index = 0;
    if (!benchmarks->scans.count)
        return rs_fail(err, RS_ERR_INPUT, "the benchmark results hold no link scan");
    if (!rs_number_parameter(x->parameters, "index", (int64_t)benchmarks->scans.count - 1, &index, err))
        return false;
    rs_scan_matrices_json(&benchmarks->scans.at[index], x->body);
    return true;
}
