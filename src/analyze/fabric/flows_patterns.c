#include "analyze/fabric/flows_patterns.h"

#include "base/sort.h"

rs_seating rs_seat_members(const rs_layout *layout, const rs_rank_list *members)
{
    typedef struct {
        int64_t island;
        int32_t card;
    } place;
    RS_VEC(place) places = {0};
    rs_seating seating = {0};
    bool known = true;
    for (int32_t i = 0; i < members->count; i++) {
        int32_t card = rs_rank_list_at(members, i);
        const rs_fabric_node *node = (uint32_t)card < layout->card_count ? &layout->nodes.at[card] : NULL;
        if (!node || (node->super_pod == RS_NO_RANK && node->host == RS_NO_RANK))
            known = false;
        else
            RS_PUSH(places,
                    (place){node->super_pod != RS_NO_RANK ? INT64_C(1) << 32 | node->super_pod : node->host,
                            card});
    }
    RS_SORT_BY_KEY(places);
    for (size_t first = 0, last; known && first < places.count; first = last) {
        last = RS_COUNT_UP_TO(places, places.at[first].island);
        int32_t size = (int32_t)(last - first);
        seating.per_island = !seating.islands++ || seating.per_island == size ? size : 0;
        for (size_t i = first; i < last; i++)
            RS_PUSH(seating.cards, places.at[i].card);
    }
    RS_FREE(places);
    return seating;
}

double rs_whole_bytes(const rs_comm_op *op, rs_format format, int32_t member_count)
{
    if (!rs_known(op->size_bytes))
        return NAN;
    return (double)op->size_bytes *
           (rs_comm_size_is_share(op->kind, format == RS_FORMAT_KINETO) ? member_count : 1);
}

/* The members that exchange with a seat: those at its place on each island, or all where islands differ. */
typedef struct {
    const int32_t *first;
    int32_t count, stride, own;
    double size_bytes;
    rs_sends *sends;
} level;

static void send_to(const level *l, int32_t peer, double size_bytes, double length)
{
    double from = l->sends->count ? RS_LAST(*l->sends)->until : 0;
    RS_PUSH(*l->sends, (rs_send){l->first[(size_t)(peer % l->count) * (size_t)l->stride], size_bytes, from,
                                 from + length});
}

/* Members beyond a power of two are folded into their neighbours first, and get the result back last. A round
 * in which a member rests is a send to itself. */
static void halve_and_double(const level *l, bool halves, bool doubles)
{
    int32_t rounds = 31 - __builtin_clz((unsigned)l->count), extra = l->count - (1 << rounds);
    bool is_paired = l->own < 2 * extra, is_folded = is_paired && l->own % 2;
    int32_t place = is_paired ? l->own / 2 : l->own - extra;
    double total = (halves + doubles) * (1 - ldexp(1, -rounds) + (extra > 0));
    if (extra && halves)
        send_to(l, l->own - is_folded, l->size_bytes, 1 / total);
    for (int32_t i = halves ? 0 : rounds; i < (doubles ? 2 * rounds : rounds); i++) {
        int32_t round = i < rounds ? i : 2 * rounds - 1 - i, other = place ^ 1 << round;
        double share = ldexp(1, -round - 1);
        send_to(l,
                is_folded       ? l->own
                : other < extra ? 2 * other
                                : other + extra,
                share * l->size_bytes, share / total);
    }
    if (extra && doubles)
        send_to(l, l->own + (is_paired && !is_folded), l->size_bytes, 1 / total);
}

/* In a large group, evenly spaced rounds stand for the rest. */
static void exchange_pairwise(const level *l)
{
    int32_t others = l->count - 1, rounds = (int32_t)rs_min(others, RS_MOST_SENDS);
    for (int64_t round = 0; round < rounds; round++)
        send_to(l, l->own + 1 + (int32_t)((2 * round + 1) * others / (2 * rounds)),
                l->size_bytes / l->count * others / rounds, 1.0 / rounds);
}

static void scatter(const level *l)
{
    for (int32_t i = 1; i < l->count; i++)
        send_to(l, l->own + i, l->size_bytes / l->count, 1.0 / (l->count - 1));
}

static bool has_levels(const rs_pattern *pattern)
{
    return pattern->seating->per_island > 1 && pattern->kind != RS_COMM_ALL_TO_ALL &&
           pattern->kind != RS_COMM_GATHER && pattern->kind != RS_COMM_SCATTER;
}

bool rs_sends_of(const rs_pattern *pattern, int32_t seat, rs_sends *sends)
{
    const rs_ranks *cards = &pattern->seating->cards;
    int32_t stride = has_levels(pattern) ? pattern->seating->per_island : 1, root = pattern->root / stride;
    level l = {cards->at + seat % stride,
               (int32_t)cards->count / stride,
               stride,
               seat / stride,
               pattern->whole_bytes / stride,
               sends};
    rs_comm_kind kind = pattern->kind;
    rs_schedule schedule = pattern->schedule;
    sends->count = 0;
    switch (kind) {
    case RS_COMM_GATHER:
        send_to(&l, root, l.size_bytes / l.count, 1);
        return true;
    case RS_COMM_SCATTER:
        if (l.own == root)
            scatter(&l);
        return true;
    /* A chain that starts, or ends, at the root. */
    case RS_COMM_BROADCAST:
    case RS_COMM_REDUCE:
        if ((l.own + (kind == RS_COMM_BROADCAST)) % l.count != root)
            send_to(&l, l.own + 1, l.size_bytes, 1);
        return false;
    case RS_COMM_ALL_TO_ALL:
        exchange_pairwise(&l);
        for (size_t i = 0; schedule == RS_MESH_SCHEDULE && i < sends->count; i++) {
            sends->at[i].from = 0;
            sends->at[i].until = 1;
        }
        return schedule == RS_MESH_SCHEDULE || schedule == RS_PAIRWISE_SCHEDULE;
    default:
        break;
    }
    if (schedule == RS_HALVING_SCHEDULE)
        halve_and_double(&l, kind != RS_COMM_ALL_GATHER, kind != RS_COMM_REDUCE_SCATTER);
    else
        send_to(&l, l.own + 1, (kind == RS_COMM_ALL_REDUCE ? 2 : 1) * l.size_bytes * (l.count - 1) / l.count,
                1);
    return schedule == RS_HALVING_SCHEDULE || schedule == RS_RING_SCHEDULE || l.count == 2;
}

/* Each link of an island's mesh carries one member's share, and is taken to be as fast as a port. */
void rs_inner_levels(const rs_pattern *pattern, double *before, double *after)
{
    *before = *after = 0;
    if (!has_levels(pattern) || rs_comm_has_root(pattern->kind))
        return;
    double inner = 1 / (2 - 1.0 / pattern->seating->islands);
    *before = pattern->kind == RS_COMM_ALL_REDUCE       ? inner / 2
              : pattern->kind == RS_COMM_REDUCE_SCATTER ? inner
                                                        : 0;
    *after = inner - *before;
}
