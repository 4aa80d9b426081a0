/* From bad pairs to the fewest causes: a node that is bad with every partner, else a card, else a link. */
#include "base/log.h"
#include "base/sort.h"
#include "base/statistics.h"
#include "collective/scan/survey.h"

/* Each explains its pairs away before the next is tried. */
typedef enum { EVERY_LINK, NODE_INSIDE, NODE, NODE_LINK, CARD_INSIDE, CARD, LINK, LEVEL_COUNT } level;

/* A pair as evidence on one suspect, which is `key`. */
typedef struct {
    int64_t key;
    uint32_t pair;
    int64_t partner;
    int direction; /* 0 out of the suspect and 1 into it; on a link, 0 is from the lower end */
} clue;
typedef RS_VEC(clue) clues;

typedef struct {
    rs_survey *survey;
    bool seeks_wrong_data;
    level level;
    bool *explained; /* for each pair */
} inquest;

typedef struct {
    const clue *clues;
    size_t count;
    double bad_share;
    bool is_bad[2]; /* in each direction */
} suspect;

static bool is_bad(const inquest *q, const rs_pair *pair)
{
    return q->seeks_wrong_data ? pair->has_wrong_data : rs_is_slow(q->survey, pair);
}

static int64_t joint_key(int a, int b)
{
    return rs_min(a, b) << 32 | rs_max(a, b);
}

static void add_ends(clues *found, uint32_t pair, int from, int to)
{
    RS_PUSH(*found, (clue){from, pair, to, 0});
    RS_PUSH(*found, (clue){to, pair, from, 1});
}

static void add_clues(const inquest *q, uint32_t index, clues *found)
{
    const rs_pair *pair = &q->survey->pairs.at[index];
    int src = pair->src, dst = pair->dst;
    int from = rs_member_of(q->survey, src)->node, to = rs_member_of(q->survey, dst)->node;
    /* The two directions of one link count as one partner. */
    int64_t link = joint_key(src, dst);
    bool is_inner = from == to;
    if (q->level == EVERY_LINK && !q->seeks_wrong_data &&
        pair->reference_gb_per_s < q->survey->run->settings.floor_gb_per_s)
        RS_PUSH(*found, (clue){is_inner, index, link, 0});
    else if (q->level == NODE_INSIDE && is_inner)
        RS_PUSH(*found, (clue){from, index, link, 0});
    else if (q->level == NODE && !is_inner)
        add_ends(found, index, from, to);
    else if (q->level == NODE_LINK && !is_inner)
        RS_PUSH(*found, (clue){joint_key(from, to), index, link, from > to});
    else if (q->level == (is_inner ? CARD_INSIDE : CARD))
        add_ends(found, index, src, dst);
    else if (q->level == LINK)
        RS_PUSH(*found, (clue){link, index, link, src > dst});
}

/* A direction is bad when nearly all of it is, with more than one partner. */
static void weigh(const inquest *q, suspect *s)
{
    /* Two bad cards can spoil most of a small node's pairs. */
    const double enough = q->level >= CARD_INSIDE ? 0.75 : 0.9;
    s->bad_share = 0;
    for (int direction = 0; direction < 2; direction++) {
        size_t total = 0, bad = 0;
        int64_t partner = 0;
        bool has_partners = q->level == LINK;
        for (const clue *c = s->clues; c < s->clues + s->count; c++) {
            if (c->direction != direction || q->explained[c->pair])
                continue;
            total++;
            if (!is_bad(q, &q->survey->pairs.at[c->pair]))
                continue;
            has_partners |= bad++ && c->partner != partner;
            partner = c->partner;
        }
        double share = bad ? (double)bad / (double)total : 0;
        s->is_bad[direction] = has_partners && share >= enough;
        s->bad_share += s->is_bad[direction] ? share : 0;
    }
}

static const char *rank_text(rs_survey *survey, int rank)
{
    int device = survey->run->devices[rank];
    return rs_arena_format(&survey->arena, "rank %d (%s%s)", rank, rs_member_of(survey, rank)->host,
                           device < 0 ? "" : rs_arena_format(&survey->arena, ", device %d", device));
}

static const char *node_text(rs_survey *survey, int node)
{
    return rs_member_of(survey, survey->schedule->node_ranks[survey->schedule->node_starts[node]])->host;
}

static const char *place_text(const inquest *q, const suspect *s)
{
    rs_survey *survey = q->survey;
    rs_arena *arena = &survey->arena;
    int64_t key = s->clues->key;
    bool both = s->is_bad[0] && s->is_bad[1];
    const char *(*name)(rs_survey *, int) = q->level <= NODE_LINK ? node_text : rank_text;
    if (q->level == EVERY_LINK)
        return key ? "the links within nodes as a whole" : "the links between nodes as a whole";
    if (q->level == NODE_INSIDE)
        return rs_arena_format(arena, "%s, between its own cards", name(survey, (int)key));
    if (q->level == LINK || q->level == NODE_LINK) {
        const char *ends[] = {name(survey, (int)(key >> 32)), name(survey, (int)(key & INT32_MAX))};
        return rs_arena_format(arena, both ? "between %s and %s" : "from %s to %s", ends[!s->is_bad[0]],
                               ends[s->is_bad[0]]);
    }
    return rs_arena_format(arena, "%s, %s %s", name(survey, (int)key),
                           both           ? "to and from"
                           : s->is_bad[0] ? "sending to"
                                          : "receiving from",
                           q->level == CARD_INSIDE ? "the other cards of its node" : "other nodes");
}

static const char *advice_of(const inquest *q, const rs_pair *pair)
{
    if (q->level == EVERY_LINK)
        return "No one part stands out: check the floor against the message size, and the settings that all "
               "share.";
    if (q->level == NODE_INSIDE)
        return "Check the node's board, and what else runs on it.";
    if (q->level == NODE)
        return "Check its network ports, cables and switch, or leave it out of the job.";
    if (q->level == CARD)
        return "Check that card's network port, its cable and its port on the switch.";
    if (q->level == CARD_INSIDE)
        return "Check that card, and how it sits on the board.";
    return rs_is_inner(q->survey, pair) ? "Check the connection between the two cards."
                                        : "Check the route between the two, and the switches on it.";
}

static void describe(const inquest *q, const suspect *s, size_t bad_count, rs_scan_finding *finding)
{
    static const char *const titles[] = {[RS_WRONG_DATA] = "Wrong data",
                                         [RS_SLOW_NODE] = "Slow node",
                                         [RS_SLOW_CARD] = "Slow card",
                                         [RS_SLOW_LINK] = "Slow link"};
    rs_survey *survey = q->survey;
    const rs_settings *settings = &survey->run->settings;
    const char *figures;
    if (q->seeks_wrong_data)
        figures = rs_arena_format(&survey->arena, "messages arrived changed in %zu direction%s", bad_count,
                                  rs_plural(bad_count));
    else if (finding->gb_per_s < finding->reference_gb_per_s * settings->slow_below)
        figures = rs_arena_format(&survey->arena, "%.4g GB/s, %.0f%% of the %.4g GB/s that like links reach",
                                  finding->gb_per_s, 100 * finding->gb_per_s / finding->reference_gb_per_s,
                                  finding->reference_gb_per_s);
    else
        figures = rs_arena_format(&survey->arena, "%.4g GB/s, below the floor of %g GB/s", finding->gb_per_s,
                                  settings->floor_gb_per_s);
    finding->message =
        rs_arena_format(&survey->arena, "%s: %s: %s. %s", titles[finding->kind], place_text(q, s), figures,
                        advice_of(q, &survey->pairs.at[s->clues->pair]));
}

static void accuse(const inquest *q, const suspect *s)
{
    static const rs_scan_fault kinds[LEVEL_COUNT] = {
        [EVERY_LINK] = RS_SLOW_LINK, [NODE_INSIDE] = RS_SLOW_NODE, [NODE] = RS_SLOW_NODE,
        [NODE_LINK] = RS_SLOW_LINK,  [CARD_INSIDE] = RS_SLOW_CARD, [CARD] = RS_SLOW_CARD,
        [LINK] = RS_SLOW_LINK};
    rs_survey *survey = q->survey;
    int rank_count = survey->run->world.size;
    bool *is_culprit = rs_alloc((size_t)rank_count, sizeof *is_culprit);
    bool blames_one_end = q->level == NODE || q->level == CARD || q->level == CARD_INSIDE;
    rs_samples reached = {0}, references = {0};
    size_t bad_count = 0;
    for (const clue *c = s->clues; c < s->clues + s->count; c++) {
        const rs_pair *pair = &survey->pairs.at[c->pair];
        if (!s->is_bad[c->direction] || q->explained[c->pair] || !is_bad(q, pair))
            continue;
        q->explained[c->pair] = true;
        bad_count++;
        is_culprit[pair->src] |= !blames_one_end || c->direction == 0;
        is_culprit[pair->dst] |= !blames_one_end || c->direction == 1;
        rs_sample(&reached, pair->gb_per_s);
        rs_sample(&references, pair->reference_gb_per_s);
    }
    rs_scan_finding finding = {.kind = q->seeks_wrong_data ? RS_WRONG_DATA : kinds[q->level],
                               .gb_per_s = rs_median(&reached),
                               .reference_gb_per_s = rs_median(&references)};
    for (int rank = 0; rank < rank_count; rank++)
        if (is_culprit[rank])
            RS_PUSH(finding.ranks, rank);
    describe(q, s, bad_count, &finding);
    RS_PUSH(survey->findings, finding);
    RS_FREE(reached);
    RS_FREE(references);
    free(is_culprit);
}

static int by_falling_share(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const suspect *)b)->bad_share, ((const suspect *)a)->bad_share);
}

static void try_level(const inquest *q)
{
    clues found = {0};
    RS_VEC(suspect) suspects = {0};
    for (uint32_t index = 0; index < q->survey->pairs.count; index++)
        add_clues(q, index, &found);
    RS_SORT_BY_KEY(found);
    for (size_t first = 0, end; first < found.count; first = end) {
        end = RS_COUNT_UP_TO(found, found.at[first].key);
        suspect s = {.clues = found.at + first, .count = end - first};
        weigh(q, &s);
        if (s.bad_share > 0)
            RS_PUSH(suspects, s);
    }
    /* A sound node among bad ones looks bad until their pairs are explained. */
    RS_SORT(suspects, by_falling_share, NULL);
    RS_EACH (suspect, s, suspects) {
        weigh(q, s);
        if (s->bad_share > 0)
            accuse(q, s);
    }
    RS_FREE(suspects);
    RS_FREE(found);
}

static int worst_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_scan_finding *x = a, *y = b;
    if ((x->kind == RS_WRONG_DATA) != (y->kind == RS_WRONG_DATA))
        return x->kind == RS_WRONG_DATA ? -1 : 1;
    return RS_ORDER(x->gb_per_s / x->reference_gb_per_s, y->gb_per_s / y->reference_gb_per_s);
}

static void note_limits(rs_survey *survey)
{
    const rs_settings *settings = &survey->run->settings;
    const rs_schedule *schedule = survey->schedule;
    int nodes = survey->run->world.node_count;
    size_t recovered = 0, inner = 0;
    bool differs = false, has_faster = false;
    RS_EACH (const rs_pair, pair, survey->pairs) {
        recovered += pair->first_gb_per_s < rs_survey_limit(survey, pair) && !rs_is_slow(survey, pair);
        inner += rs_is_inner(survey, pair);
        has_faster |= pair->first_gb_per_s * settings->slow_below > pair->reference_gb_per_s;
        differs |= pair->gb_per_s < pair->reference_gb_per_s * settings->slow_below;
    }
    if (recovered)
        RS_PUSH(survey->notes,
                rs_arena_format(&survey->arena, "%zu direction%s slow at first, but not when measured again.",
                                recovered, recovered == 1 ? " was" : "s were"));
    if (has_faster)
        RS_PUSH(survey->notes, "Some links are far faster than most of their like. Unless that is by design, "
                               "most are slow: see the matrix, and give --min-bandwidth.");
    if (nodes == 1 && inner > 2 && differs)
        RS_PUSH(survey->notes,
                "Links within a node can differ by design; a scan of several nodes allows for that.");
    if (schedule->node_rounds && schedule->node_rounds < nodes - 1 + nodes % 2)
        RS_PUSH(survey->notes, "With --rounds, some pairs of nodes were not measured.");
    if (settings->floor_gb_per_s > 0)
        return;
    if (inner == 2)
        RS_PUSH(survey->notes, "There is only one link within nodes, so nothing shows how fast it should be; "
                               "give --min-bandwidth.");
    if (nodes == 2)
        RS_PUSH(survey->notes, "With two nodes, nothing shows how fast the way between them should be; add a "
                               "third, or give --min-bandwidth.");
}

void rs_survey_blame(rs_survey *survey)
{
    for (int seeks_wrong_data = 0; seeks_wrong_data < 2; seeks_wrong_data++) {
        inquest q = {survey, seeks_wrong_data, EVERY_LINK, rs_alloc(survey->pairs.count, sizeof(bool))};
        /* With one partner node, a slow way to it makes every card look slow. With more, it is the other way
         * round. */
        const level order[] = {
            EVERY_LINK,  NODE_INSIDE, NODE,      survey->schedule->node_rounds == 1 ? NODE_LINK : CARD,
            CARD_INSIDE, CARD,        NODE_LINK, LINK};
        for (size_t i = 0; i < RS_COUNT(order); i++) {
            q.level = order[i];
            try_level(&q);
        }
        free(q.explained);
    }
    RS_SORT(survey->findings, worst_first, NULL);
    note_limits(survey);
}
