#include "analyze/diagnosis/load.h"

#include "analyze/diagnosis/outliers.h"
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
        if (c->heavy && c->heavy[rs_member(c->inquiry->chain->matching, instance, i)->rank *
                                     c->inquiry->chain->step_count +
                                 c->step])
            return true;
    return false;
}

/* The transfers at one place of the step, without and with a heavy member. */
typedef struct {
    double sums_ns[2], counts[2];
} place;

enum { MOST_GROUPS = 8 };

/* A call's place is its turn within its group, since overlap shuffles the groups' calls among each other.
 * Groups are told by their shape; `shapes` lists those met so far. NULL for a call beyond the table. */
static place *place_of(const crew *c, const rs_instance *instance, int64_t *shapes, uint32_t *turns,
                       place *places)
{
    const rs_group *group = rs_group_at(c->inquiry->chain->matching, instance->group);
    int64_t shape =
        1 + instance->is_pair + (group ? ((int64_t)group->members.stride << 32 | group->least_size) * 2 : 0);
    size_t row = 0;
    while (row < MOST_GROUPS && shapes[row] && shapes[row] != shape)
        row++;
    if (row == MOST_GROUPS)
        return NULL;
    shapes[row] = shape;
    return &places[row * c->call_count + turns[row]++];
}

/* Longer inputs make larger messages. Those at one place are brought to their mean; an all-to-all that all
 * peers share has no lighter one to go by, and shrinks like the work. */
static float levelling_factor(const crew *c, const place *at, size_t side, rs_comm_kind kind)
{
    const double *sums_ns = at->sums_ns, *counts = at->counts;
    if (sums_ns[0] > 0 && sums_ns[1] * counts[0] > sums_ns[0] * counts[1])
        return (float)((sums_ns[0] + sums_ns[1]) / (counts[0] + counts[1]) / (sums_ns[side] / counts[side]));
    return counts[0] == 0 && kind == RS_COMM_ALL_TO_ALL ? (float)c->levelled : NAN;
}

static void level_traffic(const crew *c, int8_t *burdened, rs_plan *plan)
{
    const rs_matching *matching = c->inquiry->chain->matching;
    place *places = rs_alloc((size_t)MOST_GROUPS * c->call_count, sizeof *places);
    int64_t shapes[MOST_GROUPS] = {0};
    for (int pass = 0; pass < 2; pass++) {
        RS_EACH (const uint32_t, rank, *c->ranks) {
            const rs_leg *leg = leg_of(c, *rank);
            uint32_t turns[MOST_GROUPS] = {0};
            for (uint32_t i = 0; leg->call_count == c->call_count && i < leg->call_count; i++) {
                const rs_call *call = &matching->calls.at[leg->first_call + i];
                const rs_instance *instance = rs_instance_of(matching, call);
                place *at = place_of(c, instance, shapes, turns, places);
                int8_t *state = &burdened[call->seats[0].instance];
                if (!*state)
                    *state = has_heavy_member(c, instance) ? 1 : -1;
                float factor = at && pass ? levelling_factor(c, at, *state > 0, call->kind) : NAN;
                if (!isnan(factor))
                    plan->transfer_scales[call->seats[0].instance] = factor;
                if (at && !pass) {
                    at->sums_ns[*state > 0] += instance->transfer_ns;
                    at->counts[*state > 0]++;
                }
            }
        }
    }
    free(places);
}

static void level_crew(const crew *c, int8_t *burdened, rs_plan *plan)
{
    RS_EACH (const uint32_t, rank, *c->ranks) {
        double busy_ns = rs_leg_total(leg_of(c, *rank), plan->busy_ns);
        if (busy_ns > 0)
            rs_plan_scale_leg(leg_of(c, *rank), plan->busy_ns, 1 + c->share_ns / busy_ns);
    }
    level_traffic(c, burdened, plan);
}

void rs_repair_load(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    const rs_chain *chain = inquiry->chain;
    size_t steps = chain->step_count, count = inquiry->peer_sets.count * steps;
    crew *crews = rs_alloc(count, sizeof *crews);
    const rs_excess **worst = rs_alloc(count, sizeof *worst);
    const bool *heavy = suspect->heavy_legs;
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
        busy_ns += in_experts ? 0 : chain->busy_ns.at[m];
        if (chain->marks.at[m].kind != RS_MARK_ISSUE)
            continue;
        const rs_call *call = &chain->matching->calls.at[chain->marks.at[m].call];
        const rs_group *group = rs_group_at(chain->matching, call->group);
        in_experts ^=
            call->kind == RS_COMM_ALL_TO_ALL && (!group || !group->kind || strstr(group->kind, "ep"));
    }
    return rs_at_usual_speed(inquiry, index, busy_ns);
}

/* Over its peers', which `usual_ns` keeps for each set and step. */
static double dense_excess(const rs_inquiry *inquiry, size_t leg, double *usual_ns)
{
    size_t steps = inquiry->chain->step_count;
    double *known_ns = &usual_ns[inquiry->peer_set[leg / steps] * steps + leg % steps];
    if (*known_ns == 0) {
        rs_samples peers = {0};
        RS_EACH (const uint32_t, rank, *rs_peers_of_leg(inquiry, leg))
            if (rs_is_comparable(inquiry, *rank * steps + leg % steps))
                rs_sample(&peers, dense_work(inquiry, *rank * steps + leg % steps));
        *known_ns = rs_low_median(&peers);
        RS_FREE(peers);
    }
    return dense_work(inquiry, leg) / *known_ns - 1;
}

/* A table of the suspect's legs' dense work over their peers', with 1 for all others. The caller frees it. */
static double *dense_ratios(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    double *ratios = rs_alloc(rs_leg_count(inquiry), sizeof *ratios);
    double *usual_ns = rs_alloc(inquiry->peer_sets.count * inquiry->chain->step_count, sizeof *usual_ns),
           highest = 0;
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        ratios[leg] = rs_is_comparable(inquiry, leg) ? 1 : NAN;
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        ratios[excess->index] = 1 + dense_excess(inquiry, excess->index, usual_ns);
        highest = fmax(highest, ratios[excess->index]);
    }
    /* When all of the extra work lies in the experts, it is the whole work that tells. */
    RS_EACH (const rs_excess, excess, suspect->excesses)
        if (!(highest >= 1 + inquiry->thresholds->outlier))
            ratios[excess->index] = 1 + excess->amount / inquiry->chain->legs[excess->index].busy_ns;
    free(usual_ns);
    return ratios;
}

void rs_find_heavy_ranks(const rs_inquiry *inquiry, rs_suspect *suspect)
{
    const double least_part = 0.3, most_steps = 0.9;
    size_t ranks = inquiry->chain->rank_count, steps = inquiry->chain->step_count;
    double *ratios = dense_ratios(inquiry, suspect);
    size_t *worst = rs_worst_units(ratios, ranks, steps, NULL), *counts = rs_alloc(ranks, sizeof *counts),
           most = 0;
    bool *heavy = rs_arena_alloc(inquiry->arena, rs_leg_count(inquiry), sizeof *heavy);
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        size_t leg = excess->index, step = leg % steps;
        heavy[leg] = worst[step] == SIZE_MAX ||
                     !(ratios[leg] - 1 < least_part * (ratios[worst[step] * steps + step] - 1));
        counts[leg / steps] += heavy[leg];
        most = counts[leg / steps] > most ? counts[leg / steps] : most;
    }
    bool lasts = (double)most >= most_steps * (double)inquiry->diagnosis->step_count;
    if (!lasts && rs_takes_turns(ratios, steps, worst, 1 + inquiry->thresholds->outlier / 2))
        suspect->finding.form = RS_ROTATING;
    suspect->heavy_legs = heavy;
    suspect->culprits.count = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        if (counts[rank] && (!lasts || 2 * counts[rank] >= most))
            RS_PUSH(suspect->culprits, inquiry->cluster->ranks.at[rank].id);
    free(ratios);
    free(worst);
    free(counts);
}
