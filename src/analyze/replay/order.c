/* Finds an order of the marks in which every call that a mark depends on has already been issued. */
#include "analyze/replay/chain.h"

typedef struct {
    uint32_t leg, mark; /* the next to be put in order */
    uint32_t end_leg;
} cursor;

typedef struct {
    rs_chain *chain;
    cursor *cursors;
    uint32_t *missing; /* how many calls of each instance are still to be issued */
    bool *issued;
    uint32_t *stuck_on; /* for each rank, the call that it waits for, or RS_NONE */
    rs_indexes ready;
} sorter;

static bool can_end(const sorter *s, uint32_t index)
{
    const rs_call *call = &s->chain->matching->calls.at[index];
    for (size_t i = 0; i < rs_seat_count(call) && !s->chain->detached[index]; i++) {
        const rs_seat *seat = &call->seats[i];
        if (seat->needs == RS_NONE ? s->missing[seat->instance] > 0 : !s->issued[seat->needs])
            return false;
    }
    return true;
}

static void wake(sorter *s, uint32_t rank)
{
    s->stuck_on[rank] = RS_NONE;
    RS_PUSH(s->ready, rank);
}

/* Those who leave a collective early need only one member, but a small group can afford to ask them all. */
static void issue(sorter *s, uint32_t index)
{
    enum { SMALL_GROUP = 32 };
    const rs_matching *matching = s->chain->matching;
    const rs_call *call = &matching->calls.at[index];
    s->issued[index] = true;
    for (size_t i = 0; i < rs_seat_count(call); i++) {
        const rs_instance *instance = &matching->instances.at[call->seats[i].instance];
        bool whole = --s->missing[call->seats[i].instance] == 0;
        if (!whole &&
            (rs_comm_ends_together(call->kind) ||
             (instance->count > SMALL_GROUP && index > matching->members[instance->first + SMALL_GROUP])))
            continue;
        for (uint32_t m = 0; m < instance->count; m++) {
            uint32_t member = matching->members[instance->first + m], rank = matching->calls.at[member].rank;
            if (s->stuck_on[rank] == member && can_end(s, member))
                wake(s, rank);
        }
    }
}

static void advance(sorter *s, uint32_t rank)
{
    rs_chain *chain = s->chain;
    for (cursor *at = &s->cursors[rank]; at->leg < at->end_leg; at->leg++) {
        const rs_leg *leg = &chain->legs[at->leg];
        uint32_t first = at->mark > leg->first_mark ? at->mark : leg->first_mark,
                 end = leg->first_mark + leg->mark_count;
        if (!leg->mark_count)
            continue;
        for (at->mark = first; at->mark < end; at->mark++) {
            const rs_mark *mark = &chain->marks.at[at->mark];
            uint32_t needed =
                mark->kind == RS_MARK_ISSUE ? rs_queue_of(chain, mark->call).behind : mark->call;
            if (needed != RS_NONE && !can_end(s, needed)) {
                s->stuck_on[rank] = needed;
                break;
            }
            if (mark->kind == RS_MARK_ISSUE)
                issue(s, mark->call);
        }
        if (at->mark > first)
            RS_PUSH(chain->order, (rs_stint){at->leg, first, at->mark});
        if (at->mark < end)
            return;
    }
}

/* Ranks that wait for each other were matched wrongly. The call that ended first cannot have needed the rest;
 * after many such cycles, all waiting calls are let go at once, which keeps the work linear. */
static bool break_cycle(sorter *s)
{
    enum { MOST_SINGLY = 64 };
    rs_chain *chain = s->chain;
    const rs_call *calls = chain->matching->calls.at;
    uint32_t earliest = RS_NONE;
    for (uint32_t rank = 0; rank < chain->rank_count; rank++)
        if (s->stuck_on[rank] != RS_NONE &&
            (earliest == RS_NONE || calls[s->stuck_on[rank]].end_ns < calls[earliest].end_ns))
            earliest = s->stuck_on[rank];
    for (uint32_t rank = 0; rank < chain->rank_count; rank++) {
        uint32_t call = s->stuck_on[rank];
        if (call != RS_NONE && (call == earliest || chain->detached_count > MOST_SINGLY)) {
            chain->detached[call] = true;
            chain->detached_count++;
            wake(s, rank);
        }
    }
    return earliest != RS_NONE;
}

void rs_chain_order(rs_chain *chain)
{
    const rs_matching *matching = chain->matching;
    chain->detached = rs_alloc(matching->calls.count, sizeof *chain->detached);
    sorter s = {chain,
                rs_alloc(chain->rank_count, sizeof *s.cursors),
                rs_alloc(matching->instances.count, sizeof *s.missing),
                rs_alloc(matching->calls.count, sizeof *s.issued),
                rs_alloc(chain->rank_count, sizeof *s.stuck_on),
                {0}};
    for (size_t i = 0; i < matching->instances.count; i++)
        s.missing[i] = matching->instances.at[i].count;
    for (uint32_t rank = (uint32_t)chain->rank_count; rank--;) {
        s.cursors[rank] =
            (cursor){rank * (uint32_t)chain->step_count, 0, (rank + 1) * (uint32_t)chain->step_count};
        wake(&s, rank);
    }
    do {
        while (s.ready.count)
            advance(&s, s.ready.at[--s.ready.count]);
    } while (break_cycle(&s));
    free(s.cursors);
    free(s.missing);
    free(s.issued);
    free(s.stuck_on);
    RS_FREE(s.ready);
}
