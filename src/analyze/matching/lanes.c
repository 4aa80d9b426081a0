#include "analyze/matching/lanes.h"

#include "base/sort.h"

/* A kernel that may be anything counts as a send or receive only in a pipeline. */
static bool is_point_to_point(const rs_matching *matching, const rs_call *call, bool pipelined)
{
    if (call->kind != RS_COMM_UNTOLD)
        return rs_comm_is_point_to_point(call->kind);
    return call->group == RS_NONE ? pipelined : rs_group_is(rs_group_at(matching, call->group), "pp");
}

static void add_lanes(const rs_matching *matching, uint32_t rank, bool pipelined, rs_lanes *lanes)
{
    size_t first_lane = lanes->all.count;
    uint32_t first = matching->first_call[rank], count = matching->first_call[rank + 1] - first;
    uint32_t *lane_of = rs_alloc(count, sizeof *lane_of), *next = lanes->calls + first;
    for (uint32_t i = 0; i < count; i++) {
        const rs_call *call = &matching->calls.at[first + i];
        bool point_to_point = is_point_to_point(matching, call, pipelined);
        int64_t key = (int64_t)point_to_point << 32 | call->group;
        size_t lane = first_lane;
        while (lane < lanes->all.count && lanes->all.at[lane].key != key)
            lane++;
        if (lane == lanes->all.count)
            RS_PUSH(lanes->all, (rs_lane){key, rank, call->group, point_to_point, {0}});
        lanes->all.at[lane].calls.count++;
        lane_of[i] = (uint32_t)lane;
    }
    for (size_t lane = first_lane; lane < lanes->all.count; lane++) {
        rs_run *run = &lanes->all.at[lane].calls;
        size_t length = run->count;
        *run = (rs_run){next, 0};
        next += length;
    }
    for (uint32_t i = 0; i < count; i++) {
        rs_run *run = &lanes->all.at[lane_of[i]].calls;
        lanes->calls[(size_t)(run->at - lanes->calls) + run->count++] = first + i;
    }
    free(lane_of);
}

void rs_lanes_of(const rs_matching *matching, rs_lanes *lanes)
{
    bool pipelined = false;
    RS_EACH (const rs_rank, rank, matching->cluster->ranks)
        pipelined |= rank->stage > 0;
    *lanes = (rs_lanes){.calls = rs_alloc(matching->calls.count, sizeof *lanes->calls)};
    for (uint32_t rank = 0; rank < matching->cluster->ranks.count; rank++)
        add_lanes(matching, rank, pipelined, lanes);
    RS_SORT_BY_KEY(lanes->all);
    RS_EACH (const rs_lane, lane, lanes->all) {
        if (!lanes->bundles.count || RS_LAST(lanes->bundles)->at->key != lane->key)
            RS_PUSH(lanes->bundles, (rs_bundle){lane, 0});
        RS_LAST(lanes->bundles)->count++;
    }
}

void rs_lanes_free(rs_lanes *lanes)
{
    RS_FREE(lanes->all);
    RS_FREE(lanes->bundles);
    free(lanes->calls);
}

rs_run rs_run_take_step(const rs_matching *matching, rs_run *run, uint32_t step)
{
    size_t first = 0, end;
    while (first < run->count && rs_run_call(matching, *run, first)->step < step)
        first++;
    for (end = first; end < run->count && rs_run_call(matching, *run, end)->step == step;)
        end++;
    if (!end)
        return (rs_run){0};
    rs_run taken = {run->at + first, end - first};
    *run = (rs_run){run->at + end, run->count - end};
    return taken;
}

bool rs_kinds_agree(rs_comm_kind a, rs_comm_kind b)
{
    if (a == b)
        return a != RS_COMM_SEND && a != RS_COMM_RECEIVE;
    return a == RS_COMM_UNTOLD || b == RS_COMM_UNTOLD ||
           (rs_comm_is_point_to_point(a) && rs_comm_is_point_to_point(b));
}

double rs_slack_ns(const rs_matching *matching, const rs_call *a, const rs_call *b)
{
    /* Even on one host, the ends of one collective lie up to about 50 us apart. */
    const double least_ns = 60e3;
    return least_ns + 3 * rs_greater(matching->clocks[a->rank].error_ns, matching->clocks[b->rank].error_ns);
}

bool rs_calls_overlap(const rs_matching *matching, const rs_call *a, const rs_call *b)
{
    return rs_greater(a->start_ns, b->start_ns) <=
           rs_lesser(a->end_ns, b->end_ns) + rs_slack_ns(matching, a, b);
}

/* A buffered send may be over before its receive begins, and a root before its followers. */
static bool is_possible(const rs_matching *matching, const rs_call *a, const rs_call *b)
{
    return rs_comm_has_root(a->kind) || rs_calls_overlap(matching, a, b) ||
           (a->kind == RS_COMM_SEND && a->start_ns < b->end_ns) ||
           (b->kind == RS_COMM_SEND && b->start_ns < a->end_ns);
}

static bool agree_in_order(const rs_matching *matching, rs_run reference, rs_run run)
{
    size_t impossible = 0;
    if (reference.count != run.count)
        return false;
    for (size_t i = 0; i < run.count; i++) {
        const rs_call *a = rs_run_call(matching, reference, i), *b = rs_run_call(matching, run, i);
        if (!rs_kinds_agree(a->kind, b->kind))
            return false;
        impossible += !is_possible(matching, a, b);
    }
    return impossible * 10 <= run.count;
}

static uint32_t nearest_in_time(const rs_matching *matching, rs_run reference, size_t *next,
                                const rs_call *call)
{
    enum { MOST_CANDIDATES = 32 };
    uint32_t best = RS_NONE;
    double least_ns = INFINITY;
    while (*next < reference.count && rs_run_call(matching, reference, *next)->end_ns < call->start_ns &&
           !rs_calls_overlap(matching, rs_run_call(matching, reference, *next), call))
        ++*next;
    for (size_t i = *next; i < reference.count && i < *next + MOST_CANDIDATES; i++) {
        const rs_call *other = rs_run_call(matching, reference, i);
        double distance_ns = fabs(other->end_ns - call->end_ns);
        if (distance_ns < least_ns && rs_kinds_agree(other->kind, call->kind) &&
            rs_calls_overlap(matching, other, call)) {
            least_ns = distance_ns;
            best = (uint32_t)i;
        }
    }
    return best;
}

size_t rs_line_up(const rs_matching *matching, rs_run reference, rs_run run, rs_indexes *partners)
{
    bool in_order = agree_in_order(matching, reference, run);
    size_t next = 0, found = 0;
    partners->count = 0;
    for (uint32_t i = 0; i < run.count; i++) {
        uint32_t partner =
            in_order ? i : nearest_in_time(matching, reference, &next, rs_run_call(matching, run, i));
        RS_PUSH(*partners, partner);
        found += partner != RS_NONE;
        next = partner == RS_NONE ? next : partner + 1;
    }
    return found;
}

uint32_t rs_add_instance(rs_matching *matching, uint32_t group, int32_t size, bool is_pair)
{
    RS_PUSH(matching->instances,
            (rs_instance){.group = group, .absent = size, .awaited = RS_NO_RANK, .is_pair = is_pair});
    return (uint32_t)matching->instances.count - 1;
}

void rs_take_seat(rs_matching *matching, uint32_t call, uint32_t instance)
{
    rs_call *taker = &matching->calls.at[call];
    rs_instance *taken = &matching->instances.at[instance];
    taker->seats[taker->seats[0].instance != RS_NONE].instance = instance;
    taken->count++;
    taken->absent -= taken->absent > 0;
}
