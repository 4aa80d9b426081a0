/* Experts with more tokens than the others of their group. Each combine waits for its own busiest rank, so
 * rounds are compared one by one: over a step, ranks that are hot in different layers look alike. */
#include "analyze/diagnosis/expert_rounds.h"
#include "analyze/diagnosis/kernels.h"

/* The rounds of one group in one step, filed under its first leg. */
typedef struct {
    double count, mean_ns;
    double excess_ns; /* of the busiest, beyond what noise gives */
} tally;

typedef struct {
    rs_inquiry *inquiry;
    size_t steps;
    rs_expert_rounds all;
    double noise; /* the relative deviation of a segment among a round's ranks */
    bool *uneven; /* of each peer set and step */
    RS_VEC(const rs_round *) charged;
} survey;

static double measure_noise(const rs_expert_rounds *all)
{
    rs_samples differences = {0};
    RS_EACH (const rs_round, round, all->rounds)
        for (const rs_turn *turn = round->at + 1; turn < round->at + round->count; turn++)
            if (turn->longest_dense_ns > 0 && turn[-1].longest_dense_ns > 0)
                rs_sample(&differences, log(turn->longest_dense_ns / turn[-1].longest_dense_ns) / sqrt(2));
    double noise = differences.count ? rs_deviation(&differences, 0) : 0;
    RS_FREE(differences);
    return noise;
}

/* The longest of equal turns, by noise alone: Blom's position of the largest of n normal samples, with
 * Tukey's approximation of its quantile. No balancing gets below that. */
static double even_busiest_ns(const survey *s, const rs_round *round)
{
    double position = (round->count - 0.375) / (round->count + 0.25);
    return round->mean_ns * (1 + s->noise * 4.91 * (pow(position, 0.14) - pow(1 - position, 0.14)));
}

/* For each rank, whether too much of its excess lies outside the experts: then it is slow, or has more input.
 * The caller frees the flags. */
static bool *find_otherwise_busy(const survey *s)
{
    const double least_in_experts = 0.7;
    size_t ranks = s->inquiry->chain->rank_count;
    struct {
        double experts_ns, dense_ns, usual_dense_ns;
    } *excess = rs_alloc(ranks, sizeof *excess);
    RS_EACH (const rs_round, round, s->all.rounds) {
        RS_EACH (const rs_turn, turn, *round) {
            excess[turn->leg / s->steps].experts_ns += fmax(turn->work_ns - round->mean_ns, 0);
            excess[turn->leg / s->steps].dense_ns += turn->dense_ns - round->mean_dense_ns;
            excess[turn->leg / s->steps].usual_dense_ns += round->mean_dense_ns;
        }
    }
    bool *busy = rs_alloc(ranks, sizeof *busy);
    for (size_t i = 0; i < ranks; i++)
        busy[i] = excess[i].dense_ns > s->inquiry->thresholds->outlier / 2 * excess[i].usual_dense_ns &&
                  excess[i].experts_ns < least_in_experts * (excess[i].experts_ns + excess[i].dense_ns);
    free(excess);
    return busy;
}

static bool *uneven_at(const survey *s, size_t leg)
{
    return &s->uneven[s->inquiry->peer_set[leg / s->steps] * s->steps + leg % s->steps];
}

/* Marks all of a group's steps if it is uneven in most, and else those that stand out by twice the limit. */
static void judge_group(const survey *s, const tally *steps, size_t first_leg)
{
    const double most_steps = 0.7, deviations = 4;
    double least = s->inquiry->thresholds->outlier, known = 0, raised = 0;
    tally whole = {0};
    for (const tally *step = steps; step < steps + s->steps; step++) {
        whole = (tally){whole.count + step->count, whole.mean_ns + step->mean_ns,
                        whole.excess_ns + step->excess_ns};
        known += step->count > 0;
        raised += step->excess_ns > least / 2 * step->mean_ns;
    }
    bool persists = known > 0 && raised >= most_steps * known &&
                    whole.excess_ns >= fmax(least, deviations * s->noise / sqrt(whole.count)) * whole.mean_ns;
    for (size_t i = 0; i < s->steps; i++)
        if (steps[i].count > 0)
            *uneven_at(s, first_leg + i) |=
                persists ||
                steps[i].excess_ns >=
                    fmax(2 * least, deviations * s->noise / sqrt(steps[i].count)) * steps[i].mean_ns;
}

/* One uneven group opens the case for its whole stage, as the next worst would hide the gain. */
static void charge_rounds(survey *s)
{
    bool *otherwise_busy = find_otherwise_busy(s);
    tally *tallies = rs_alloc(rs_leg_count(s->inquiry), sizeof *tallies);
    RS_EACH (const rs_round, round, s->all.rounds) {
        tally *own = &tallies[round->at->leg];
        own->count++;
        own->mean_ns += round->mean_ns;
        if (!otherwise_busy[round->busiest->leg / s->steps])
            own->excess_ns += round->busiest->work_ns - even_busiest_ns(s, round);
    }
    for (size_t leg = 0; leg < rs_leg_count(s->inquiry); leg += s->steps)
        judge_group(s, tallies + leg, leg);
    RS_EACH (const rs_round, round, s->all.rounds)
        if (*uneven_at(s, round->at->leg) && !otherwise_busy[round->busiest->leg / s->steps])
            RS_PUSH(s->charged, round);
    free(tallies);
    free(otherwise_busy);
}

/* An excess is a mark, and the factor that levels the computing before it. */
static void level_experts(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    (void)inquiry;
    RS_EACH (const rs_excess, excess, suspect->excesses)
        plan->busy_ns[excess->index] *= (float)excess->amount;
}

/* Draws the turns towards their mean, which keeps the total, until only noise is left. */
static void level_round(const survey *s, const rs_round *round, rs_suspect *suspect)
{
    double spread_ns = round->busiest->work_ns - round->mean_ns;
    double kept = spread_ns > 0 ? fmin((even_busiest_ns(s, round) - round->mean_ns) / spread_ns, 1) : 1;
    RS_EACH (const rs_turn, turn, *round) {
        double moved_ns = (1 - kept) * (turn->work_ns - round->mean_ns);
        s->inquiry->routed_ns[turn->leg] += moved_ns;
        suspect->in_step[turn->leg % s->steps] = true;
        for (uint32_t m = turn->first_mark; turn->work_ns > 0 && m < turn->end_mark; m++)
            RS_PUSH(suspect->excesses, (rs_excess){m, 1 - moved_ns / turn->work_ns});
    }
}

/* Those whose excess is comparable with the worst of their stage's, and no trifle beside the worst of all. */
static void name_culprits(const survey *s, rs_suspect *suspect)
{
    const double part_of_stage = 0.3, part_of_all = 0.15;
    const rs_inquiry *inquiry = s->inquiry;
    size_t ranks = inquiry->chain->rank_count;
    double *excess_ns = rs_alloc(ranks, sizeof *excess_ns), worst_ns = 0;
    double *stage_worst_ns = rs_alloc(inquiry->peer_sets.count, sizeof *stage_worst_ns);
    for (size_t i = 0; i < s->charged.count; i++) {
        double even_ns = even_busiest_ns(s, s->charged.at[i]);
        RS_EACH (const rs_turn, turn, *s->charged.at[i]) {
            size_t rank = turn->leg / s->steps, stage = inquiry->peer_set[rank];
            excess_ns[rank] += fmax(turn->work_ns - even_ns, 0);
            stage_worst_ns[stage] = fmax(stage_worst_ns[stage], excess_ns[rank]);
            worst_ns = fmax(worst_ns, excess_ns[rank]);
        }
    }
    for (size_t rank = 0; rank < ranks; rank++)
        if (excess_ns[rank] >=
            fmax(part_of_stage * stage_worst_ns[inquiry->peer_set[rank]], part_of_all * worst_ns))
            RS_PUSH(suspect->culprits, inquiry->cluster->ranks.at[rank].id);
    free(excess_ns);
    free(stage_worst_ns);
}

/* Whether the busiest ranks had less than a third of their excess in the same rounds of the step before. */
static bool changes_hands(const survey *s)
{
    double now_ns = 0, earlier_ns = 0;
    for (size_t i = 0; i < s->charged.count; i++) {
        const rs_round *round = s->charged.at[i];
        double mean_ns = 0;
        RS_EACH (const rs_turn, turn, *round)
            mean_ns += turn->earlier_ns / round->count;
        if (isnan(mean_ns) || !*uneven_at(s, round->busiest->leg - 1))
            continue;
        now_ns += round->busiest->work_ns - round->mean_ns;
        earlier_ns += round->busiest->earlier_ns - mean_ns;
    }
    return now_ns > 0 && 3 * earlier_ns < now_ns;
}

/* The mean over the groups and the steps that it hits. Sets the ceiling too. */
static void show_imbalance(const survey *s, rs_finding *finding)
{
    const rs_inquiry *inquiry = s->inquiry;
    rs_evidence shown = {.kind = RS_SHOWN_BY_EXPERTS};
    double *excess_ns = rs_alloc(rs_leg_count(inquiry), sizeof *excess_ns), count = 0;
    double *worst_ns = rs_alloc(s->steps, sizeof *worst_ns);
    bool *counted = rs_alloc(rs_leg_count(inquiry), sizeof *counted);
    for (size_t i = 0; i < s->charged.count; i++) {
        const rs_round *round = s->charged.at[i];
        const rs_instance *combine = &inquiry->chain->matching->instances.at[round->at->combine];
        size_t leg = round->at->leg;
        shown.measured += round->busiest->work_ns;
        shown.reference += round->mean_ns;
        shown.subject = shown.subject ? shown.subject : rs_group_role(inquiry, combine->group);
        count += !counted[leg];
        counted[leg] = true;
        excess_ns[leg] += round->busiest->work_ns - round->mean_ns;
        worst_ns[leg % s->steps] = fmax(worst_ns[leg % s->steps], excess_ns[leg]);
        if (combine->absent && finding->confidence > RS_MEDIUM_CONFIDENCE)
            finding->confidence = RS_MEDIUM_CONFIDENCE;
    }
    shown.measured /= count;
    shown.reference /= count;
    RS_PUSH(finding->evidence, shown);
    finding->ceiling_ns = rs_mean_step(inquiry, worst_ns, NULL);
    free(excess_ns);
    free(worst_ns);
    free(counted);
}

static void show_worst_round(const survey *s, rs_finding *finding)
{
    const rs_round *worst = s->charged.at[0];
    for (size_t i = 1; i < s->charged.count; i++) {
        const rs_round *round = s->charged.at[i];
        if (round->busiest->work_ns - round->mean_ns > worst->busiest->work_ns - worst->mean_ns)
            worst = round;
    }
    int32_t id = rs_rank_of_leg(s->inquiry, worst->busiest->leg)->id;
    RS_PUSH(
        finding->evidence,
        (rs_evidence){RS_SHOWN_BY_ROUND, worst->busiest->work_ns, worst->mean_ns,
                      .ranks = rs_rank_list_of(s->inquiry->arena, &(rs_ranks){&id, 1, 1}),
                      .number = (int32_t)s->inquiry->chain->marks.at[worst->busiest->end_mark - 1].slot + 1});
}

/* Shapes are kept by step, so they can confirm only ranks that are busier over a whole one. */
static void show_tokens(const survey *s, rs_suspect *suspect)
{
    const rs_inquiry *inquiry = s->inquiry;
    rs_finding *finding = &suspect->finding;
    rs_evidence shown = {.kind = RS_SHOWN_BY_TOKENS,
                         .ranks = rs_rank_list_of(inquiry->arena, &suspect->culprits)};
    double *elements = rs_alloc(rs_leg_count(inquiry), sizeof *elements), work_ns = 0, mean_ns = 0;
    for (size_t leg = 0; leg < rs_leg_count(inquiry); leg++)
        elements[leg] = rs_routed_elements(inquiry, leg);
    for (size_t i = 0; i < s->charged.count; i++) {
        const rs_round *round = s->charged.at[i];
        double mean = 0;
        RS_EACH (const rs_turn, turn, *round)
            mean += elements[turn->leg] / round->count;
        RS_EACH (const rs_turn, turn, *round) {
            if (isnan(mean) || !rs_ranks_contain(&suspect->culprits, rs_rank_of_leg(inquiry, turn->leg)->id))
                continue;
            shown.measured += elements[turn->leg];
            shown.reference += mean;
            work_ns += turn->work_ns;
            mean_ns += round->mean_ns;
        }
    }
    free(elements);
    if (!(mean_ns > 0)) {
        finding->confidence = RS_LOW_CONFIDENCE;
    } else if (finding->form != RS_ROTATING && work_ns / mean_ns - 1 >= inquiry->thresholds->outlier) {
        RS_PUSH(finding->evidence, shown);
        if (2 * (shown.measured / shown.reference - 1) < work_ns / mean_ns - 1) {
            finding->form = RS_CAUSE_UNCLEAR;
            finding->confidence = RS_LOW_CONFIDENCE;
        }
    }
}

void rs_suspect_experts(rs_inquiry *inquiry)
{
    survey s = {
        .inquiry = inquiry, .steps = inquiry->chain->step_count, .all = rs_find_expert_rounds(inquiry)};
    s.uneven = rs_alloc(inquiry->peer_sets.count * s.steps, sizeof *s.uneven);
    s.noise = measure_noise(&s.all);
    charge_rounds(&s);
    if (s.charged.count) {
        rs_suspect *suspect = rs_add_suspect(inquiry, RS_EXPERT_IMBALANCE, level_experts);
        for (size_t i = 0; i < s.charged.count; i++)
            level_round(&s, s.charged.at[i], suspect);
        name_culprits(&s, suspect);
        suspect->finding.form = changes_hands(&s) ? RS_ROTATING : RS_USUAL_FORM;
        show_imbalance(&s, &suspect->finding);
        show_worst_round(&s, &suspect->finding);
        show_tokens(&s, suspect);
    }
    RS_FREE(s.charged);
    free(s.uneven);
    rs_expert_rounds_free(&s.all);
}
