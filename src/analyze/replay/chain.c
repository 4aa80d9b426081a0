#include "analyze/replay/surroundings.h"

#include "base/names.h"
#include "base/sort.h"

/* What starts this soon after a call's end was waiting for it. */
static const double prompt_ns = 50e3;

typedef struct {
    int64_t order;
    uint32_t call; /* among the leg's */
    rs_mark_kind kind;
} event;

typedef struct {
    rs_chain *chain;
    rs_surroundings around;
    RS_VEC(event) events;
    rs_indexes unjoined, overlapped;
} builder;

/* Whether the rank stood still for the call. One that ran beside computing may just have ended in a gap. */
static bool is_joined(const rs_call *calls, uint32_t count, uint32_t i, const rs_surrounding *around)
{
    enum { MOST_INSIDE = 1024 };
    if (around->busy_during_ns <= 0 || around->quiet_before_ns <= 0)
        return around->busy_during_ns <= 0;
    double next_ns = around->quiet_after_ns;
    for (uint32_t j = i + 1; j < count && j < i + MOST_INSIDE; j++) {
        if (calls[j].start_ns >= calls[i].end_ns) {
            next_ns = rs_lesser(next_ns, calls[j].start_ns - calls[i].end_ns);
            break;
        }
        if (calls[j].end_ns > calls[i].end_ns + prompt_ns)
            return false;
    }
    return next_ns <= rs_greater(prompt_ns, around->quiet_before_ns);
}

/* A queued call's start shows when the stream was free, not when it was issued. A queue is taken to have been
 * filled evenly over the computing that ran beside it, as gradient buckets are. */
static void spread_queue(builder *b, const rs_leg *leg, uint32_t last)
{
    rs_queueing *queues = b->chain->queues;
    const rs_call *calls = b->chain->matching->calls.at;
    uint32_t head = queues[last].head, length = 0;
    double computing_until_ns = calls[head].start_ns;
    for (uint32_t call = last; call != head; call = queues[call].behind, length++) {
        uint32_t before = queues[call].behind;
        computing_until_ns =
            rs_greater(computing_until_ns,
                       calls[before].end_ns - b->around.calls.at[before - leg->first_call].quiet_before_ns);
    }
    for (uint32_t call = last, place = length; call != head; call = queues[call].behind, place--)
        queues[call].issue_ns = (float)((computing_until_ns - calls[head].start_ns) * place / length);
}

/* Whether a call queued behind one that ran beside computing. A group's calls keep their order; those of two
 * groups share a stream only if one starts the moment that the other ends. */
static rs_queueing queueing_of(const rs_chain *chain, uint32_t index, uint32_t earlier)
{
    const double at_once_ns = 10e3, jitter_ns = 1e3;
    const rs_call *call = &chain->matching->calls.at[index], *before = &chain->matching->calls.at[earlier];
    double gap_ns = call->start_ns - before->end_ns;
    bool same_group = call->group == before->group;
    bool waited = call->kind == before->kind && gap_ns <= (same_group ? prompt_ns : at_once_ns);
    if (gap_ns < -jitter_ns || !(waited || same_group))
        return RS_NOT_QUEUED;
    uint32_t head = chain->queues[earlier].head == RS_NONE ? earlier : chain->queues[earlier].head;
    return waited ? (rs_queueing){earlier, head, (float)gap_ns, NAN} : (rs_queueing){earlier, RS_NONE, 0, 0};
}

/* NULL until the first leg that overlaps. */
static rs_queueing *queues_for(builder *b, const rs_leg *leg)
{
    rs_chain *chain = b->chain;
    for (uint32_t i = 0; !chain->queues && i < leg->call_count; i++) {
        if (!(b->around.calls.at[i].busy_during_ns > 0))
            continue;
        chain->queues = rs_resize(NULL, chain->matching->calls.count, sizeof *chain->queues);
        for (size_t call = 0; call < chain->matching->calls.count; call++)
            chain->queues[call] = RS_NOT_QUEUED;
    }
    return chain->queues;
}

static void find_queues(builder *b, const rs_leg *leg)
{
    enum { STREAMS = 4 };
    rs_queueing *queues = queues_for(b, leg);
    if (!queues)
        return;
    uint32_t first = leg->first_call, end = first + leg->call_count;
    b->overlapped.count = 0;
    for (uint32_t i = first; i < end; i++) {
        for (size_t back = 1; back <= STREAMS && back <= b->overlapped.count && queues[i].head == RS_NONE;
             back++) {
            rs_queueing found = queueing_of(b->chain, i, b->overlapped.at[b->overlapped.count - back]);
            queues[i] = found.head != RS_NONE || queues[i].behind == RS_NONE ? found : queues[i];
        }
        if (b->around.calls.at[i - first].busy_during_ns > 0 || queues[i].head != RS_NONE)
            RS_PUSH(b->overlapped, i);
    }
    for (uint32_t i = end; b->overlapped.count && i-- > first;)
        if (queues[i].head != RS_NONE && isnan(queues[i].issue_ns))
            spread_queue(b, leg, i);
}

static rs_mark mark_of(uint32_t call, uint32_t slot, rs_mark_kind kind)
{
    return (rs_mark){call, slot & ((1u << RS_SLOT_BITS) - 1), kind & 3u};
}

static void add_mark(rs_chain *chain, rs_leg *leg, rs_mark mark, double length_ns, double busy_ns)
{
    length_ns = rs_greater(length_ns, 0);
    busy_ns = rs_clamp(busy_ns, 0, length_ns);
    RS_PUSH(chain->marks, mark);
    RS_PUSH(chain->busy_ns, (float)busy_ns);
    RS_PUSH(chain->idle_ns, (float)(length_ns - busy_ns));
    leg->mark_count++;
    leg->idle_ns += length_ns - busy_ns;
}

static void list_events(builder *b, const rs_leg *leg, const rs_call *calls)
{
    bool in_order = true;
    b->events.count = b->unjoined.count = 0;
    for (uint32_t i = 0; i < leg->call_count; i++) {
        int64_t start_ns = (int64_t)rs_clamp(calls[i].start_ns - calls->start_ns, 0, 1e18);
        in_order &= !b->events.count || RS_LAST(b->events)->order <= start_ns;
        RS_PUSH(b->events, (event){start_ns, i, RS_MARK_ISSUE});
        if (is_joined(calls, leg->call_count, i, &b->around.calls.at[i]))
            RS_PUSH(b->events, (event){start_ns + (int64_t)rs_clamp(rs_call_length(&calls[i]), 0, 1e18), i,
                                       RS_MARK_JOIN});
        else
            RS_PUSH(b->unjoined, leg->first_call + i);
    }
    if (!in_order)
        RS_SORT_BY_KEY(b->events);
}

static void add_marks(builder *b, rs_leg *leg)
{
    rs_chain *chain = b->chain;
    const rs_call *calls = chain->matching->calls.at + leg->first_call;
    list_events(b, leg, calls);
    find_queues(b, leg);
    leg->first_mark = (uint32_t)chain->marks.count;
    leg->idle_ns = 0;
    double now_ns = leg->start_ns, busy_ns = 0;
    uint32_t slot = 0;
    RS_EACH (const event, each, b->events) {
        const rs_call *call = &calls[each->call];
        const rs_surrounding *around = &b->around.calls.at[each->call];
        bool joins = each->kind == RS_MARK_JOIN;
        double busy_until_ns =
            rs_greater(around->busy_before_ns + (joins ? around->busy_during_ns : 0), busy_ns);
        /* A queued call starts when its stream is free, whatever the rank is doing or waiting for then. */
        double time_ns = joins ? call->end_ns : call->start_ns;
        if (!joins && rs_queue_of(chain, leg->first_call + each->call).head != RS_NONE)
            time_ns = rs_lesser(time_ns, now_ns + busy_until_ns - busy_ns);
        add_mark(chain, leg, mark_of(leg->first_call + each->call, slot, each->kind),
                 time_ns - (joins ? around->quiet_before_ns : 0) - now_ns, busy_until_ns - busy_ns);
        now_ns = rs_greater(now_ns, time_ns);
        busy_ns = busy_until_ns;
        slot += !joins;
    }
    leg->end_ns = rs_greater(b->around.last_ns, now_ns);
    add_mark(chain, leg, mark_of(RS_NONE, slot, RS_MARK_END), leg->end_ns - now_ns,
             b->around.busy_ns - busy_ns);
    RS_EACH (const uint32_t, call, b->unjoined)
        add_mark(chain, leg, mark_of(*call, slot, RS_MARK_JOIN), 0, 0);
    leg->busy_ns = b->around.busy_ns;
    leg->idle_ns = isnan(leg->busy_ns) ? NAN : leg->idle_ns;
}

static const rs_step *figures_of(const rs_chain *chain, size_t rank, size_t step)
{
    const rs_cluster *cluster = chain->matching->cluster;
    return rs_rank_step(&cluster->ranks.at[rank], cluster->step_ids.at[step]);
}

static void start_legs(rs_chain *chain)
{
    for (size_t i = 0; i < chain->rank_count * chain->step_count; i++) {
        const rs_step *figures = figures_of(chain, i / chain->step_count, i % chain->step_count);
        bool usable = figures && !figures->empty;
        chain->legs[i] = (rs_leg){.pause_ns = NAN,
                                  .busy_ns = usable ? rs_real(figures->computing_ns) : NAN,
                                  .idle_ns = usable ? rs_real(figures->free_ns) : NAN};
    }
    for (uint32_t i = 0; i < chain->matching->calls.count; i++) {
        const rs_call *call = &chain->matching->calls.at[i];
        rs_leg *leg = rs_leg_at(chain, call->rank, call->step);
        leg->first_call = leg->call_count++ ? leg->first_call : i;
    }
}

/* For each leg, a rank of the same stage with as many calls whose kernels are known, or RS_NONE. */
static uint32_t *models_of(const rs_chain *chain)
{
    size_t count = chain->rank_count * chain->step_count;
    uint32_t *models = rs_alloc(count, sizeof *models), *by_key = rs_alloc(count, sizeof *by_key);
    rs_arena scratch = {0};
    rs_names keys = {.arena = &scratch};
    for (size_t i = 0; i < count; i++) {
        const rs_rank *rank = &chain->matching->cluster->ranks.at[i / chain->step_count];
        int64_t key[] = {rank->stage, (int64_t)(i % chain->step_count), chain->legs[i].call_count};
        models[i] = rs_names_add(&keys, RS_KEY(key));
        if (!by_key[models[i]] && rank->parts & RS_PART_KERNELS)
            by_key[models[i]] = (uint32_t)(i / chain->step_count) + 1;
    }
    for (size_t i = 0; i < count; i++)
        models[i] = by_key[models[i]] - 1;
    free(by_key);
    rs_names_free(&keys);
    rs_arena_free(&scratch);
    return models;
}

static void add_leg(builder *b, uint32_t rank, uint32_t step, uint32_t model)
{
    rs_chain *chain = b->chain;
    const int64_t *ids = chain->matching->cluster->step_ids.at;
    rs_leg *leg = rs_leg_at(chain, rank, step);
    if (!rs_measure_surroundings(chain, rank, step, &b->around)) {
        if (!rs_estimate_surroundings(chain, rank, step, model, &b->around))
            return;
        const rs_step *figures = figures_of(chain, rank, step);
        chain->guesses_overlap |=
            figures && rs_real(figures->overlapped_ns) > 0.02 * rs_real(figures->span_ns);
    }
    leg->start_ns = b->around.first_ns;
    if (step && leg[-1].mark_count && ids[step - 1] + 1 == ids[step]) {
        leg->pause_ns = rs_lesser(b->around.unmarked_ns, leg->start_ns - leg[-1].end_ns);
        leg->start_ns = leg[-1].end_ns + leg->pause_ns;
    }
    add_marks(b, leg);
}

/* Sets of ranks that share no operation are taken to start together. */
static void find_shifts(rs_chain *chain)
{
    const rs_clock *clocks = chain->matching->clocks;
    for (size_t rank = 0; rank < chain->rank_count; rank++)
        chain->shifts_ns[rank] = INFINITY;
    for (size_t i = 0; i < chain->rank_count * chain->step_count; i++) {
        double *shift_ns = &chain->shifts_ns[clocks[i / chain->step_count].root];
        *shift_ns = chain->legs[i].mark_count ? rs_lesser(*shift_ns, chain->legs[i].start_ns) : *shift_ns;
    }
    for (size_t rank = 0; rank < chain->rank_count; rank++)
        chain->shifts_ns[rank] = chain->shifts_ns[clocks[rank].root];
    for (size_t i = 0; i < chain->rank_count * chain->step_count; i++) {
        chain->legs[i].start_ns -= chain->shifts_ns[i / chain->step_count];
        chain->legs[i].end_ns -= chain->shifts_ns[i / chain->step_count];
    }
}

/* Nothing shows what a device did before its first step. A late start there is idle time as far as the host
 * took longer to prepare than the quickest did. */
static void add_late_starts(rs_chain *chain, size_t step)
{
    double earliest_ns = INFINITY, quickest_ns = INFINITY;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t rank = 0; rank < chain->rank_count; rank++) {
            rs_leg *leg = rs_leg_at(chain, rank, step);
            const rs_step *figures = figures_of(chain, rank, step);
            if (!leg->mark_count || !isnan(leg->pause_ns) || !figures || !rs_known(figures->preparing_ns))
                continue;
            earliest_ns = rs_lesser(earliest_ns, leg->start_ns);
            quickest_ns = rs_lesser(quickest_ns, (double)figures->preparing_ns);
            double late_ns =
                pass * rs_lesser(leg->start_ns - earliest_ns, (double)figures->preparing_ns - quickest_ns);
            leg->start_ns -= late_ns;
            leg->idle_ns += late_ns;
            chain->idle_ns.at[leg->first_mark] += (float)late_ns;
        }
    }
}

void rs_chain_of(const rs_matching *matching, rs_chain *chain)
{
    size_t ranks = matching->cluster->ranks.count, steps = matching->cluster->step_ids.count;
    *chain = (rs_chain){matching, ranks, steps, rs_alloc(ranks * steps, sizeof(rs_leg)),
                        .shifts_ns = rs_alloc(ranks, sizeof(double))};
    size_t most_marks = 2 * matching->calls.count + ranks * steps;
    RS_RESERVE(chain->marks, most_marks);
    RS_RESERVE(chain->busy_ns, most_marks);
    RS_RESERVE(chain->idle_ns, most_marks);
    start_legs(chain);
    builder b = {.chain = chain};
    uint32_t *models = models_of(chain);
    for (uint32_t rank = 0; rank < ranks; rank++)
        for (uint32_t step = 0; step < steps; step++)
            add_leg(&b, rank, step, models[rank * steps + step]);
    free(models);
    RS_FREE(b.around.calls);
    RS_FREE(b.events);
    RS_FREE(b.unjoined);
    RS_FREE(b.overlapped);
    find_shifts(chain);
    for (size_t step = 0; step < steps; step++)
        add_late_starts(chain, step);
    rs_chain_order(chain);
}

void rs_chain_free(rs_chain *chain)
{
    free(chain->legs);
    RS_FREE(chain->marks);
    RS_FREE(chain->busy_ns);
    RS_FREE(chain->idle_ns);
    free(chain->queues);
    free(chain->shifts_ns);
    RS_FREE(chain->order);
    free(chain->detached);
}
