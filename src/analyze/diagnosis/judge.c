/* What each suspect costs. Gains do not add up, since two slow ranks hide each other; so each is repaired
 * alone, and again after all the others. */
#include "analyze/diagnosis/inquiry.h"

#include "base/sort.h"

enum { MOST_SUSPECTS = 16, ENOUGH_STEPS = 3 };

typedef struct {
    rs_inquiry *inquiry;
    rs_plan *plan;
    rs_replay *replay;
    double *baseline_ns, *repaired_ns, *gains_ns; /* of each step */
    float *lengths_ns, *lost_ns;                  /* of each call */
} court;

/* The lengths that gains count from. */
static void reset(const court *c)
{
    rs_plan_reset(c->inquiry->chain, c->plan);
    rs_plan_forget_absent(c->inquiry->chain, c->plan);
    RS_EACH (const rs_suspect, suspect, c->inquiry->suspects)
        for (size_t i = 0; suspect->keeps_hidden_waits && i < suspect->excesses.count; i++)
            c->plan->hidden_ns[suspect->excesses.at[i].index] = (float)suspect->excesses.at[i].amount;
}

static const double *run(const court *c)
{
    rs_replay_run(c->inquiry->chain, c->plan, c->replay);
    return c->replay->step_ns;
}

static const double *gains_between(const court *c, const double *before_ns, const double *after_ns)
{
    for (size_t step = 0; step < c->inquiry->chain->step_count; step++)
        c->gains_ns[step] = before_ns[step] - after_ns[step];
    return c->gains_ns;
}

static const double *gains_of(const court *c, const rs_suspect *suspect, rs_repair_fn *repair)
{
    reset(c);
    repair(c->inquiry, suspect, c->plan);
    return gains_between(c, c->baseline_ns, run(c));
}

static const double *run_repairs(const court *c, const rs_suspect *except)
{
    reset(c);
    RS_EACH (const rs_suspect, suspect, c->inquiry->suspects)
        if (suspect != except)
            suspect->repair(c->inquiry, suspect, c->plan);
    return run(c);
}

static void measure_calls(const court *c, float *lengths_ns)
{
    for (uint32_t i = 0; i < c->inquiry->chain->matching->calls.count; i++)
        lengths_ns[i] =
            (float)(rs_replay_end(c->inquiry->chain, c->plan, c->replay, i) - c->replay->ready_ns[i]);
}

static size_t count_steps(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    size_t count = 0;
    for (size_t step = 0; step < inquiry->chain->step_count; step++)
        count += suspect->in_step[step] && inquiry->selected[step];
    return count;
}

/* A fault of some steps must matter in those, and be more than a blip in the whole capture. */
static bool matters(const rs_inquiry *inquiry, const rs_suspect *suspect, double gain_ns)
{
    const rs_fidelity *replay = &inquiry->diagnosis->replay;
    double least_ns = inquiry->diagnosis->step_ns *
                      fmax(inquiry->thresholds->gain, replay->predicts ? 2 * fabs(replay->error) : 0);
    double share = (double)count_steps(inquiry, suspect) / (double)inquiry->diagnosis->step_count;
    return isnan(least_ns) || gain_ns >= least_ns * fmax(share, 0.5);
}

static bool is_replayed(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    bool by_legs = rs_fault_is(suspect->finding.fault, RS_OF_LEGS) && !suspect->keeps_hidden_waits;
    RS_EACH (const rs_excess, excess, suspect->excesses)
        if (!by_legs || inquiry->chain->legs[excess->index].call_count)
            return inquiry->diagnosis->replay.predicts && inquiry->diagnosis->replay.ties_ranks;
    return false;
}

static void try_alone(const court *c, rs_suspect *suspect)
{
    rs_inquiry *inquiry = c->inquiry;
    rs_finding *finding = &suspect->finding;
    rs_ranks_make_set(&suspect->culprits);
    finding->gain_ns = finding->gain_in_steps_ns = finding->gain_after_others_ns = finding->uncertainty_ns =
        NAN;
    if (!is_replayed(inquiry, suspect))
        return;
    finding->gain_ns = fmax(rs_mean_step(inquiry, gains_of(c, suspect, suspect->repair), NULL), 0);
    finding->gain_in_steps_ns =
        finding->gain_ns * (double)inquiry->diagnosis->step_count / (double)count_steps(inquiry, suspect);
    if (!matters(inquiry, suspect, finding->gain_ns))
        return;
    measure_calls(c, c->lost_ns);
    for (size_t i = 0; i < inquiry->chain->matching->calls.count; i++)
        c->lost_ns[i] = c->lengths_ns[i] - c->lost_ns[i];
    if (finding->form != RS_ROTATING)
        rs_trace_victims(inquiry, suspect, c->lost_ns);
    finding->uncertainty_ns = fabs(inquiry->diagnosis->replay.error) * inquiry->diagnosis->step_ns;
    if (suspect->second_opinion)
        finding->uncertainty_ns =
            fmax(finding->uncertainty_ns,
                 fabs(rs_mean_step(inquiry, gains_of(c, suspect, suspect->second_opinion), NULL) -
                      finding->gain_ns));
}

static bool can_join(const rs_suspect *a, const rs_suspect *b)
{
    return a->finding.fault == b->finding.fault && a->repair == b->repair && a->finding.form != RS_ROTATING &&
           b->finding.form != RS_ROTATING;
}

static void remove_suspect(rs_inquiry *inquiry, size_t index)
{
    rs_suspect *at = inquiry->suspects.at;
    memmove(at + index, at + index + 1, (--inquiry->suspects.count - index) * sizeof *at);
}

static int by_falling_ceiling(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_suspect *)b)->finding.ceiling_ns, ((const rs_suspect *)a)->finding.ceiling_ns);
}

/* Each costs replays, so beyond the worst few, those of one fault go together. */
static void limit_suspects(rs_inquiry *inquiry)
{
    enum { KEPT_APART = MOST_SUSPECTS / 2 };
    RS_SORT(inquiry->suspects, by_falling_ceiling, NULL);
    rs_suspect *at = inquiry->suspects.at;
    size_t kept = KEPT_APART;
    if (inquiry->suspects.count <= MOST_SUSPECTS)
        return;
    for (size_t i = KEPT_APART; i < inquiry->suspects.count; i++) {
        size_t host = KEPT_APART;
        while (host < kept && !can_join(&at[host], &at[i]))
            host++;
        if (host < kept)
            rs_join_suspects(inquiry, &at[host], &at[i]);
        else
            at[kept++] = at[i];
    }
    inquiry->suspects.count = kept;
}

/* Suspects of one fault that are about equally bad, and gain nothing singly, are one finding. */
static void join_hidden(const court *c)
{
    const double alike = 0.5;
    rs_inquiry *inquiry = c->inquiry;
    for (size_t i = 0; i < inquiry->suspects.count; i++) {
        rs_suspect *first = &inquiry->suspects.at[i];
        size_t count = inquiry->suspects.count;
        if (isnan(first->finding.gain_ns) || matters(inquiry, first, first->finding.gain_ns))
            continue;
        for (size_t j = i + 1; j < inquiry->suspects.count; j++) {
            rs_suspect *other = &inquiry->suspects.at[j];
            if (can_join(first, other) && !matters(inquiry, other, other->finding.gain_ns) &&
                other->finding.ceiling_ns >= alike * first->finding.ceiling_ns) {
                rs_join_suspects(inquiry, first, other);
                remove_suspect(inquiry, j--);
            }
        }
        if (inquiry->suspects.count < count)
            try_alone(c, first);
    }
}

static void try_after_others(const court *c)
{
    rs_inquiry *inquiry = c->inquiry;
    memcpy(c->repaired_ns, run_repairs(c, NULL), inquiry->chain->step_count * sizeof(double));
    RS_EACH (rs_suspect, suspect, inquiry->suspects)
        if (!isnan(suspect->finding.gain_ns))
            suspect->finding.gain_after_others_ns = fmax(
                rs_mean_step(inquiry, gains_between(c, run_repairs(c, suspect), c->repaired_ns), NULL), 0);
}

static rs_confidence confidence_of(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    const double close_replay = 0.02;
    const rs_fidelity *replay = &inquiry->diagnosis->replay;
    size_t steps = count_steps(inquiry, suspect);
    rs_confidence most =
        steps < ENOUGH_STEPS || isnan(suspect->finding.gain_ns) ? RS_MEDIUM_CONFIDENCE : RS_HIGH_CONFIDENCE;
    if ((steps == 1 && inquiry->diagnosis->step_count >= ENOUGH_STEPS) ||
        fmax(fabs(replay->error), replay->end_error) > close_replay)
        most = RS_LOW_CONFIDENCE;
    if (inquiry->cluster->strategy.contradicted)
        most = RS_LOW_CONFIDENCE;
    return suspect->finding.confidence < most ? suspect->finding.confidence : most;
}

static bool is_guilty(const rs_inquiry *inquiry, const rs_suspect *suspect)
{
    const rs_finding *finding = &suspect->finding;
    /* What another fault hides is a prediction upon a prediction, and a step or two are thin ground for it.
     */
    double hidden_ns = (finding->form == RS_ROTATING ? 0 : finding->gain_after_others_ns) /
                       (count_steps(inquiry, suspect) < ENOUGH_STEPS ? 3 : 1);
    return matters(inquiry, suspect,
                   isnan(finding->gain_ns) ? finding->ceiling_ns : fmax(finding->gain_ns, hidden_ns));
}

static void pronounce(rs_inquiry *inquiry, rs_suspect *suspect, rs_findings *list)
{
    rs_finding *finding = &suspect->finding;
    finding->confidence = confidence_of(inquiry, suspect);
    if (finding->form != RS_ROTATING)
        finding->ranks = rs_rank_list_of(inquiry->arena, &suspect->culprits);
    bool in_all = count_steps(inquiry, suspect) >= inquiry->diagnosis->step_count;
    for (size_t step = 0; !in_all && step < inquiry->chain->step_count; step++)
        if (suspect->in_step[step])
            RS_PUSH(finding->steps, inquiry->cluster->step_ids.at[step]);
    RS_PUSH(*list, *finding);
    *finding = (rs_finding){0};
    rs_suspect_free(suspect);
}

static int by_falling_gain(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_finding *x = a, *y = b;
    if (isnan(x->gain_ns) != isnan(y->gain_ns))
        return isnan(x->gain_ns) ? 1 : -1;
    double first = isnan(x->gain_ns) ? x->ceiling_ns : x->gain_ns,
           second = isnan(y->gain_ns) ? y->ceiling_ns : y->gain_ns;
    if (first != second)
        return RS_ORDER(second, first);
    return RS_ORDER(y->gain_after_others_ns, x->gain_after_others_ns);
}

/* Behind a late host, faster kernels only leave longer gaps, which the replay does not model. */
static void doubt_host_bound_gains(const rs_inquiry *inquiry)
{
    RS_EACH (rs_suspect, suspect, inquiry->suspects) {
        if (!rs_fault_is(suspect->finding.fault, RS_OF_KERNELS))
            continue;
        RS_EACH (const rs_suspect, host, inquiry->suspects) {
            if (host->finding.fault == RS_SLOW_HOST && host->finding.form != RS_STALL &&
                host->finding.form != RS_ROTATING &&
                rs_ranks_contain(&host->culprits, suspect->culprits.at[0]))
                suspect->finding.uncertainty_ns = suspect->finding.gain_ns;
        }
    }
}

static void set_baseline(const court *c)
{
    rs_inquiry *inquiry = c->inquiry;
    bool hides_waits = false;
    RS_EACH (const rs_instance, instance, inquiry->chain->matching->instances)
        hides_waits |= instance->hidden_ns > 0;
    if (hides_waits) {
        reset(c);
        run(c);
    }
    memcpy(c->baseline_ns, c->replay->step_ns, inquiry->chain->step_count * sizeof(double));
    measure_calls(c, c->lengths_ns);
}

void rs_judge_suspects(rs_inquiry *inquiry, rs_plan *plan, rs_replay *replay)
{
    rs_diagnosis *diagnosis = inquiry->diagnosis;
    size_t steps = inquiry->chain->step_count, calls = inquiry->chain->matching->calls.count;
    if (!inquiry->suspects.count)
        return;
    court c = {inquiry,
               plan,
               replay,
               rs_alloc(steps, sizeof(double)),
               rs_alloc(steps, sizeof(double)),
               rs_alloc(steps, sizeof(double)),
               rs_alloc(calls, sizeof(float)),
               rs_alloc(calls, sizeof(float))};
    limit_suspects(inquiry);
    set_baseline(&c);
    RS_EACH (rs_suspect, suspect, inquiry->suspects)
        try_alone(&c, suspect);
    join_hidden(&c);
    if (inquiry->suspects.count > 1 && diagnosis->replay.predicts && diagnosis->replay.ties_ranks)
        try_after_others(&c);
    doubt_host_bound_gains(inquiry);
    size_t tried = inquiry->suspects.count;
    for (size_t i = 0; i < inquiry->suspects.count; i++) {
        if (!is_guilty(inquiry, &inquiry->suspects.at[i])) {
            pronounce(inquiry, &inquiry->suspects.at[i], &diagnosis->latent);
            remove_suspect(inquiry, i--);
        }
    }
    if (inquiry->suspects.count > 1 && diagnosis->replay.predicts && diagnosis->replay.ties_ranks)
        diagnosis->joint_gain_ns = rs_mean_step(
            inquiry,
            gains_between(&c, c.baseline_ns,
                          tried == inquiry->suspects.count ? c.repaired_ns : run_repairs(&c, NULL)),
            NULL);
    RS_EACH (rs_suspect, suspect, inquiry->suspects) {
        suspect->finding.gain_after_others_ns =
            inquiry->suspects.count > 1 ? suspect->finding.gain_after_others_ns : NAN;
        pronounce(inquiry, suspect, &diagnosis->findings);
    }
    RS_SORT(diagnosis->findings, by_falling_gain, NULL);
    free(c.baseline_ns);
    free(c.repaired_ns);
    free(c.gains_ns);
    free(c.lengths_ns);
    free(c.lost_ns);
}
