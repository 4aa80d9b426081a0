#include "analyze/diagnosis/expert_rounds.h"

#include "base/sort.h"

/* The computing from one all-to-all of a leg to its next. */
typedef struct {
    const rs_call *from, *to;
    uint32_t first_mark, end_mark;
    double busy_ns;
} stretch;
typedef RS_VEC(stretch) stretches;

static const rs_group *group_of(const rs_inquiry *inquiry, const rs_call *call)
{
    return rs_group_at(inquiry->chain->matching, rs_instance_of(inquiry->chain->matching, call)->group);
}

/* Context parallelism has all-to-alls too, around the attention. */
static bool may_route_tokens(const rs_inquiry *inquiry, const rs_call *call)
{
    if (call->kind != RS_COMM_ALL_TO_ALL)
        return false;
    const rs_group *group = group_of(inquiry, call);
    return !group || !rs_group_is(group, "cp");
}

static void list_stretches(const rs_inquiry *inquiry, const rs_leg *leg, stretches *found)
{
    const rs_chain *chain = inquiry->chain;
    stretch open = {0};
    found->count = 0;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++) {
        open.busy_ns += chain->busy_ns.at[m];
        if (chain->marks.at[m].kind != RS_MARK_ISSUE)
            continue;
        const rs_call *call = &chain->matching->calls.at[chain->marks.at[m].call];
        if (!may_route_tokens(inquiry, call))
            continue;
        if (open.from)
            RS_PUSH(*found, (stretch){open.from, call, open.first_mark, m + 1, open.busy_ns});
        open = (stretch){.from = call, .first_mark = m + 1};
    }
}

static bool holds_product(const rs_inquiry *inquiry, const rs_rank *rank, const stretch *s)
{
    const rs_matching *matching = inquiry->chain->matching;
    return RS_COUNT_UP_TO(rank->kernels.products_ns, rs_call_op(matching, s->from)->start_ns) <
           RS_COUNT_UP_TO(rank->kernels.products_ns, rs_call_op(matching, s->to)->start_ns);
}

/* Experts that run as plain products leave only the order to go by: an EP group dispatches and combines in
 * turn. All-to-alls with next to nothing between them, as of tokens and their weights, are one exchange. */
static void keep_every_other(const rs_inquiry *inquiry, stretches *all)
{
    const double next_to_nothing = 0.02;
    double total_ns = 0;
    size_t kept = 0, exchanges = 1;
    RS_EACH (const stretch, s, *all)
        total_ns += s->busy_ns;
    RS_EACH (const stretch, s, *all) {
        const rs_group *group = group_of(inquiry, s->to);
        if (!group || !(rs_group_is(group, "ep") || rs_group_is(group, "tp_ep"))) {
            all->count = 0;
            return;
        }
        if (s->busy_ns * (double)all->count > next_to_nothing * total_ns && exchanges++ % 2)
            all->at[kept++] = *s;
    }
    all->count = exchanges % 2 ? 0 : kept;
}

static void keep_expert_stretches(const rs_inquiry *inquiry, const rs_rank *rank, stretches *all)
{
    if (!rank->kernels.products_ns.count) {
        keep_every_other(inquiry, all);
        return;
    }
    size_t kept = 0;
    RS_EACH (const stretch, s, *all)
        if (holds_product(inquiry, rank, s))
            all->at[kept++] = *s;
    all->count = kept;
}

static void add_turns(const rs_inquiry *inquiry, uint32_t leg, const stretches *own, size_t earlier_count,
                      rs_expert_rounds *found)
{
    uint32_t mark = inquiry->chain->legs[leg].first_mark;
    RS_EACH (const stretch, s, *own) {
        rs_turn turn = {.combine = s->to->seats[0].instance,
                        .leg = leg,
                        .first_mark = s->first_mark,
                        .end_mark = s->end_mark,
                        .earlier_ns = earlier_count == own->count
                                          ? found->turns.at[found->turns.count - earlier_count].work_ns
                                          : NAN,
                        .work_ns = rs_at_usual_speed(inquiry, leg, s->busy_ns)};
        for (; mark < s->first_mark; mark++) {
            double busy_ns = rs_at_usual_speed(inquiry, leg, inquiry->chain->busy_ns.at[mark]);
            turn.dense_ns += busy_ns;
            turn.longest_dense_ns = fmax(turn.longest_dense_ns, busy_ns);
        }
        mark = s->end_mark;
        RS_PUSH(found->turns, turn);
    }
}

static void gather_rounds(rs_expert_rounds *found)
{
    RS_SORT_BY_KEY(found->turns);
    for (size_t first = 0, end; first < found->turns.count; first = end) {
        end = RS_COUNT_UP_TO(found->turns, found->turns.at[first].combine);
        rs_round round = {&found->turns.at[first], &found->turns.at[first], (uint32_t)(end - first), 0, 0};
        RS_EACH (const rs_turn, turn, round) {
            round.busiest = turn->work_ns > round.busiest->work_ns ? turn : round.busiest;
            round.mean_ns += turn->work_ns / round.count;
            round.mean_dense_ns += turn->dense_ns / round.count;
        }
        if (round.count > 1 && round.mean_ns > 0)
            RS_PUSH(found->rounds, round);
    }
}

rs_expert_rounds rs_find_expert_rounds(const rs_inquiry *inquiry)
{
    rs_expert_rounds found = {0};
    stretches own = {0};
    for (uint32_t leg = 0; leg < rs_leg_count(inquiry); leg++) {
        const rs_rank *rank = rs_rank_of_leg(inquiry, leg);
        size_t earlier_count = leg % inquiry->chain->step_count ? own.count : 0;
        own.count = 0;
        if (!(rank->parts & RS_PART_KERNELS) || !rs_is_comparable(inquiry, leg))
            continue;
        list_stretches(inquiry, &inquiry->chain->legs[leg], &own);
        keep_expert_stretches(inquiry, rank, &own);
        add_turns(inquiry, leg, &own, earlier_count, &found);
    }
    RS_FREE(own);
    gather_rounds(&found);
    return found;
}

void rs_expert_rounds_free(rs_expert_rounds *found)
{
    RS_FREE(found->turns);
    RS_FREE(found->rounds);
}
