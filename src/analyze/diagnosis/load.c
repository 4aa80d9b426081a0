#include "analyze/diagnosis/load.h"

#include "analyze/diagnosis/rank_repairs.h"
#include "analyze/diagnosis/segments.h"

/* The peers of one step. */
typedef struct {
    const rs_inquiry *inquiry;
    const rs_indexes *ranks;
    size_t step;
    const bool *heavy;   /* a table */
    double share_ns;     /* that each gets of the extra work */
    double levelled;     /* the heaviest leg's work afterwards, over before */
    uint32_t call_count; /* of that leg */
} crew;

static const rs_leg *leg_of(const crew *c, uint32_t rank)
{
    return rs_leg_at(c->inquiry->chain, rank, c->step);
}

static bool has_heavy_member(const crew *c, const rs_instance *instance)
{
    for (uint32_t i = 0; i < instance->count; i++)
        if (c->heavy[rs_member(c->inquiry->chain->matching, instance, i)->rank *
                         c->inquiry->chain->step_count +
                     c->step])
            return true;
    return false;
}

/* Longer inputs make larger messages. Those at one place of the step are brought to their mean; an all-to-all
 * that all peers share has no lighter one to go by, and shrinks like the work. */
static void level_place(const crew *c, uint32_t place, int8_t *burdened, rs_plan *plan)
{
    const rs_matching *matching = c->inquiry->chain->matching;
    double sums_ns[2] = {0, 0}, counts[2] = {0, 0};
    for (int pass = 0; pass < 2; pass++) {
        RS_EACH (const uint32_t, rank, *c->ranks) {
            if (leg_of(c, *rank)->call_count != c->call_count)
                continue;
            const rs_call *call = &matching->calls.at[leg_of(c, *rank)->first_call + place];
            const rs_instance *instance = rs_instance_of(matching, call);
            int8_t *state = &burdened[call->seats[0].instance];
            *state = (int8_t)(*state ? *state : has_heavy_member(c, instance) ? 1 : -1);
            size_t side = *state > 0;
            if (!pass) {
                sums_ns[side] += instance->transfer_ns;
                counts[side]++;
            } else if (sums_ns[0] > 0 && sums_ns[1] * counts[0] > sums_ns[0] * counts[1]) {
                plan->transfer_scales[call->seats[0].instance] =
                    (float)((sums_ns[0] + sums_ns[1]) / (counts[0] + counts[1]) /
                            (sums_ns[side] / counts[side]));
            } else if (!counts[0] && call->kind == RS_COMM_ALL_TO_ALL) {
                plan->transfer_scales[call->seats[0].instance] = (float)c->levelled;
            }
        }
    }
}

static void level_crew(const crew *c, int8_t *burdened, rs_plan *plan)
{
    RS_EACH (const uint32_t, rank, *c->ranks) {
        double busy_ns = rs_leg_total(leg_of(c, *rank), plan->busy_ns);
        if (busy_ns > 0)
            rs_plan_scale_leg(leg_of(c, *rank), plan->busy_ns, 1 + c->share_ns / busy_ns);
    }
    for (uint32_t place = 0; place < c->call_count; place++)
        level_place(c, place, burdened, plan);
}

/* The legs of the culprits, as a table that the caller frees. */
static bool *heavy_legs(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    bool *heavy = rs_alloc(rs_leg_count(inquiry), sizeof *heavy);
    RS_EACH (const rs_excess, excess, suspect->excesses)
        heavy[excess->index] =
            rs_ranks_contain(&suspect->culprits, rs_rank_of_leg(inquiry, excess->index)->id);
    return heavy;
}

void rs_repair_load(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    const rs_chain *chain = inquiry->chain;
    size_t steps = chain->step_count, count = inquiry->peer_sets.count * steps;
    crew *crews = rs_alloc(count, sizeof *crews);
    const rs_excess **worst = rs_alloc(count, sizeof *worst);
    bool *heavy = heavy_legs(inquiry, suspect);
    int8_t *burdened = rs_alloc(chain->matching->instances.count, sizeof *burdened); /* 0 until it is known */
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        size_t number = inquiry->peer_set[excess->index / steps] * steps + excess->index % steps;
        rs_trim_segments(inquiry, excess->index, chain->busy_ns.at, excess->amount, plan->busy_ns);
        crews[number].share_ns += excess->amount / (double)rs_peers_of_leg(inquiry, excess->index)->count;
        worst[number] = !worst[number] || excess->amount > worst[number]->amount ? excess : worst[number];
    }
    for (size_t i = 0; i < count; i++) {
        if (!worst[i])
            continue;
        const rs_leg *leg = &chain->legs[worst[i]->index];
        crews[i] = (crew){
            inquiry,           &inquiry->peer_sets.at[i / steps],
            i % steps,         heavy,
            crews[i].share_ns, rs_clamp(1 - (worst[i]->amount - crews[i].share_ns) / leg->busy_ns, 0, 1),
            leg->call_count};
        level_crew(&crews[i], burdened, plan);
    }
    free(crews);
    free(worst);
    free(heavy);
    free(burdened);
}

/* The computing that does not lie between a dispatch and a combine all-to-all. */
static double dense_work(const rs_inquiry *inquiry, size_t index)
{
    const rs_chain *chain = inquiry->chain;
    const rs_leg *leg = &chain->legs[index];
    double busy_ns = 0;
    bool in_experts = false;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++) {
        const rs_call *call = chain->marks.at[m].kind == RS_MARK_ISSUE
                                  ? &chain->matching->calls.at[chain->marks.at[m].call]
                                  : NULL;
        const rs_group *group = call ? rs_group_at(chain->matching, call->group) : NULL;
        busy_ns += in_experts ? 0 : chain->busy_ns.at[m];
        in_experts ^=
            call && call->kind == RS_COMM_ALL_TO_ALL && (!group || !group->kind || strstr(group->kind, "ep"));
    }
    return busy_ns / (isnan(inquiry->speeds[index]) ? 1 : inquiry->speeds[index]);
}

/* Over its peers', which `usual_ns` keeps for each set and step. */
static double dense_excess(const rs_inquiry *inquiry, size_t leg, double *usual_ns)
{
    size_t steps = inquiry->chain->step_count;
    double *known_ns = &usual_ns[inquiry->peer_set[leg / steps] * steps + leg % steps];
    if (!*known_ns) {
        rs_samples peers = {0};
        RS_EACH (const uint32_t, rank, *rs_peers_of_leg(inquiry, leg))
            if (rs_is_comparable(inquiry, *rank * steps + leg % steps))
                rs_sample(&peers, dense_work(inquiry, *rank * steps + leg % steps));
        *known_ns = rs_low_median(&peers);
        RS_FREE(peers);
    }
    return dense_work(inquiry, leg) / *known_ns - 1;
}

void rs_spare_expert_hosts(const rs_inquiry *inquiry, rs_suspect *suspect)
{
    const double least_part = 0.3;
    size_t steps = inquiry->chain->step_count;
    double(*sums)[2] = rs_alloc(inquiry->chain->rank_count, sizeof *sums), most = 0;
    double *usual_ns = rs_alloc(inquiry->peer_sets.count * steps, sizeof *usual_ns);
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        sums[excess->index / steps][0] += dense_excess(inquiry, excess->index, usual_ns);
        sums[excess->index / steps][1]++;
    }
    for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        most = fmax(most, sums[rank][0] / sums[rank][1]);
    suspect->culprits.count = 0;
    for (size_t rank = 0; rank < inquiry->chain->rank_count; rank++)
        if (sums[rank][1] &&
            !(most >= inquiry->thresholds->outlier && sums[rank][0] / sums[rank][1] < least_part * most))
            RS_PUSH(suspect->culprits, inquiry->cluster->ranks.at[rank].id);
    free(sums);
    free(usual_ns);
}
