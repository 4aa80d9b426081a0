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

/* The node of a rank, or with one node the rank. */
static int party_of(const rs_survey *survey, int rank)
{
    return survey->run->world.node_count > 1 ? rs_member_of(survey, rank)->node : rank;
}

/* The one whose best pair is slowest. */
static int worst_party(const rs_survey *survey, link_sort sort)
{
    int worst = 0, count = survey->run->world.size;
    double *best = rs_alloc((size_t)count, sizeof *best);
    RS_EACH (const rs_pair, pair, survey->pairs) {
        const int ends[] = {party_of(survey, pair->src), party_of(survey, pair->dst)};
        for (size_t i = 0; sort_of(survey, pair) == sort && i < RS_COUNT(ends); i++)
            best[ends[i]] = fmax(best[ends[i]], pair->first_gb_per_s);
    }
    for (int party = 0; party < count; party++)
        if (best[party] > 0 && (best[worst] == 0 || best[party] < best[worst]))
            worst = party;
    free(best);
    return worst;
}

/* Among three or four, one bad party slows half of the pairs or more, so the median also goes without the
 * worst. */
static double typical_of(const rs_survey *survey, link_sort sort)
{
    int worst = worst_party(survey, sort);
    rs_samples all = {0}, others = {0};
    RS_EACH (const rs_pair, pair, survey->pairs) {
        if (sort_of(survey, pair) != sort)
            continue;
        rs_sample(&all, pair->first_gb_per_s);
        if (party_of(survey, pair->src) != worst && party_of(survey, pair->dst) != worst)
            rs_sample(&others, pair->first_gb_per_s);
    }
    double typical = high_median(others.count ? &others : &all);
    RS_FREE(all);
    RS_FREE(others);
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
    double typical[SORT_COUNT];
    for (link_sort sort = 0; sort < SORT_COUNT; sort++)
        typical[sort] = typical_of(survey, sort);
    RS_EACH (rs_pair, pair, survey->pairs)
        pair->reference_gb_per_s = typical[sort_of(survey, pair)];
    compare_like_places(survey);
}

double rs_survey_limit(const rs_survey *survey, const rs_pair *pair)
{
    const rs_settings *s = &survey->run->settings;
    return fmax(pair->reference_gb_per_s * s->slow_below, s->floor_gb_per_s > 0 ? s->floor_gb_per_s : NAN);
}
