/* Collectives that name no group, as gloo's and those of PyTorch before 2024. Ranks that run the same
 * sequence run its k-th operation at once, but perhaps in several groups. Of the ways to divide them, the one
 * is taken under which no member ends before another has begun, and the ends lie closest. */
#include "analyze/matching/lanes.h"

#include "base/names.h"

/* The calls of one step on one rank. */
typedef struct {
    uint32_t rank, step;
    rs_run calls;
} turn;
typedef RS_VEC(turn) turns;

/* Groups of `size` ranks that lie `stride` apart, and together make up the job. */
typedef struct {
    int32_t size, stride;
} division;
typedef RS_VEC(division) divisions;

/* What the members of one group did at one place of the sequence. */
typedef struct {
    double last_start_ns, first_end_ns, last_end_ns;
    uint32_t count, instance;
} meeting;

typedef struct {
    rs_matching *matching;
    divisions ways;
    meeting *meetings; /* by the group's first rank */
    rs_ranks touched;
} divider;

static void add_way(divisions *ways, division way)
{
    RS_EACH (const division, known, *ways)
        if (known->size == way.size && known->stride == way.stride)
            return;
    RS_PUSH(*ways, way);
}

static divisions ways_to_divide(const rs_cluster *cluster, int32_t world)
{
    enum { MOST_WAYS = 128 };
    divisions ways = {0};
    add_way(&ways, (division){world, 1});
    RS_EACH (const rs_group, group, cluster->groups)
        if (group->complete && group->members.count > 1 && !group->members.uneven && ways.count < MOST_WAYS)
            add_way(&ways, (division){group->members.count, group->members.stride});
    for (int32_t stride = 1; !cluster->groups.count && stride < world; stride++)
        for (int32_t size = 2; world % stride == 0 && size <= world / stride && ways.count < MOST_WAYS;
             size++)
            if (world / stride % size == 0)
                add_way(&ways, (division){size, stride});
    return ways;
}

static int32_t first_member(const divider *d, division way, uint32_t rank)
{
    int32_t id = d->matching->cluster->ranks.at[rank].id;
    return id - id / way.stride % way.size * way.stride;
}

static void gather(divider *d, const turn *step, size_t count, size_t place, division way)
{
    RS_EACH (const int32_t, first, d->touched)
        d->meetings[*first].count = 0;
    d->touched.count = 0;
    for (size_t i = 0; i < count; i++) {
        const rs_call *call = rs_run_call(d->matching, step[i].calls, place);
        int32_t first = first_member(d, way, step[i].rank);
        meeting *met = &d->meetings[first];
        if (!met->count) {
            *met = (meeting){-INFINITY, INFINITY, -INFINITY, 0, RS_NONE};
            RS_PUSH(d->touched, first);
        }
        *met = (meeting){rs_greater(met->last_start_ns, call->start_ns),
                         rs_lesser(met->first_end_ns, call->end_ns),
                         rs_greater(met->last_end_ns, call->end_ns), met->count + 1, RS_NONE};
    }
}

static size_t step_length(const turns *alike, size_t first)
{
    size_t end = first;
    while (end < alike->count && alike->at[end].step == alike->at[first].step)
        end++;
    return end - first;
}

/* The mean distance between the first and the last end in a group; infinite when the division is impossible.
 */
static double spread_of(divider *d, const turns *alike, size_t place, division way)
{
    enum { ENOUGH_STEPS = 8 };
    const double slack_ns = 100e3;
    bool may_leave_early = !rs_comm_ends_together(rs_run_call(d->matching, alike->at->calls, place)->kind);
    size_t meetings = 0, impossible = 0;
    double spread_ns = 0;
    for (size_t first = 0, steps = 0; first < alike->count && steps < ENOUGH_STEPS; steps++) {
        size_t count = step_length(alike, first);
        gather(d, alike->at + first, count, place, way);
        first += count;
        RS_EACH (const int32_t, member, d->touched) {
            const meeting *met = &d->meetings[*member];
            if (met->count < (d->matching->lacks_ranks ? 2 : (uint32_t)way.size))
                continue;
            meetings++;
            impossible += met->last_start_ns > met->first_end_ns + slack_ns;
            spread_ns += met->last_end_ns - met->first_end_ns;
        }
    }
    return meetings && impossible * (may_leave_early ? 2 : 10) <= meetings ? spread_ns / (double)meetings
                                                                           : INFINITY;
}

/* Part of a true group fits at least as well as the whole, so the largest is taken that fits nearly as well.
 */
static const division *choose_way(divider *d, const turns *alike, size_t place, double *spreads_ns)
{
    const double tolerated_ns = 60e3, tolerated_factor = 3;
    double least_ns = INFINITY;
    const division *best = NULL;
    for (size_t w = 0; w < d->ways.count; w++) {
        spreads_ns[w] = spread_of(d, alike, place, d->ways.at[w]);
        if (spreads_ns[w] < tolerated_ns && !w)
            return d->ways.at;
        least_ns = rs_lesser(least_ns, spreads_ns[w]);
    }
    for (size_t w = 0; w < d->ways.count; w++) {
        const division *way = &d->ways.at[w];
        if (isfinite(spreads_ns[w]) && spreads_ns[w] <= tolerated_factor * least_ns + tolerated_ns &&
            (!best || way->size > best->size ||
             (way->size == best->size && spreads_ns[w] < spreads_ns[best - d->ways.at])))
            best = way;
    }
    return best;
}

static uint32_t recorded_group(const divider *d, uint32_t rank, division way)
{
    const rs_cluster *cluster = d->matching->cluster;
    RS_EACH (const rs_membership, membership, cluster->ranks.at[rank].groups) {
        const rs_rank_list *members = &cluster->groups.at[membership->group].members;
        if (members->count == way.size && members->stride == way.stride)
            return membership->group;
    }
    return RS_NONE;
}

static void seat_place(divider *d, const turns *alike, size_t place, division way)
{
    for (size_t first = 0, count; first < alike->count; first += count) {
        count = step_length(alike, first);
        gather(d, alike->at + first, count, place, way);
        for (const turn *each = alike->at + first; each < alike->at + first + count; each++) {
            meeting *met = &d->meetings[first_member(d, way, each->rank)];
            if (met->instance == RS_NONE)
                met->instance =
                    rs_add_instance(d->matching, recorded_group(d, each->rank, way), way.size, false);
            rs_take_seat(d->matching, each->calls.at[place], met->instance);
        }
    }
}

void rs_match_ungrouped(rs_matching *matching, rs_bundle bundle)
{
    const rs_cluster *cluster = matching->cluster;
    int32_t world = (int32_t)rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
    divider d = {matching, ways_to_divide(cluster, world), rs_alloc((size_t)world, sizeof(meeting)), {0}};
    double *spreads_ns = rs_alloc(d.ways.count, sizeof *spreads_ns);
    rs_arena scratch = {0};
    rs_names sequences = {.arena = &scratch};
    RS_VEC(turns) sets = {0};
    rs_run *rests = rs_alloc(bundle.count, sizeof *rests);
    for (uint32_t step = 0; step < cluster->step_ids.count; step++) {
        for (size_t i = 0; i < bundle.count; i++) {
            rests[i] = step ? rests[i] : bundle.at[i].calls;
            rs_run calls = rs_run_take_step(matching, &rests[i], step);
            uint64_t sequence[] = {calls.count, 0};
            for (size_t c = 0; c < calls.count; c++)
                sequence[1] = sequence[1] * 1099511628211u + rs_run_call(matching, calls, c)->kind;
            uint32_t set = rs_names_add(&sequences, RS_KEY(sequence));
            if (set >= sets.count)
                RS_PUSH(sets, (turns){0});
            RS_PUSH(sets.at[set], (turn){bundle.at[i].rank, step, calls});
        }
    }
    RS_EACH (const rs_call, call, matching->calls)
        matching->misses_groups |= !cluster->groups.count && rs_comm_is_point_to_point(call->kind);
    RS_EACH (turns, alike, sets) {
        matching->misses_groups |= alike->at->calls.count && 2 * step_length(alike, 0) <= bundle.count &&
                                   bundle.at->calls.count * bundle.count * 4 > matching->calls.count;
        for (size_t place = 0; alike->count > 1 && place < alike->at->calls.count; place++) {
            const division *way = choose_way(&d, alike, place, spreads_ns);
            if (way)
                seat_place(&d, alike, place, *way);
        }
        RS_FREE(*alike);
    }
    RS_FREE(sets);
    RS_FREE(d.ways);
    RS_FREE(d.touched);
    free(d.meetings);
    free(spreads_ns);
    free(rests);
    rs_names_free(&sequences);
    rs_arena_free(&scratch);
}
