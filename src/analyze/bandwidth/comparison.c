#include "analyze/bandwidth/comparison.h"

#include "base/statistics.h"

/* Programs round a size to their ranks in different ways. */
static const double SAME_SIZE_WITHIN = 0.01;

const char *const rs_run_trait_names[RS_TRAIT_COUNT] = {"collective", "rank_count", "datatype", "op",
                                                        "placement",  "node_count", "root",     "backend",
                                                        "hardware",   "time_of",    "modes"};

static const char *name_of(const rs_bench_run *run, rs_run_trait trait)
{
    const char *const names[RS_TRAIT_COUNT] = {
        [RS_TRAIT_COLLECTIVE] = run->collective,
        [RS_TRAIT_DATATYPE] = run->datatype,
        [RS_TRAIT_OP] = run->op,
        [RS_TRAIT_PLACEMENT] = run->placement == RS_IN_PLACE ? "in place" : "out of place",
        [RS_TRAIT_BACKEND] = run->backend,
        [RS_TRAIT_HARDWARE] = run->hardware,
        [RS_TRAIT_TIME_OF] = run->time_of,
        [RS_TRAIT_MODES] = run->modes};
    return names[trait];
}

/* Negative when it is unknown or no number. */
static int32_t number_of(const rs_bench_run *run, rs_run_trait trait)
{
    if (trait == RS_TRAIT_ROOT)
        return run->root;
    int32_t count = trait == RS_TRAIT_RANK_COUNT   ? run->rank_count
                    : trait == RS_TRAIT_NODE_COUNT ? run->node_count
                                                   : 0;
    return count ? count : -1;
}

const char *rs_run_trait_text(const rs_bench_run *run, rs_run_trait trait, rs_arena *arena)
{
    int32_t number = number_of(run, trait);
    return number >= 0 ? rs_arena_format(arena, "%d", number) : name_of(run, trait);
}

bool rs_runs_differ_in(const rs_bench_run *a, const rs_bench_run *b, rs_run_trait trait)
{
    const char *name = name_of(a, trait), *other_name = name_of(b, trait);
    int32_t number = number_of(a, trait), other_number = number_of(b, trait);
    return (name && other_name && strcmp(name, other_name) != 0) ||
           (number >= 0 && other_number >= 0 && number != other_number);
}

/* Between baselines that are equally alike, a file of the same name wins. */
static unsigned unlikeness(const rs_bench_run *run, const rs_bench_run *baseline)
{
    unsigned score = 0;
    for (rs_run_trait trait = 0; trait < RS_TRAIT_COUNT; trait++)
        score = score << 1 | rs_runs_differ_in(run, baseline, trait);
    rs_str name = rs_path_name(rs_str_of(run->path));
    return score << 1 | !rs_str_is(name, rs_path_name(rs_str_of(baseline->path)).at);
}

/* How many curves before it on its side are like it in everything. */
static size_t twins_before(const rs_curve *curves, const rs_curve *curve)
{
    size_t twins = 0;
    for (const rs_curve *other = curves; other < curve; other++)
        twins += other->run->is_baseline == curve->run->is_baseline && !unlikeness(curve->run, other->run);
    return twins;
}

const rs_curve *rs_choose_baseline(const rs_curve *curves, size_t count, const rs_curve *curve)
{
    const rs_curve *best = NULL;
    unsigned least = UINT32_MAX;
    size_t twins_to_pass = twins_before(curves, curve);
    for (const rs_curve *other = curves; other < curves + count; other++) {
        if (!other->run->is_baseline || !other->points.count)
            continue;
        unsigned score = unlikeness(curve->run, other->run);
        /* Of runs that one log repeats, the second goes with the second. */
        bool is_next_twin = best && score == least && other->run->path == best->run->path && twins_to_pass;
        twins_to_pass -= is_next_twin;
        if (score < least || is_next_twin) {
            best = other;
            least = score;
        }
    }
    if (!best || !rs_runs_differ_in(curve->run, best->run, RS_TRAIT_COLLECTIVE))
        return best;
    for (const rs_curve *other = curves; other < curves + count; other++)
        if (rs_runs_differ_in(other->run, (other->run->is_baseline ? best : curve)->run, RS_TRAIT_COLLECTIVE))
            return NULL;
    return best;
}

static double distance(const rs_curve_point *a, const rs_curve_point *b)
{
    return fabs((double)a->size_bytes / (double)b->size_bytes - 1);
}

static void pair_sizes(rs_curve_comparison *comparison)
{
    const rs_curve *baseline = comparison->baseline;
    const rs_curve_point *nearest = baseline->points.at;
    RS_EACH (const rs_curve_point, point, comparison->curve->points) {
        while (nearest < RS_LAST(baseline->points) &&
               distance(nearest + 1, point) <= distance(nearest, point))
            nearest++;
        double ratio = point->alg_gb_per_s / nearest->alg_gb_per_s;
        if (distance(nearest, point) <= SAME_SIZE_WITHIN && ratio > 0 && isfinite(ratio))
            RS_PUSH(comparison->sizes, (rs_size_change){point, nearest, ratio - 1});
    }
}

rs_curve_comparison rs_compare_curves(const rs_curve *curve, const rs_curve *baseline)
{
    rs_curve_comparison comparison = {.curve = curve, .baseline = baseline, .latency_change = NAN};
    pair_sizes(&comparison);
    double log_sum = 0, peak = NAN, baseline_peak = NAN;
    RS_EACH (const rs_size_change, size, comparison.sizes) {
        log_sum += log1p(size->change);
        peak = fmax(peak, size->point->alg_gb_per_s);
        baseline_peak = fmax(baseline_peak, size->baseline->alg_gb_per_s);
        comparison.slower_count += size->change < -RS_NOTABLE_CHANGE;
        comparison.faster_count += size->change > RS_NOTABLE_CHANGE;
        if (!comparison.worst || size->change < comparison.worst->change)
            comparison.worst = size;
        if (size->point == curve->latency || size->baseline == baseline->latency)
            comparison.latency_change = size->point->time_ns / size->baseline->time_ns - 1;
    }
    comparison.mean_change = comparison.sizes.count ? expm1(log_sum / (double)comparison.sizes.count) : NAN;
    comparison.peak_change = peak / baseline_peak - 1;
    return comparison;
}
