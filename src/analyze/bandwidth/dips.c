#include "analyze/bandwidth/dips.h"

#include "base/sort.h"
#include "base/statistics.h"

/* A dip takes this many times as long as expected. Where latency rules, a moment's jitter does that much. */
static const double LEAST_SLOWDOWN = 1.25, LEAST_LATENCY_SLOWDOWN = 1.5, LATENCY_BOUND_SHARE = 0.1;
static const double LEAST_EXCESS_NS = 2000;
/* What is expected comes from the luckiest sizes, which takes up about half of this. */
static const double NOISE_WIDTHS = 6;
enum { FEWEST_NOISE_SAMPLES = 8 };

static void judge(rs_curve *curve, size_t place, double time_ns, double expected_ns, double least_slowdown)
{
    if (!(time_ns > expected_ns * least_slowdown && time_ns > expected_ns + LEAST_EXCESS_NS))
        return;
    rs_dip dip = {place, place, place, expected_ns, 1 - expected_ns / time_ns};
    rs_dip *before = curve->dips.count ? RS_LAST(curve->dips) : NULL;
    if (!before || before->last + 1 != place) {
        RS_PUSH(curve->dips, dip);
    } else if (dip.loss > before->loss) {
        dip.first = before->first;
        *before = dip;
    } else {
        before->last = place;
    }
}

/* The slowdown that noise explains, from samples of the logarithm's error. Frees them. */
static double slowdown_of_noise(rs_samples *errors)
{
    double deviation = errors->count >= FEWEST_NOISE_SAMPLES ? rs_deviation(errors, 0) : 0;
    RS_FREE(*errors);
    return exp(NOISE_WIDTHS * deviation);
}

/* From how far each point lies off the line between its neighbours, on log axes. */
static double sweep_noise(const rs_curve *curve)
{
    rs_samples errors = {0};
    for (size_t i = 1; i + 1 < curve->points.count; i++) {
        const rs_curve_point *point = &curve->points.at[i], *left = point - 1, *right = point + 1;
        double along = log((double)point->size_bytes / (double)left->size_bytes) /
                       log((double)right->size_bytes / (double)left->size_bytes),
               error = log(point->time_ns / left->time_ns) - along * log(right->time_ns / left->time_ns);
        rs_sample(&errors, error / sqrt(1 + along * along + (1 - along) * (1 - along)));
    }
    return slowdown_of_noise(&errors);
}

typedef struct {
    double least, second;
} least_two;

static least_two with(least_two two, double value)
{
    return value < two.least    ? (least_two){value, two.least}
           : value < two.second ? (least_two){two.least, value}
                                : two;
}

/* A size need take no longer than a larger one, nor longer for each byte than a smaller one. Two sizes must
 * bear witness, so that one lucky row does not make dips of its neighbours. */
static void find_in_sweep(rs_curve *curve)
{
    size_t count = curve->points.count;
    least_two *of_larger = rs_alloc(count, sizeof *of_larger), per_byte = {INFINITY, INFINITY};
    of_larger[count - 1] = per_byte;
    for (size_t i = count - 1; i > 0; i--)
        of_larger[i - 1] = with(of_larger[i], curve->points.at[i].time_ns);
    double noise = sweep_noise(curve);
    for (size_t i = 0; i < count; i++) {
        const rs_curve_point *point = &curve->points.at[i];
        double size = (double)point->size_bytes;
        least_two bounds = with(with(of_larger[i], per_byte.least * size), per_byte.second * size);
        bool is_latency_bound = size / bounds.second < LATENCY_BOUND_SHARE * curve->peak->alg_gb_per_s;
        judge(curve, i, point->time_ns, bounds.second,
              fmax(noise, is_latency_bound ? LEAST_LATENCY_SLOWDOWN : LEAST_SLOWDOWN));
        per_byte = with(per_byte, point->time_ns / size);
    }
    free(of_larger);
}

static int ascending(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const double *)a, *(const double *)b);
}

/* The lower quartile is expected, so that a run that turns slow early and stays so is not its own norm. */
static void find_in_soak(rs_curve *curve)
{
    const rs_bench_run *run = curve->run;
    rs_samples times = {0}, errors = {0};
    RS_EACH (const rs_bench_row, row, run->rows) {
        rs_sample(&times, row->time_ns);
        if (row > run->rows.at)
            rs_sample(&errors, log(row->time_ns / row[-1].time_ns) / M_SQRT2);
    }
    RS_SORT(times, ascending, NULL);
    double least_slowdown = fmax(slowdown_of_noise(&errors), LEAST_SLOWDOWN);
    for (size_t i = 0; times.count && i < run->rows.count; i++)
        judge(curve, i, run->rows.at[i].time_ns, times.at[times.count / 4], least_slowdown);
    RS_FREE(times);
}

void rs_find_dips(rs_curve *curve)
{
    if (curve->is_soak)
        find_in_soak(curve);
    else if (curve->peak)
        find_in_sweep(curve);
}
