/* Sends and receives. Those that name their peer meet in order. A batch names none, and inner stages run more
 * of them than outer ones, so the rest are paired by time with the calls of their neighbours. */
#include "analyze/matching/lanes.h"

#include "base/sort.h"

static void pair_up(rs_matching *matching, uint32_t group, uint32_t a, uint32_t b)
{
    uint32_t instance = rs_add_instance(matching, group, 2, true);
    rs_take_seat(matching, a, instance);
    rs_take_seat(matching, b, instance);
}

static void pair_runs(rs_matching *matching, uint32_t group, rs_run a, rs_run b)
{
    rs_indexes partners = {0};
    while (a.count && b.count) {
        uint32_t step = rs_run_call(matching, a, 0)->step;
        rs_run own = rs_run_take_step(matching, &a, step), other = rs_run_take_step(matching, &b, step);
        rs_line_up(matching, own, other, &partners);
        for (size_t i = 0; i < partners.count; i++)
            if (partners.at[i] != RS_NONE)
                pair_up(matching, group, own.at[partners.at[i]], other.at[i]);
    }
    RS_FREE(partners);
}

static int32_t peer_of(const rs_matching *matching, const rs_call *call)
{
    const rs_group *group = rs_group_at(matching, call->group);
    int32_t named = rs_call_op(matching, call)->peer, own = matching->cluster->ranks.at[call->rank].id;
    if (call->kind != RS_COMM_SEND && call->kind != RS_COMM_RECEIVE)
        return RS_NO_RANK;
    if (named != RS_NO_RANK || !group || group->members.count != 2 || group->least_size != 2)
        return named;
    return rs_rank_list_at(&group->members, rs_rank_list_at(&group->members, 0) == own);
}

static void pair_named_peers(rs_matching *matching, rs_bundle bundle)
{
    typedef struct {
        int64_t channel; /* sender, receiver, and 1 for the receiving end */
        uint32_t call;
    } channel_end;
    RS_VEC(channel_end) ends = {0};
    rs_lane_peers *recorded = rs_alloc(bundle.count, sizeof *recorded);
    bool has_recorded = bundle.at->group != RS_NONE && rs_find_recorded_peers(matching, bundle, recorded);
    for (const rs_lane *lane = bundle.at; lane < bundle.at + bundle.count; lane++) {
        for (size_t i = 0; i < lane->calls.count; i++) {
            const rs_call *call = rs_run_call(matching, lane->calls, i);
            int64_t peer = peer_of(matching, call), own = matching->cluster->ranks.at[lane->rank].id;
            if (peer == RS_NO_RANK && has_recorded && call->kind == RS_COMM_SEND)
                peer = recorded[lane - bundle.at].receiver;
            else if (peer == RS_NO_RANK && has_recorded && call->kind == RS_COMM_RECEIVE)
                peer = recorded[lane - bundle.at].sender;
            if (peer != RS_NO_RANK && peer != own)
                RS_PUSH(ends, (channel_end){call->kind == RS_COMM_SEND ? own << 32 | peer << 1
                                                                       : peer << 32 | own << 1 | 1,
                                            lane->calls.at[i]});
        }
    }
    free(recorded);
    RS_SORT_BY_KEY(ends);
    uint32_t *calls = rs_alloc(ends.count, sizeof *calls);
    for (size_t i = 0; i < ends.count; i++)
        calls[i] = ends.at[i].call;
    for (size_t first = 0, last; first < ends.count; first = last) {
        int64_t sending = ends.at[first].channel & ~INT64_C(1);
        size_t receives = RS_COUNT_UP_TO(ends, sending);
        last = RS_COUNT_UP_TO(ends, sending + 1);
        pair_runs(matching, bundle.at->group, (rs_run){calls + first, receives - first},
                  (rs_run){calls + receives, last - receives});
    }
    RS_FREE(ends);
    free(calls);
}

/* The members of a group in their order, each with its calls that are still unpaired. */
typedef struct {
    rs_matching *matching;
    uint32_t group;
    RS_VEC(rs_indexes) members;
    bool may_have_gaps;
} line;

static rs_run run_of(const rs_indexes *calls)
{
    return (rs_run){calls->at, calls->count};
}

/* A line of more than two closes into a ring, for interleaved stages and ring attention. */
static size_t link_count(const line *l)
{
    return l->members.count > 2 ? l->members.count : l->members.count == 2;
}

static const rs_indexes *member_at(const line *l, size_t position)
{
    return &l->members.at[position % l->members.count];
}

static bool pair_as_ring(line *l)
{
    size_t length = l->members.at->count, apart = 0;
    for (size_t p = 0; p < link_count(l); p++) {
        rs_run a = run_of(member_at(l, p)), b = run_of(member_at(l, p + 1));
        for (size_t i = 0; i < length && b.count == length; i++) {
            const rs_call *x = rs_run_call(l->matching, a, i), *y = rs_run_call(l->matching, b, i);
            apart += !rs_kinds_agree(x->kind, y->kind) || !rs_calls_overlap(l->matching, x, y);
        }
        if (b.count != length || apart)
            return false;
    }
    for (size_t p = 0; p < link_count(l); p++)
        for (size_t i = 0; i < length; i++)
            pair_up(l->matching, l->group, member_at(l, p)->at[i], member_at(l, p + 1)->at[i]);
    return true;
}

typedef struct {
    int64_t distance_ns;
    uint32_t call, partner;
} proposal;
typedef RS_VEC(proposal) proposals;

/* A call ends with its partner, or else while the partner still serves its other neighbour. Beside a
 * rank that was not captured, only the first is proof enough. */
static void propose(const line *l, rs_run own, rs_run other, bool beside_gap, proposals *found)
{
    enum { MOST_CANDIDATES = 4 };
    for (size_t i = 0, next = 0; i < own.count; i++) {
        const rs_call *call = rs_run_call(l->matching, own, i);
        while (next < other.count && rs_run_call(l->matching, other, next)->end_ns < call->start_ns &&
               !rs_calls_overlap(l->matching, call, rs_run_call(l->matching, other, next)))
            next++;
        for (size_t j = next, seen = 0; j < other.count && seen < MOST_CANDIDATES; j++) {
            const rs_call *partner = rs_run_call(l->matching, other, j);
            double later_ns = partner->end_ns - call->end_ns,
                   slack_ns = rs_slack_ns(l->matching, call, partner);
            if (partner->start_ns > call->end_ns + slack_ns)
                break;
            if (later_ns < 0 || !rs_kinds_agree(call->kind, partner->kind))
                continue;
            seen++;
            if (!beside_gap || later_ns <= slack_ns)
                RS_PUSH(*found, (proposal){rs_whole(later_ns), own.at[i], other.at[j]});
        }
    }
}

/* The closest ends first; a batch takes a second partner only when that one is left without any. */
static size_t pair_by_time(line *l, bool only_counts)
{
    proposals found = {0};
    size_t count = l->members.count;
    for (size_t p = 0; p < link_count(l); p++) {
        for (size_t side = 0; side < 2; side++) {
            bool beside_gap = l->may_have_gaps || !member_at(l, side ? p + 2 : p + count - 1)->count;
            propose(l, run_of(member_at(l, p + side)), run_of(member_at(l, p + 1 - side)),
                    beside_gap || only_counts, &found);
        }
    }
    RS_SORT_BY_KEY(found);
    for (size_t most_seats = 0; most_seats < 2 && !only_counts; most_seats++) {
        RS_EACH (const proposal, each, found) {
            const rs_call *call = &l->matching->calls.at[each->call],
                          *partner = &l->matching->calls.at[each->partner];
            bool together = (double)each->distance_ns <= rs_slack_ns(l->matching, call, partner);
            size_t room = most_seats && partner->kind != RS_COMM_RECEIVE && partner->kind != RS_COMM_SEND;
            if ((most_seats || together) && !rs_seat_count(call) && rs_seat_count(partner) <= room)
                pair_up(l->matching, l->group, each->call, each->partner);
        }
    }
    size_t close = found.count;
    RS_FREE(found);
    return close;
}

/* `runs` has each rank's calls. A group that they did not name must prove itself by the ends that meet. */
static void pair_along(rs_matching *matching, uint32_t index, const rs_run *runs, bool must_prove)
{
    const rs_group *group = rs_group_at(matching, index);
    line l = {matching, index,
              .may_have_gaps =
                  group->source == RS_MEMBERS_OBSERVED && !group->complete && matching->lacks_ranks};
    size_t total = 0;
    for (int32_t i = 0; i < group->members.count; i++) {
        uint32_t rank = rs_rank_index(matching->cluster, rs_rank_list_at(&group->members, i));
        rs_indexes calls = {0};
        for (size_t c = 0; rank != RS_NONE && c < runs[rank].count; c++) {
            const rs_call *call = rs_run_call(matching, runs[rank], c);
            int32_t peer = rs_call_op(matching, call)->peer;
            if (!rs_seat_count(call) && (peer == RS_NO_RANK || rs_cluster_rank(matching->cluster, peer)))
                RS_PUSH(calls, runs[rank].at[c]);
        }
        total += calls.count;
        RS_PUSH(l.members, calls);
    }
    if (total && link_count(&l) && (!must_prove || pair_by_time(&l, true) * 3 >= total) && !pair_as_ring(&l))
        pair_by_time(&l, false);
    RS_EACH (rs_indexes, calls, l.members)
        RS_FREE(*calls);
    RS_FREE(l.members);
}

static void pair_unnamed_peers(rs_matching *matching, rs_bundle bundle, rs_run *runs)
{
    const rs_cluster *cluster = matching->cluster;
    for (size_t i = 0; i < bundle.count; i++)
        runs[bundle.at[i].rank] = bundle.at[i].calls;
    if (bundle.at->group != RS_NONE)
        pair_along(matching, bundle.at->group, runs, false);
    for (int labelled = 1; labelled >= 0 && bundle.at->group == RS_NONE; labelled--)
        for (uint32_t g = 0; g < cluster->groups.count; g++)
            if (labelled ? rs_group_is(&cluster->groups.at[g], "pp") : !cluster->groups.at[g].kind)
                pair_along(matching, g, runs, !labelled);
    for (size_t i = 0; i < bundle.count; i++)
        runs[bundle.at[i].rank] = (rs_run){0};
}

void rs_match_pairs(rs_matching *matching, const rs_lanes *lanes)
{
    rs_run *runs = rs_alloc(matching->cluster->ranks.count, sizeof *runs);
    RS_EACH (const rs_bundle, bundle, lanes->bundles) {
        if (bundle->at->point_to_point) {
            pair_named_peers(matching, *bundle);
            pair_unnamed_peers(matching, *bundle, runs);
        }
    }
    free(runs);
}
