/* What each pair should reach: the median of the pairs that are built like it. */
#include "base/sort.h"
#include "base/statistics.h"
#include "collective/scan/survey.h"

typedef enum { INNER, ON_RAIL, ACROSS_RAILS, SORT_COUNT } link_sort;

static link_sort sort_of(const rs_survey *survey, const rs_pair *pair)
{
    if (rs_is_inner(survey, pair))
        return INNER;
    return rs_member_of(survey, pair->src)->slot == rs_member_of(survey, pair->dst)->slot ? ON_RAIL
                                                                                          : ACROSS_RAILS;
}

/* Of two, the faster is the sound one. It empties the samples. */
static double high_median(rs_samples *samples)
{
    RS_EACH (double, sample, *samples)
        *sample = -*sample;
    double median = -rs_low_median(samples);
    samples->count = 0;
    return median;
}

/* Of the pairs of a sort, less those of one rank, or -1. */
static rs_samples samples_of(const rs_survey *survey, link_sort sort, int without)
{
    rs_samples samples = {0};
    RS_EACH (const rs_pair, pair, survey->pairs)
        if (sort_of(survey, pair) == sort && pair->src != without && pair->dst != without)
            rs_sample(&samples, pair->first_gb_per_s);
    return samples;
}

/* The rank whose best link within its node is slowest. */
static int worst_card(const rs_survey *survey)
{
    int worst = 0, count = survey->run->world.size;
    double *best = rs_alloc((size_t)count, sizeof *best);
    RS_EACH (const rs_pair, pair, survey->pairs) {
        const int ends[] = {pair->src, pair->dst};
        for (size_t i = 0; rs_is_inner(survey, pair) && i < RS_COUNT(ends); i++)
            best[ends[i]] = fmax(best[ends[i]], pair->first_gb_per_s);
    }
    for (int rank = 0; rank < count; rank++)
        if (best[rank] > 0 && (best[worst] == 0 || best[rank] < best[worst]))
            worst = rank;
    free(best);
    return worst;
}

/* A few of these may be faster by design, so the median counts. One bad card of four is in half of the pairs.
 */
static double typical_within(const rs_survey *survey)
{
    rs_samples others = samples_of(survey, INNER, worst_card(survey)), all = samples_of(survey, INNER, -1);
    double typical = high_median(others.count ? &others : &all);
    RS_FREE(all);
    RS_FREE(others);
    return typical;
}

static int descending(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const double *)b, *(const double *)a);
}

/* A few bad nodes or one bad uplink can slow most pairs, so only those that keep up with the best tenth
 * count. */
static double typical_between(const rs_survey *survey, link_sort sort)
{
    rs_samples samples = samples_of(survey, sort, -1);
    RS_SORT(samples, descending, NULL);
    double least = samples.count ? samples.at[samples.count / 10] * survey->run->settings.slow_below : 0;
    while (samples.count && *RS_LAST(samples) < least)
        samples.count--;
    double typical = high_median(&samples);
    RS_FREE(samples);
    return typical;
}

typedef struct {
    int64_t key;
    rs_pair *pair;
} placed_pair;

/* Links within a node differ by design, so they are held to the same two places on the other nodes. */
static void compare_like_places(rs_survey *survey)
{
    RS_VEC(placed_pair) places = {0};
    rs_samples samples = {0};
    RS_EACH (rs_pair, pair, survey->pairs)
        if (rs_is_inner(survey, pair))
            RS_PUSH(places, (placed_pair){(int64_t)rs_member_of(survey, pair->src)->slot << 32 |
                                              rs_member_of(survey, pair->dst)->slot,
                                          pair});
    RS_SORT_BY_KEY(places);
    for (size_t first = 0, end; first < places.count; first = end) {
        end = RS_COUNT_UP_TO(places, places.at[first].key);
        for (size_t i = first; i < end; i++)
            rs_sample(&samples, places.at[i].pair->first_gb_per_s);
        double typical = high_median(&samples);
        for (size_t i = first; end - first > 1 && i < end; i++)
            places.at[i].pair->reference_gb_per_s = typical;
    }
    RS_FREE(places);
    RS_FREE(samples);
}

void rs_survey_set_references(rs_survey *survey)
{
    double typical[SORT_COUNT] = {typical_within(survey), typical_between(survey, ON_RAIL),
                                  typical_between(survey, ACROSS_RAILS)};
    rs_samples across = samples_of(survey, ACROSS_RAILS, -1);
    /* A lone link would be its own measure. */
    if (across.count == 2)
        typical[ACROSS_RAILS] = fmax(typical[ACROSS_RAILS], typical[ON_RAIL]);
    RS_FREE(across);
    RS_EACH (rs_pair, pair, survey->pairs)
        pair->reference_gb_per_s = typical[sort_of(survey, pair)];
    compare_like_places(survey);
}

double rs_survey_limit(const rs_survey *survey, const rs_pair *pair)
{
    const rs_settings *s = &survey->run->settings;
    return fmax(pair->reference_gb_per_s * s->slow_below, s->floor_gb_per_s > 0 ? s->floor_gb_per_s : NAN);
}
