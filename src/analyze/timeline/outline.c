#include "analyze/timeline/outline.h"

typedef struct {
    const rs_chain *chain;
    uint32_t *before_call,
        *before_end; /* of each call and leg: the call that last held its rank up, or RS_NONE */
    rs_outline *outline;
} walk;

/* A call that ran beside computing and ended before it was needed held nothing up. */
static void find_holdups(const walk *w, size_t leg_index)
{
    const rs_chain *chain = w->chain;
    const rs_leg *leg = &chain->legs[leg_index];
    double now_ns = leg->start_ns + chain->shifts_ns[leg_index / chain->step_count];
    uint32_t last = RS_NONE;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++) {
        const rs_mark *mark = &chain->marks.at[m];
        now_ns += (double)chain->busy_ns.at[m] + chain->idle_ns.at[m];
        if (mark->kind == RS_MARK_END)
            continue;
        const rs_call *call = &chain->matching->calls.at[mark->call];
        if (mark->kind == RS_MARK_ISSUE) {
            uint32_t behind = rs_queue_of(chain, mark->call).behind;
            w->before_call[mark->call] = behind != RS_NONE ? behind : last;
            now_ns = behind != RS_NONE ? now_ns : call->start_ns;
        } else if (call->end_ns > now_ns) {
            now_ns = call->end_ns;
            last = mark->call;
        }
    }
    w->before_end[leg_index] = last;
}

/* The call, its own or a partner's, whose start it had to wait for longest. */
static uint32_t awaited_call(const rs_chain *chain, uint32_t index)
{
    const rs_call *calls = chain->matching->calls.at, *call = &calls[index];
    uint32_t latest = index;
    for (size_t s = 0; !chain->detached[index] && s < rs_seat_count(call); s++) {
        const rs_seat *seat = &call->seats[s];
        uint32_t other =
            seat->needs != RS_NONE ? seat->needs : chain->matching->instances.at[seat->instance].last;
        if (other != RS_NONE && calls[other].start_ns > calls[latest].start_ns &&
            calls[other].start_ns <= call->end_ns)
            latest = other;
    }
    return latest;
}

/* It ends at `*now_ns`, which then becomes its start. */
static void step_back(const walk *w, uint32_t rank, rs_path_kind kind, double start_ns, double *now_ns)
{
    if (!(start_ns < *now_ns))
        return;
    RS_PUSH(w->outline->path, (rs_path_segment){start_ns, *now_ns, rank, kind});
    *now_ns = start_ns;
}

/* Nothing before `floor_ns` belongs to it. */
static void walk_step(const walk *w, uint32_t step, uint32_t rank, double now_ns, double floor_ns)
{
    const rs_chain *chain = w->chain;
    const rs_matching *matching = chain->matching;
    size_t first = w->outline->path.count;
    uint32_t index = w->before_end[rank * chain->step_count + step];
    /* Clocks that are slightly off could lead round in a circle. */
    for (size_t left = matching->calls.count; index != RS_NONE && now_ns > floor_ns && left; left--) {
        const rs_call *call = &matching->calls.at[index];
        uint32_t awaited = awaited_call(chain, index);
        double arrival_ns = rs_greater(matching->calls.at[awaited].start_ns, floor_ns);
        step_back(w, rank, RS_PATH_WORK, rs_greater(call->end_ns, floor_ns), &now_ns);
        step_back(w, rank, RS_PATH_TRANSFER,
                  arrival_ns + rs_greater(rs_instance_of(matching, call)->hidden_ns, 0), &now_ns);
        step_back(w, rank, RS_PATH_ABSENT, arrival_ns, &now_ns);
        rank = matching->calls.at[awaited].rank;
        index = w->before_call[awaited];
    }
    const rs_leg *leg = rs_leg_at(chain, rank, step);
    step_back(w, rank, RS_PATH_WORK, rs_greater(leg->start_ns + chain->shifts_ns[rank], floor_ns), &now_ns);
    for (size_t end = w->outline->path.count; first + 1 < end; first++, end--) {
        rs_path_segment *path = w->outline->path.at, early = path[end - 1];
        path[end - 1] = path[first];
        path[first] = early;
    }
}

static void outline_step(const walk *w, uint32_t step)
{
    const rs_chain *chain = w->chain;
    rs_step_span span = {chain->matching->cluster->step_ids.at[step], INFINITY, -INFINITY};
    uint32_t last_rank = RS_NONE;
    for (uint32_t rank = 0; rank < chain->rank_count; rank++) {
        const rs_leg *leg = rs_leg_at(chain, rank, step);
        if (!leg->mark_count)
            continue;
        find_holdups(w, rank * chain->step_count + step);
        span.start_ns = fmin(span.start_ns, leg->start_ns + chain->shifts_ns[rank]);
        if (leg->end_ns + chain->shifts_ns[rank] > span.end_ns) {
            span.end_ns = leg->end_ns + chain->shifts_ns[rank];
            last_rank = rank;
        }
    }
    if (last_rank == RS_NONE)
        return;
    walk_step(w, step, last_rank, span.end_ns,
              w->outline->steps.count ? RS_LAST(w->outline->steps)->end_ns : span.start_ns);
    RS_PUSH(w->outline->steps, span);
}

void rs_outline_of(const rs_matching *matching, rs_outline *outline)
{
    rs_chain chain;
    rs_chain_of(matching, &chain);
    *outline = (rs_outline){0};
    walk w = {&chain, rs_alloc(matching->calls.count, sizeof(uint32_t)),
              rs_alloc(chain.rank_count * chain.step_count, sizeof(uint32_t)), outline};
    for (size_t i = 0; i < matching->calls.count; i++)
        w.before_call[i] = RS_NONE;
    for (uint32_t step = 0; step < chain.step_count; step++)
        outline_step(&w, step);
    free(w.before_call);
    free(w.before_end);
    rs_chain_free(&chain);
}

void rs_outline_free(rs_outline *outline)
{
    RS_FREE(outline->steps);
    RS_FREE(outline->path);
}
