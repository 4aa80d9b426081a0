#include "analyze/diagnosis/outliers.h"

enum { ENOUGH_UNITS = 8, MANY_UNITS = 32, ENOUGH_STEPS = 3 };
static const double most_steps = 0.7;

/* The largest of n normal samples lies near sqrt(2 ln n) deviations out, so the limit must grow with n. */
static double limit_of(rs_samples *logs, double least_excess)
{
    double count = (double)logs->count, least_deviation = logs->count < MANY_UNITS ? 0.012 : 0.008;
    if (logs->count < ENOUGH_UNITS)
        return log1p(least_excess);
    return fmax(log1p(least_excess),
                fmax(3.5, sqrt(2 * log(count)) + 1.5) * fmax(rs_core_deviation(logs), least_deviation));
}

typedef struct {
    double lasting, single; /* for a unit's median over the steps, and for one step */
} limits;

static limits limits_of(const rs_comparison *c, double *medians)
{
    enum { MOST_SINGLES = 1 << 14 };
    rs_samples own = {0}, lasting = {0}, singles = {0};
    size_t stride = c->unit_count * c->step_count / MOST_SINGLES + 1, most_known = 0;
    for (size_t unit = 0; unit < c->unit_count; unit++) {
        own.count = 0;
        for (size_t step = 0; step < c->step_count; step++)
            rs_sample(&own, c->ratios[unit * c->step_count + step]);
        RS_EACH (const double, ratio, own)
            rs_sample(&singles, unit % stride || !(*ratio > 0) || isinf(*ratio) ? NAN : log(*ratio));
        most_known = own.count > most_known ? own.count : most_known;
        medians[unit] = log(rs_median(&own));
        rs_sample(&lasting, isfinite(medians[unit]) ? medians[unit] : NAN);
    }
    bool few = lasting.count < ENOUGH_UNITS || (c->has_few_peers && most_known < ENOUGH_STEPS);
    double least_excess = few ? c->least_excess_of_few : c->least_excess;
    limits found = {limit_of(&lasting, least_excess), limit_of(&singles, least_excess)};
    found.single = fmax(found.single, found.lasting);
    RS_FREE(own);
    RS_FREE(lasting);
    RS_FREE(singles);
    return found;
}

/* An episode is three slow steps in a row, or any step that is slow by twice the limit. */
static rs_pattern judge_unit(const double *ratios, size_t count, double median, limits limit, bool *slow,
                             bool *stands_out)
{
    double raised = exp(limit.lasting / 2), single = exp(limit.single), striking = exp(2 * limit.single);
    size_t known = 0, high = 0, streak = 0;
    bool has_episode = false;
    for (size_t step = 0; step < count; step++) {
        known += isnan(ratios[step]) ? 0 : 1;
        high += ratios[step] >= raised;
        stands_out[step] = ratios[step] >= single;
        streak = stands_out[step] ? streak + 1 : 0;
        has_episode |= streak >= ENOUGH_STEPS || ratios[step] >= striking;
    }
    bool persists = median >= limit.lasting && (double)high >= most_steps * (double)known;
    has_episode |= median >= limit.lasting && known >= ENOUGH_STEPS;
    double least_slow = high == known ? 0 : raised;
    for (size_t step = 0; step < count; step++)
        slow[step] = persists ? ratios[step] >= least_slow : has_episode && stands_out[step];
    if (persists)
        return RS_PERSISTENT;
    return has_episode ? RS_EPISODIC : RS_NORMAL;
}

bool rs_takes_turns(const double *ratios, size_t step_count, const size_t *worst_units, double least_ratio)
{
    enum { FEWEST_CHANGES = 2 };
    size_t known = 0, hits = 0, changes = 0, holder = 0;
    for (size_t step = 0; step < step_count; step++) {
        if (worst_units[step] == SIZE_MAX)
            continue;
        known++;
        double worst = ratios[worst_units[step] * step_count + step];
        if (!(worst >= least_ratio))
            continue;
        if (!hits++)
            holder = worst_units[step];
        /* Ranks that share one fault also take turns at being the worst of them, so the part changes hands
         * only when its holder falls clearly behind. */
        if (1.5 * (ratios[holder * step_count + step] - 1) >= worst - 1)
            continue;
        holder = worst_units[step];
        changes++;
    }
    return hits >= ENOUGH_STEPS && hits * 2 >= known && changes >= FEWEST_CHANGES && changes * 4 >= hits;
}

size_t *rs_worst_units(const double *ratios, size_t unit_count, size_t step_count, const rs_pattern *patterns)
{
    size_t *worst = rs_alloc(step_count, sizeof *worst);
    for (size_t step = 0; step < step_count; step++) {
        worst[step] = SIZE_MAX;
        for (size_t unit = 0; unit < unit_count; unit++)
            if ((!patterns || patterns[unit] != RS_PERSISTENT) &&
                ratios[unit * step_count + step] >
                    (worst[step] == SIZE_MAX ? 0 : ratios[worst[step] * step_count + step]))
                worst[step] = unit;
    }
    return worst;
}

/* Where all take turns, one may be unlucky in most steps. It counts only if it is nearly always the
 * worst. */
static void find_rotation(const rs_comparison *c, limits limit, rs_outliers *found)
{
    size_t steps = c->step_count, *worst = rs_worst_units(c->ratios, c->unit_count, steps, found->patterns);
    double least = fmin(fmax(limit.single, log1p(c->least_turn)), log1p(c->least_excess_of_few)),
           raised = exp(least / 2);
    found->rotates = rs_takes_turns(c->ratios, steps, worst, exp(least));
    for (size_t unit = 0; found->rotates && unit < c->unit_count; unit++) {
        size_t known = 0, ahead = 0;
        for (size_t step = 0, cell = unit * steps; step < steps; step++, cell++) {
            known += isnan(c->ratios[cell]) ? 0 : 1;
            ahead += worst[step] == SIZE_MAX || c->ratios[cell] > c->ratios[worst[step] * steps + step];
            found->stands_out[cell] = c->ratios[cell] >= raised;
        }
        if (found->patterns[unit] == RS_PERSISTENT && (double)ahead < 0.9 * (double)known)
            found->patterns[unit] = RS_EPISODIC;
    }
    free(worst);
}

rs_outliers rs_find_outliers(const rs_comparison *c)
{
    size_t cells = c->unit_count * c->step_count;
    rs_outliers found = {rs_alloc(c->unit_count, sizeof(rs_pattern)), rs_alloc(cells, sizeof(bool)),
                         rs_alloc(cells, sizeof(bool)), false};
    double *medians = rs_alloc(c->unit_count, sizeof *medians);
    limits limit = limits_of(c, medians);
    for (size_t unit = 0, first = 0; unit < c->unit_count; unit++, first += c->step_count)
        found.patterns[unit] = judge_unit(c->ratios + first, c->step_count, medians[unit], limit,
                                          found.slow + first, found.stands_out + first);
    find_rotation(c, limit, &found);
    free(medians);
    return found;
}

void rs_outliers_free(rs_outliers *outliers)
{
    free(outliers->patterns);
    free(outliers->slow);
    free(outliers->stands_out);
}
