/* The members of an operation end together, so the difference of their ends is that of their clocks. */
#include "analyze/matching/lanes.h"

#include "base/sort.h"

enum { ENOUGH_SAMPLES = 5, MOST_SAMPLES_PER_STEP = 24, SURE_NS = 70000 };
static const double same_moment_ns = 100e3;

typedef struct {
    double time_ns, difference_ns;
} sample;
typedef RS_VEC(sample) samples;

/* `to`'s clock less `from`'s. */
typedef struct {
    int64_t doubt;
    uint32_t from, to;
    double offset_ns, drift, since_ns, error_ns;
    bool weak, in_tree;
} edge;

typedef struct {
    rs_matching *matching;
    RS_VEC(edge) edges;
    uint32_t *leaders; /* of the sets of ranks that edges join */
    samples found;
    bool voted; /* for some of those */
    rs_samples values;
} aligner;

static bool tells_time(const rs_call *a, const rs_call *b)
{
    return rs_kinds_agree(a->kind, b->kind) && !rs_comm_has_root(a->kind);
}

/* Says whether the differences are steady, which they are not when one capture began at another operation. */
static bool sample_in_order(aligner *al, rs_run a, rs_run b)
{
    size_t first = al->found.count, stride = a.count / MOST_SAMPLES_PER_STEP + 1, jumps = 0;
    for (size_t i = 0; i < a.count; i += stride) {
        const rs_call *x = rs_run_call(al->matching, a, i), *y = rs_run_call(al->matching, b, i);
        if (!tells_time(x, y))
            continue;
        double difference_ns = y->end_ns - x->end_ns;
        jumps += al->found.count > first &&
                 fabs(difference_ns - RS_LAST(al->found)->difference_ns) > same_moment_ns;
        RS_PUSH(al->found, (sample){x->end_ns, difference_ns});
    }
    return al->found.count > first && jumps * 2 < al->found.count - first;
}

/* How many of the calls end together under this offset. Adds them to `found` unless that is NULL. */
static size_t coincide(const rs_matching *matching, rs_run a, rs_run b, double offset_ns, samples *found)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        const rs_call *x = rs_run_call(matching, a, i), *y = rs_run_call(matching, b, j);
        double miss_ns = y->end_ns - x->end_ns - offset_ns;
        bool meet = fabs(miss_ns) <= same_moment_ns && tells_time(x, y);
        if (meet && found)
            RS_PUSH(*found, (sample){x->end_ns, y->end_ns - x->end_ns});
        count += meet;
        i += meet || miss_ns > 0;
        j += meet || !(miss_ns > 0);
    }
    return count;
}

/* Tries the offsets that would make one call meet another near its place. The most meetings win, and of equal
 * ones the smallest offset. */
static bool sample_by_vote(aligner *al, rs_run a, rs_run b, size_t share)
{
    enum { REACH = 8, ANCHORS = 9, FEWEST_VOTES = 3, LONGEST = 256 };
    size_t shorter = a.count < b.count ? a.count : b.count, most = 0;
    double best_ns = 0;
    for (size_t anchor = 0; anchor < ANCHORS && shorter >= FEWEST_VOTES && most < shorter; anchor++) {
        /* Three in a row, since a stage talks to its two neighbours in turn. */
        size_t i = (a.count * (anchor / 3 * 2 + 1) / 6 + anchor % 3) % a.count;
        size_t skip = i > LONGEST / 2 ? i - LONGEST / 2 : 0;
        rs_run near = {a.at + skip, (size_t)rs_min((int64_t)(a.count - skip), LONGEST)};
        /* The captures may agree at their starts, at their ends, or in proportion. */
        const int64_t centres[] = {(int64_t)i, (int64_t)(i + b.count) - (int64_t)a.count,
                                   (int64_t)(i * b.count / a.count)};
        for (size_t c = 0; c < RS_COUNT(centres); c++) {
            for (int64_t j = rs_max(centres[c] - REACH, 0); j <= centres[c] + REACH && j < (int64_t)b.count;
                 j++) {
                size_t other_skip = (size_t)rs_max(j - LONGEST, 0);
                double offset_ns =
                    rs_run_call(al->matching, b, (size_t)j)->end_ns - rs_run_call(al->matching, a, i)->end_ns;
                size_t votes = coincide(al->matching, near, (rs_run){b.at + other_skip, b.count - other_skip},
                                        offset_ns, NULL);
                if (votes > most || (votes == most && fabs(offset_ns) < fabs(best_ns))) {
                    most = votes;
                    best_ns = offset_ns;
                }
            }
        }
    }
    return most >= FEWEST_VOTES && most * share >= (size_t)rs_min((int64_t)shorter, LONGEST) &&
           coincide(al->matching, a, b, best_ns, &al->found);
}

static void sample_step(aligner *al, rs_run a, rs_run b, size_t share, bool order_counts)
{
    size_t first = al->found.count;
    bool has_order = order_counts && a.count == b.count;
    if (has_order && sample_in_order(al, a, b))
        return;
    al->found.count = first;
    /* On a CPU, ends lie milliseconds apart, and order is all there is to go by. */
    if (sample_by_vote(al, a, b, share))
        al->voted = true;
    else if (has_order)
        sample_in_order(al, a, b);
}

static sample middle_of(aligner *al, size_t first, size_t count)
{
    al->values.count = 0;
    for (size_t i = first; i < first + count; i++)
        rs_sample(&al->values, al->found.at[i].difference_ns);
    return (sample){al->found.at[first + count / 2].time_ns, rs_median(&al->values)};
}

static edge fit_edge(aligner *al, uint32_t from, uint32_t to)
{
    const double drifts_from_ns = 10e9, fastest_drift = 1e-3;
    size_t count = al->found.count, third = count / 3;
    edge fit = {.from = from, .to = to, .since_ns = al->found.at[0].time_ns, .weak = count < ENOUGH_SAMPLES};
    if (third >= ENOUGH_SAMPLES && RS_LAST(al->found)->time_ns - fit.since_ns > drifts_from_ns) {
        sample early = middle_of(al, 0, third), late = middle_of(al, count - third, third);
        double drift = (late.difference_ns - early.difference_ns) / (late.time_ns - early.time_ns);
        fit.drift = fabs(drift) < fastest_drift ? drift : 0;
    }
    RS_EACH (sample, each, al->found)
        each->difference_ns -= fit.drift * (each->time_ns - fit.since_ns);
    fit.offset_ns = middle_of(al, 0, count).difference_ns;
    fit.error_ns = rs_deviation(&al->values, fit.offset_ns);

    /* One host has one clock, unless the operations clearly say otherwise. */
    int32_t host = al->matching->cluster->ranks.at[from].host;
    bool same_host = host != RS_NO_RANK && host == al->matching->cluster->ranks.at[to].host;
    if (fabs(fit.offset_ns) < 2 * fit.error_ns / (same_host ? 1 : sqrt((double)count)))
        fit.offset_ns = 0;
    /* A vote finds some agreement even where there is none. */
    fit.doubt = rs_whole(rs_lesser(fit.error_ns, 1e15) + (double)al->voted * same_moment_ns +
                         2 * same_moment_ns / (double)(count * count));
    return fit;
}

/* At least one in `share` of the shorter lane's calls must meet the other's. */
static void add_edge(aligner *al, const rs_lane *from, const rs_lane *to, size_t share, bool order_counts)
{
    al->found.count = 0;
    al->voted = false;
    for (rs_run a = from->calls, b = to->calls; a.count && b.count;) {
        uint32_t step = rs_run_call(al->matching, a, 0)->step;
        rs_run own = rs_run_take_step(al->matching, &a, step),
               other = rs_run_take_step(al->matching, &b, step);
        if (other.count)
            sample_step(al, own, other, share, order_counts);
    }
    if (al->found.count)
        RS_PUSH(al->edges, fit_edge(al, from->rank, to->rank));
}

static uint32_t leader_of(aligner *al, uint32_t rank)
{
    while (al->leaders[rank] != rank)
        rank = al->leaders[rank] = al->leaders[al->leaders[rank]];
    return rank;
}

/* Takes the surest of the edges that join ranks not yet joined, as long as their doubt is at most this. */
static void grow_tree(aligner *al, int64_t most_doubt)
{
    RS_SORT_BY_KEY(al->edges);
    for (size_t i = 0; i < al->edges.count && al->edges.at[i].doubt <= most_doubt; i++) {
        edge *each = &al->edges.at[i];
        uint32_t a = leader_of(al, each->from), b = leader_of(al, each->to);
        each->in_tree |= a != b;
        al->leaders[a > b ? a : b] = a > b ? b : a;
    }
}

typedef enum { BY_COLLECTIVES, BY_NEIGHBOURS, BY_UNGROUPED, SOURCE_COUNT } source;

static source source_of(const rs_lane *lane)
{
    return lane->point_to_point ? BY_NEIGHBOURS : lane->group == RS_NONE ? BY_UNGROUPED : BY_COLLECTIVES;
}

/* With no group to tell neighbours, they are the ranks in the same place of consecutive stages. */
static const rs_lane *neighbour_of(const aligner *al, rs_bundle bundle, size_t i)
{
    const rs_rank *ranks = al->matching->cluster->ranks.at;
    int32_t stage = ranks[bundle.at[i].rank].stage;
    if (bundle.at->group != RS_NONE || stage == RS_NO_RANK)
        return &bundle.at[i - 1];
    if (ranks[bundle.at[i - 1].rank].stage == stage)
        return NULL;
    size_t first = i - 1;
    while (first && ranks[bundle.at[first - 1].rank].stage == ranks[bundle.at[i - 1].rank].stage)
        first--;
    return &bundle.at[first];
}

static void add_edges(aligner *al, rs_bundle bundle, source from)
{
    for (size_t i = 1; i < bundle.count; i++) {
        const rs_lane *lane = &bundle.at[i],
                      *other = from == BY_NEIGHBOURS ? neighbour_of(al, bundle, i) : bundle.at;
        if (other && leader_of(al, other->rank) != leader_of(al, lane->rank))
            add_edge(al, other, lane, from == BY_NEIGHBOURS ? 4 : 2,
                     from != BY_NEIGHBOURS || bundle.count == 2);
    }
}

static double offset_at(const rs_clock *clock, double root_ns)
{
    return clock->offset_ns + clock->drift * (root_ns + clock->offset_ns - clock->since_ns);
}

static void follow_edge(rs_clock *clocks, const edge *along, bool forwards)
{
    const rs_clock *known = &clocks[forwards ? along->from : along->to];
    double sign = forwards ? 1 : -1;
    double known_ns = along->since_ns + (forwards ? 0 : along->offset_ns);
    clocks[forwards ? along->to : along->from] =
        (rs_clock){offset_at(known, known_ns - known->offset_ns) + sign * along->offset_ns,
                   known->drift + sign * along->drift,
                   known_ns + sign * along->offset_ns,
                   rs_greater(known->error_ns, along->error_ns),
                   known->root,
                   known->weak || along->weak};
}

static void set_clocks(aligner *al)
{
    rs_clock *clocks = al->matching->clocks;
    size_t count = al->matching->cluster->ranks.count;
    rs_indexes *touching = rs_alloc(count, sizeof *touching), queue = {0};
    for (uint32_t e = 0; e < al->edges.count; e++) {
        if (al->edges.at[e].in_tree) {
            RS_PUSH(touching[al->edges.at[e].from], e);
            RS_PUSH(touching[al->edges.at[e].to], e);
        }
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        clocks[rank].root = leader_of(al, rank) == rank ? rank : RS_NONE;
        if (clocks[rank].root == rank)
            RS_PUSH(queue, rank);
    }
    for (size_t next = 0; next < queue.count; next++) {
        uint32_t rank = queue.at[next];
        RS_EACH (const uint32_t, e, touching[rank]) {
            const edge *along = &al->edges.at[*e];
            uint32_t other = along->from == rank ? along->to : along->from;
            if (clocks[other].root != RS_NONE)
                continue;
            follow_edge(clocks, along, along->from == rank);
            RS_PUSH(queue, other);
        }
        RS_FREE(touching[rank]);
    }
    free(touching);
    RS_FREE(queue);
}

static double worst_misfit(const aligner *al)
{
    const rs_clock *clocks = al->matching->clocks;
    double worst_ns = NAN;
    RS_EACH (const edge, spare, al->edges) {
        double root_ns = spare->since_ns - clocks[spare->from].offset_ns;
        double implied_ns = offset_at(&clocks[spare->to], root_ns) - offset_at(&clocks[spare->from], root_ns);
        if (!spare->in_tree && !spare->weak && spare->error_ns < same_moment_ns)
            worst_ns = rs_greater(worst_ns, fabs(implied_ns - spare->offset_ns));
    }
    return worst_ns;
}

void rs_align_clocks(rs_matching *matching, const rs_lanes *lanes)
{
    aligner al = {matching, .leaders = rs_alloc(matching->cluster->ranks.count, sizeof *al.leaders)};
    for (uint32_t rank = 0; rank < matching->cluster->ranks.count; rank++)
        al.leaders[rank] = rank;
    for (source from = 0; from < SOURCE_COUNT; from++) {
        RS_EACH (const rs_bundle, bundle, lanes->bundles)
            if (source_of(bundle->at) == from)
                add_edges(&al, *bundle, from);
        /* Where collectives end raggedly, sends and receives may tell the time better. */
        grow_tree(&al, from == BY_COLLECTIVES ? SURE_NS : INT64_MAX);
    }
    set_clocks(&al);
    matching->misfit_ns = worst_misfit(&al);
    RS_FREE(al.edges);
    RS_FREE(al.found);
    RS_FREE(al.values);
    free(al.leaders);
}
