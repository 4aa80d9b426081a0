/* undo.c: sizes the suspects by undoing them, one after another, in a replay of the slower run. */
#include "analyze/comparison/suspects.h"

#include "base/sort.h"

/* A rank's mean length before each call of a step. Empty when its steps differ in their calls. */
static rs_samples slot_means(const rs_compared *run, uint32_t rank, const float *lengths_ns)
{
    rs_samples means = {0};
    double steps = 0;
    for (uint32_t step = 0; step < run->chain->step_count; step++) {
        const rs_leg *leg = rs_leg_at(run->chain, rank, step);
        if (!rs_counts_step(run, step) || !leg->mark_count)
            continue;
        if (steps++ > 0 && means.count != leg->call_count + 1) {
            RS_FREE(means);
            break;
        }
        while (means.count <= leg->call_count)
            RS_PUSH(means, 0);
        for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
            means.at[run->chain->marks.at[m].slot] += lengths_ns[m];
    }
    RS_EACH (double, mean, means)
        *mean /= steps;
    return means;
}

static void take_evenly(const rs_leg *leg, float *lengths_ns, double amount_ns)
{
    double all_ns = 0;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        all_ns += lengths_ns[m];
    if (all_ns > 0)
        rs_plan_scale_leg(leg, lengths_ns, rs_greater(1 - amount_ns / all_ns, 0));
    else if (amount_ns < 0)
        lengths_ns[leg->first_mark] = (float)-amount_ns;
}

/* Takes time off where the step has grown, or adds it where it has shrunk, as far as that goes. Returns the
 * rest. Scaling keeps the segments' own noise, without which the step would shorten further. */
static double take_by_slot(const rs_chain *chain, const rs_leg *leg, const rs_samples *shares,
                           float *lengths_ns, double amount_ns)
{
    double room_ns = 0, sign = amount_ns < 0 ? -1 : 1;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        room_ns += lengths_ns[m] * rs_greater(sign * shares->at[chain->marks.at[m].slot], 0);
    double used = room_ns > 0 ? rs_lesser(fabs(amount_ns) / room_ns, 1) : 0;
    for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
        lengths_ns[m] *= (float)(1 - sign * used * rs_greater(sign * shares->at[chain->marks.at[m].slot], 0));
    return amount_ns - sign * used * room_ns;
}

static void undo_on_rank(const rs_case *c, const rs_edit *edit, bool is_idle, rs_plan *plan)
{
    const rs_chain *chain = c->slower->chain, *other = c->quicker->chain;
    float *lengths_ns = is_idle ? plan->idle_ns : plan->busy_ns;
    rs_samples shares = slot_means(c->slower, edit->target, lengths_ns),
               before = slot_means(c->quicker, rs_twin_of(c->slower, edit->target, c->quicker),
                                   is_idle ? other->idle_ns.at : other->busy_ns.at);
    bool are_alike = shares.count && shares.count == before.count;
    for (size_t slot = 0; are_alike && slot < shares.count; slot++)
        shares.at[slot] = shares.at[slot] > 0 ? 1 - before.at[slot] / shares.at[slot] : 0;
    for (uint32_t step = 0; step < chain->step_count; step++) {
        const rs_leg *leg = rs_leg_at(chain, edit->target, step);
        double amount_ns = edit->amounts_ns[step];
        if (!isnan(amount_ns) && leg->mark_count)
            take_evenly(leg, lengths_ns,
                        are_alike ? take_by_slot(chain, leg, &shares, lengths_ns, amount_ns) : amount_ns);
    }
    RS_FREE(shares);
    RS_FREE(before);
}

static void scale_instance(const rs_case *c, size_t instance, double factor, rs_plan *plan)
{
    plan->transfer_scales[instance] *= (float)factor;
    plan->hidden_ns[instance] += (float)((factor - 1) * rs_merged_wait(c, plan->hidden_ns[instance]));
}

static void undo_transfers(const rs_case *c, const rs_edits *edits, rs_plan *plan)
{
    const rs_matching *matching = c->slower->matching;
    uint32_t *edit_of = rs_alloc(c->channel_count, sizeof *edit_of);
    for (uint32_t i = 0; i < edits->count; i++)
        edit_of[edits->at[i].target] = i + 1;
    for (size_t i = 0; i < matching->instances.count; i++) {
        if (c->channel_of[i] == RS_NONE || !edit_of[c->channel_of[i]])
            continue;
        const rs_edit *edit = &edits->at[edit_of[c->channel_of[i]] - 1];
        double own_ns =
            edit->other_ns + edit->amounts_ns[rs_member(matching, &matching->instances.at[i], 0)->step];
        if (own_ns > 0)
            scale_instance(c, i, edit->other_ns / own_ns, plan);
    }
    free(edit_of);
}

static void undo(const rs_case *c, const rs_change_suspect *suspect, rs_plan *plan)
{
    if (suspect->cause.part == c->of_channels) {
        undo_transfers(c, &suspect->edits, plan);
    } else if (suspect->cause.part == RS_SPENT_WAITING) {
        for (size_t i = 0; i < c->slower->matching->instances.count; i++)
            plan->hidden_ns[i] *= (float)(suspect->edits.at->other_ns / suspect->edits.at->own_ns);
    } else {
        RS_EACH (const rs_edit, edit, suspect->edits)
            undo_on_rank(c, edit, suspect->cause.part == RS_SPENT_IDLE, plan);
    }
}

static void undo_rest_of_ranks(rs_case *c, const float *other_lengths_ns, float *lengths_ns)
{
    const rs_chain *chain = c->slower->chain;
    for (uint32_t rank = 0; rank < chain->rank_count; rank++) {
        uint32_t twin = rs_twin_of(c->slower, rank, c->quicker);
        if (twin == RS_NONE)
            continue;
        double amount_ns =
            rs_series_mean(rs_series_of(rs_lengths_by_step(c->slower, rank, lengths_ns, &c->scratch),
                                        chain->step_count)) -
            rs_series_mean(rs_series_of(rs_lengths_by_step(c->quicker, twin, other_lengths_ns, &c->scratch),
                                        c->quicker->chain->step_count));
        for (uint32_t step = 0; fabs(amount_ns) > 0 && step < chain->step_count; step++)
            if (rs_counts_step(c->slower, step) && rs_leg_at(chain, rank, step)->mark_count)
                take_evenly(rs_leg_at(chain, rank, step), lengths_ns, amount_ns);
    }
}

static void undo_rest_of_transfers(const rs_case *c, rs_plan *plan)
{
    const rs_compared *run = c->slower;
    double own_ns = 0;
    for (size_t i = 0; i < run->matching->instances.count; i++) {
        const rs_instance *instance = &run->matching->instances.at[i];
        if (c->channel_of[i] != RS_NONE)
            own_ns += ((double)instance->transfer_ns * plan->transfer_scales[i] +
                       rs_merged_wait(c, plan->hidden_ns[i])) *
                      rs_shared_members(run, instance, c->quicker) / run->step.count;
    }
    for (size_t i = 0; own_ns > 0 && i < run->matching->instances.count; i++)
        scale_instance(c, i, c->other_transfer_ns / own_ns, plan);
}

typedef struct {
    rs_case *c;
    rs_plan plan;
    rs_replay replay;
    double step_ns;
} trial;

/* Replays the plan, and returns by how much the step has shortened since the last time. */
static double gain_of(trial *t)
{
    const rs_compared *run = t->c->slower;
    rs_series steps = {0};
    rs_replay_run(run->chain, &t->plan, &t->replay);
    for (uint32_t step = 0; step < run->chain->step_count; step++)
        if (rs_counts_step(run, step))
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the replay has filled it
            rs_series_add(&steps, t->replay.step_ns[step]);
    double gain_ns = t->step_ns - rs_series_mean(steps);
    t->step_ns = rs_series_mean(steps);
    return gain_ns;
}

static int by_excess(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const rs_change_suspect *)b)->excess_ns, ((const rs_change_suspect *)a)->excess_ns);
}

static int by_gain(const void *a, const void *b, const void *context)
{
    (void)context;
    return RS_ORDER(((const rs_change_suspect *)b)->cause.ns, ((const rs_change_suspect *)a)->cause.ns);
}

/* Puts the largest suspects first, by what undoing each alone gains, and returns how many they are. */
static size_t line_up(trial *t)
{
    enum { MOST_TRIED = 16 };
    rs_case *c = t->c;
    size_t count = (size_t)rs_min((int64_t)c->suspects.count, MOST_TRIED);
    double whole_ns = t->step_ns;
    RS_SORT(c->suspects, by_excess, NULL);
    for (size_t i = 0; i < count; i++) {
        undo(c, &c->suspects.at[i], &t->plan);
        c->suspects.at[i].cause.ns = gain_of(t);
        rs_plan_reset(c->slower->chain, &t->plan);
        t->step_ns = whole_ns;
    }
    rs_sort(c->suspects.at, count, sizeof *c->suspects.at, by_gain, NULL);
    return count;
}

static void record(trial *t, rs_cause cause, rs_run_changes *changes)
{
    cause.ns = t->c->side == RS_NEW ? gain_of(t) : -gain_of(t);
    RS_PUSH(changes->causes, cause);
}

static void size_suspects(trial *t, rs_run_changes *changes)
{
    rs_case *c = t->c;
    for (size_t i = 0, count = line_up(t); i < count; i++) {
        undo(c, &c->suspects.at[i], &t->plan);
        record(t, c->suspects.at[i].cause, changes);
    }
    rs_cause rest = {.own = {{NAN, NAN}}, .stage = RS_NO_RANK};
    undo_rest_of_ranks(c, c->quicker->chain->busy_ns.at, t->plan.busy_ns);
    rest.part = RS_SPENT_COMPUTING;
    record(t, rest, changes);
    undo_rest_of_ranks(c, c->quicker->chain->idle_ns.at, t->plan.idle_ns);
    rest.part = RS_SPENT_IDLE;
    record(t, rest, changes);
    undo_rest_of_transfers(c, &t->plan);
    rest.part = c->of_channels;
    record(t, rest, changes);
    rest.part = RS_SPENT_WAITING;
    rest.ns = rs_difference(changes->step);
    RS_EACH (const rs_cause, cause, changes->causes)
        rest.ns -= cause->ns;
    RS_PUSH(changes->causes, rest);
}

/* Whether each rank's time is known segment by segment. */
static bool has_segments(const rs_compared *run)
{
    for (size_t i = 0; i < run->chain->rank_count * run->chain->step_count; i++)
        if (rs_counts_step(run, (uint32_t)(i % run->chain->step_count)) && run->chain->legs[i].mark_count &&
            !isnan(run->chain->legs[i].busy_ns))
            return true;
    return false;
}

bool rs_find_causes_by_replay(const rs_compared *runs, rs_arena *arena, rs_run_changes *changes)
{
    const double worst_error = 0.05;
    rs_side side = rs_difference(changes->step) < 0 ? RS_BASELINE : RS_NEW;
    rs_case c = {.slower = &runs[side],
                 .quicker = &runs[!side],
                 .side = side,
                 .of_channels = rs_tells_waiting(changes) ? RS_SPENT_TRANSFER : RS_SPENT_COMMUNICATION,
                 .arena = arena};
    if (!has_segments(c.slower) || !has_segments(c.quicker))
        return false;
    trial t = {.c = &c, .plan = rs_plan_new(c.slower->chain), .step_ns = c.slower->step.mean};
    bool is_true = fabs(gain_of(&t)) <= worst_error * c.slower->step.mean;
    if (is_true) {
        rs_suspect_changed_ranks(&c, changes);
        rs_suspect_changed_transfers(&c);
        size_suspects(&t, changes);
    }
    RS_EACH (rs_change_suspect, suspect, c.suspects)
        RS_FREE(suspect->edits);
    RS_FREE(c.suspects);
    rs_arena_free(&c.scratch);
    rs_plan_free(&t.plan);
    rs_replay_free(&t.replay);
    return is_true;
}
