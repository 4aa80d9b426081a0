#include "analyze/communication/achieved.h"

#include "analyze/bandwidth/curve.h"
#include "base/names.h"
#include "base/sort.h"

static const char *collective_of(rs_comm_kind kind)
{
    const char *name = kind == RS_COMM_ALL_TO_ALL ? "alltoall" : rs_comm_kind_name(kind);
    return name ? rs_bench_collective_named(rs_str_of(name)) : NULL;
}

/* A benchmark counts the whole vector. Where only packets are recorded, a rank moves the vector times the bus
 * factor, by ring, mesh or halving alike. */
static double benchmark_size(const rs_traffic *traffic, const rs_instance *instance, int32_t rank_count)
{
    const rs_matching *matching = traffic->matching;
    const rs_call *first = rs_member(matching, instance, 0);
    bool is_of_pytorch = matching->cluster->ranks.at[first->rank].format == RS_FORMAT_KINETO;
    bool is_share = rs_comm_size_is_share(first->kind, is_of_pytorch);
    if (instance->size_bytes > 0)
        return (double)instance->size_bytes * (is_share ? rank_count : 1);
    double moved_bytes = rs_comm_has_root(first->kind) ? NAN : 0;
    for (uint32_t i = 0; i < instance->count; i++)
        moved_bytes += rs_moved_bytes(traffic, rs_member(matching, instance, i));
    return moved_bytes / instance->count / rs_bench_bus_factor(collective_of(first->kind), rank_count);
}

/* Time is interpolated on logarithmic scales, since sweeps multiply their sizes. */
static double bandwidth_at(const rs_curve *curve, double size_bytes)
{
    const double same_size = 0.01;
    const rs_curve_point *below = NULL;
    RS_EACH (const rs_curve_point, point, curve->points) {
        double size = (double)point->size_bytes;
        if (point->wrong_count || !(point->alg_gb_per_s > 0))
            continue;
        if (fabs(size - size_bytes) <= same_size * size)
            return point->alg_gb_per_s;
        if (size > size_bytes)
            return !below ? NAN
                          : below->alg_gb_per_s * pow(point->alg_gb_per_s / below->alg_gb_per_s,
                                                      log(size_bytes / (double)below->size_bytes) /
                                                          log(size / (double)below->size_bytes));
        below = point;
    }
    return NAN;
}

static rs_benchmark_fit compare_with_run(const rs_curve *curve, rs_achieved *row)
{
    const rs_bench_run *run = curve->run;
    if (run->is_baseline || !run->collective || strcmp(run->collective, collective_of(row->kind)) != 0)
        return RS_NO_RUN_OF_KIND;
    if (run->rank_count != row->rank_count || (run->node_count && row->cross_host != RS_UNCERTAIN &&
                                               (run->node_count > 1) != (row->cross_host == RS_YES)))
        return RS_NO_RUN_OF_SHAPE;
    row->benchmark_gb_per_s = bandwidth_at(curve, row->size_bytes);
    row->run = run;
    return isnan(row->benchmark_gb_per_s) ? RS_SIZE_NOT_SWEPT : RS_BENCHMARKED;
}

/* The first run that fits is used. Without one, the nearest miss is the reason. */
static void add_benchmarks(rs_achievements *rows, const rs_benchmarks *benchmarks)
{
    RS_EACH (const rs_bench_run, run, benchmarks->runs) {
        rs_curve curve = rs_curve_of(run);
        RS_EACH (rs_achieved, row, *rows) {
            rs_benchmark_fit fit = row->fit == RS_BENCHMARKED ? row->fit : compare_with_run(&curve, row);
            row->fit = fit == RS_BENCHMARKED || fit > row->fit ? fit : row->fit;
        }
        rs_curve_free(&curve);
    }
}

typedef struct {
    rs_samples sizes, speeds;
} measurements;

static int longest_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_achieved *)b)->total_ns, ((const rs_achieved *)a)->total_ns);
}

static rs_achieved row_for(const rs_matching *matching, const rs_instance *instance)
{
    const rs_group *group = rs_group_at(matching, instance->group);
    return (rs_achieved){.role = group ? group->kind : NULL,
                         .kind = rs_member(matching, instance, 0)->kind,
                         .rank_count = (int32_t)instance->count + instance->absent,
                         .cross_host = group ? group->cross_host : RS_UNCERTAIN,
                         .fit = RS_NO_RUN_OF_KIND,
                         .benchmark_gb_per_s = NAN};
}

rs_achievements rs_compare_with_benchmarks(const rs_traffic *traffic, const rs_indexes *instances,
                                           const rs_benchmarks *benchmarks)
{
    const double rows_per_doubling = 2;
    const rs_matching *matching = traffic->matching;
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    rs_achievements rows = {0};
    RS_VEC(measurements) measured = {0};
    RS_EACH (const uint32_t, index, *instances) {
        const rs_instance *instance = &matching->instances.at[*index];
        rs_achieved row = row_for(matching, instance);
        if (row.rank_count < 2 || !collective_of(row.kind) ||
            isnan(rs_member(matching, instance, 0)->wait_ns))
            continue;
        double size_bytes = benchmark_size(traffic, instance, row.rank_count);
        if (!(size_bytes > 0) || !(instance->transfer_ns > 0))
            continue;
        int64_t key[] = {(int64_t)rs_group_id(rs_str_of(row.role ? row.role : "")), row.kind, row.rank_count,
                         row.cross_host, lround(rows_per_doubling * log2(size_bytes))};
        uint32_t number = rs_names_add(&keys, RS_KEY(key));
        if (number >= rows.count) {
            RS_PUSH(rows, row);
            RS_PUSH(measured, (measurements){0});
        }
        rows.at[number].count++;
        rows.at[number].total_ns += instance->transfer_ns;
        rs_sample(&measured.at[number].sizes, size_bytes);
        rs_sample(&measured.at[number].speeds, size_bytes / instance->transfer_ns);
    }
    for (size_t i = 0; i < measured.count; i++) {
        rows.at[i].size_bytes = rs_median(&measured.at[i].sizes);
        rows.at[i].gb_per_s = rs_median(&measured.at[i].speeds);
        RS_FREE(measured.at[i].sizes);
        RS_FREE(measured.at[i].speeds);
    }
    add_benchmarks(&rows, benchmarks);
    RS_SORT(rows, longest_first, NULL);
    RS_FREE(measured);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
    return rows;
}
