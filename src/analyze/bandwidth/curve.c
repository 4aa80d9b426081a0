#include "analyze/bandwidth/curve.h"

#include "analyze/bandwidth/dips.h"
#include "base/sort.h"
#include "base/statistics.h"

enum { LARGEST_SMALL_MESSAGE = 64 << 10, FEWEST_SOAK_ROWS = 5 };

static rs_curve_point point_of(const rs_bench_row *rows, size_t count)
{
    rs_curve_point point = {.size_bytes = rows->size_bytes, .row_count = count};
    rs_samples times = {0}, algs = {0}, buses = {0};
    for (const rs_bench_row *row = rows; row < rows + count; row++) {
        rs_sample(&times, row->time_ns);
        rs_sample(&algs, row->alg_gb_per_s);
        rs_sample(&buses, row->bus_gb_per_s);
        point.wrong_count += row->check == RS_ROW_WRONG;
    }
    point.time_ns = rs_median(&times);
    point.alg_gb_per_s = rs_median(&algs);
    point.bus_gb_per_s = rs_median(&buses);
    RS_FREE(times);
    RS_FREE(algs);
    RS_FREE(buses);
    return point;
}

static void gather_points(rs_curve *curve)
{
    RS_VEC(rs_bench_row) rows = {0};
    RS_EACH (const rs_bench_row, row, curve->run->rows) {
        curve->checked_rows += row->check != RS_ROW_UNCHECKED;
        curve->wrong_rows += row->check == RS_ROW_WRONG;
        /* Without data, a library may skip the collective altogether. */
        if (row->size_bytes)
            RS_PUSH(rows, *row);
    }
    RS_SORT_BY_KEY(rows);
    for (size_t first = 0, end; first < rows.count; first = end) {
        end = RS_COUNT_UP_TO(rows, rows.at[first].size_bytes);
        RS_PUSH(curve->points, point_of(&rows.at[first], end - first));
    }
    RS_FREE(rows);
}

static void find_landmarks(rs_curve *curve)
{
    RS_EACH (const rs_curve_point, point, curve->points) {
        if (!curve->latency && point->size_bytes <= LARGEST_SMALL_MESSAGE && !isnan(point->time_ns))
            curve->latency = point;
        if (point->alg_gb_per_s > (curve->peak ? curve->peak->alg_gb_per_s : 0))
            curve->peak = point;
    }
    if (!curve->peak)
        return;
    const rs_curve_point *point = curve->points.at;
    while (!(point->alg_gb_per_s >= curve->peak->alg_gb_per_s / 2))
        point++;
    /* Where the first size reaches it, a smaller one might have too. */
    curve->half_peak = point == curve->points.at ? NULL : point;
}

rs_curve rs_curve_of(const rs_bench_run *run)
{
    rs_curve curve = {.run = run};
    gather_points(&curve);
    find_landmarks(&curve);
    curve.is_soak = curve.points.count == 1 && curve.points.at->row_count == run->rows.count &&
                    run->rows.count >= FEWEST_SOAK_ROWS;
    rs_find_dips(&curve);
    return curve;
}

void rs_curve_free(rs_curve *curve)
{
    RS_FREE(curve->points);
    RS_FREE(curve->dips);
}
