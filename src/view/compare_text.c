#include "view/compare_text.h"

#include "base/text.h"
#include "view/finding_text.h"

const char *rs_time_difference_text(rs_arena *arena, double ns)
{
    if (fabs(ns) < 1)
        return "0";
    return isnan(ns) ? "-"
                     : rs_arena_format(arena, "%c%s", ns < 0 ? '-' : '+', rs_time_text(arena, fabs(ns)));
}

const char *rs_spent_label(const rs_question *question, rs_spent part)
{
    static const char *const labels[] = {"Computing", "Waiting", "Transfer", "Idle", "Communication"};
    return RS_WORDS(question, labels[part]);
}

/* Less would be shown as 0.0%. */
static bool is_visible(double change)
{
    return fabs(change) >= 0.0005;
}

static bool has_changed(const rs_run_comparison *comparison)
{
    return is_visible(rs_step_change(comparison)) && rs_is_beyond_noise(comparison) != RS_NO;
}

const char *rs_compare_headline(const rs_run_comparison *comparison)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    rs_both step = comparison->changes.step;
    double percent = 100 * rs_step_change(comparison);
    const char *before = rs_time_text(q->arena, step.ns[RS_BASELINE]),
               *after = rs_time_text(q->arena, step.ns[RS_NEW]),
               *difference = rs_time_difference_text(q->arena, rs_difference(step));
    if (isnan(percent))
        return isnan(step.ns[RS_NEW]) ? RS_WORDS(q, "The new run's step time is unknown.")
                                      : RS_WORDS(q, "The baseline's step time is unknown.");
    if (!is_visible(rs_step_change(comparison)))
        return RS_PHRASE(q, "No change: the step takes %s.", after);
    if (rs_is_beyond_noise(comparison) == RS_NO)
        return RS_PHRASE(q, "No change beyond noise: %s -> %s (%+.1f%%).", before, after, percent);
    return percent > 0 ? RS_PHRASE(q, "The step takes %.1f%% longer: %s -> %s (%s).", percent, before, after,
                                   difference)
                       : RS_PHRASE(q, "The step is %.1f%% shorter: %s -> %s (%s).", -percent, before, after,
                                   difference);
}

const char *rs_compare_noise_text(const rs_run_comparison *comparison)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    const rs_run_changes *changes = &comparison->changes;
    if (isnan(rs_step_change(comparison)))
        return NULL;
    if (isnan(changes->noise_ns))
        return RS_WORDS(q, "With one step on each side, the noise is unknown.");
    return RS_PHRASE(q, "The noise between steps explains up to %s (%.1f%%) either way.",
                     rs_time_text(q->arena, changes->noise_ns),
                     100 * changes->noise_ns / changes->step.ns[RS_BASELINE]);
}

const char *rs_compare_gate_text(const rs_run_comparison *comparison)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    double limit = 100 * comparison->limit;
    if (isnan(limit))
        return NULL;
    if (rs_fails_gate(comparison))
        return RS_PHRASE(q, "Gate failed: the step grew by more than %g%%.", limit);
    return rs_step_change(comparison) > comparison->limit
               ? RS_PHRASE(q, "Gate passed: the step grew by more than %g%%, but within the noise.", limit)
               : RS_PHRASE(q, "Gate passed: the limit is %g%%.", limit);
}

const char *rs_compare_side_text(const rs_run_comparison *comparison, rs_side side)
{
    const rs_question *q = &comparison->sides[side];
    const rs_cluster *cluster = q->cluster;
    const char *steps = q->selection.one_step ? rs_step_ids_text(&q->selection.step, 1, q->arena)
                                              : rs_steps_text(cluster, q->arena);
    bool is_one = q->selection.one_step || cluster->step_ids.count == 1;
    const char *text = rs_arena_format(
        q->arena, "%s; %s; %s", rs_format_name(cluster->format),
        RS_PHRASE(q, cluster->ranks.count == 1 ? "rank %s" : "ranks %s", rs_ranks_text(cluster, q->arena)),
        *steps ? RS_PHRASE(q, is_one ? "step %s" : "steps %s", steps) : RS_WORDS(q, "whole capture"));
    if (cluster->strategy.candidates.count != 1)
        return text;
    return rs_arena_format(q->arena, "%s; %s", text,
                           rs_strategy_text(q->arena, &cluster->strategy.candidates.at->strategy));
}

const char *rs_side_label(const rs_run_comparison *comparison, rs_side side)
{
    return RS_WORDS(&comparison->sides[RS_NEW], side == RS_NEW ? "New" : "Baseline");
}

const char *rs_causes_heading(const rs_run_comparison *comparison)
{
    return RS_WORDS(&comparison->sides[RS_NEW],
                    has_changed(comparison) ? "Why" : "What differs all the same");
}

size_t rs_causes_to_show(const rs_run_comparison *comparison)
{
    return rs_rows_to_show(&comparison->sides[RS_NEW], comparison->changes.causes.count, RS_USUAL_ROWS);
}

/* The name of a C++ kernel can fill a screen. */
static const char *shortened(rs_arena *arena, const char *text)
{
    enum { LONGEST = 80 };
    return rs_text_shortened(arena, rs_text_printable(arena, rs_str_of(text)), LONGEST);
}

static const char *subject_of(const rs_question *q, const rs_cause *cause)
{
    if (cause->name)
        return RS_PHRASE(q, "Operator %s", shortened(q->arena, cause->name));
    const char *label = rs_spent_label(q, cause->part);
    return cause->groups ? RS_PHRASE(q, "%s in %s groups", label, cause->groups) : label;
}

const char *rs_cause_title(const rs_run_comparison *comparison, const rs_cause *cause)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    const char *subject = subject_of(q, cause),
               *ranks = rs_rank_list_text(q->arena, &cause->ranks, RS_LONGEST_RANKS);
    bool is_rest = isnan(rs_difference(cause->own));
    if (cause->part == RS_SPENT_WAITING && comparison->changes.replayed)
        return is_rest              ? RS_WORDS(q, "Waiting that no rank's own time explains")
               : cause->ranks.count ? RS_PHRASE(q, "Waiting for rank %s, which was not captured", ranks)
                                    : RS_WORDS(q, "Waiting for ranks that were not captured");
    if (!cause->ranks.count)
        return is_rest ? RS_PHRASE(q, "%s, in many small changes", subject) : subject;
    if (cause->ranks.count > 1 && cause->ranks.count == q->cluster->world_size)
        return RS_PHRASE(q, "%s on all ranks", subject);
    const char *title =
        RS_PHRASE(q, cause->ranks.count == 1 ? "%s on rank %s" : "%s on ranks %s", subject, ranks);
    return cause->stage == RS_NO_RANK ? title : RS_PHRASE(q, "%s (stage %d)", title, cause->stage);
}

const char *rs_cause_detail(const rs_run_comparison *comparison, const rs_cause *cause)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    const char *size = RS_PHRASE(q, cause->ns < 0 ? "Takes %s off the step" : "Adds %s to the step",
                                 rs_time_text(q->arena, fabs(cause->ns)));
    double share = cause->ns / rs_difference(comparison->changes.step);
    if (has_changed(comparison) && share > 0 && share < 1.005)
        size = RS_PHRASE(q, "%s (%.0f%% of the change)", size, 100 * share);
    if (isnan(rs_difference(cause->own)))
        return RS_PHRASE(q, "%s.", size);
    const char *detail = RS_PHRASE(q, "%s. Its own time per step: %s -> %s.", size,
                                   rs_time_text(q->arena, cause->own.ns[RS_BASELINE]),
                                   rs_time_text(q->arena, cause->own.ns[RS_NEW]));
    return cause->shapes ? RS_PHRASE(q, "%s Input shapes: %s", detail, shortened(q->arena, cause->shapes))
                         : detail;
}

const char *rs_finding_change_text(const rs_run_comparison *comparison, const rs_finding_change *change)
{
    const rs_question *q = &comparison->sides[RS_NEW];
    rs_side side = change->of[RS_NEW] ? RS_NEW : RS_BASELINE;
    const rs_finding *finding = change->of[side];
    const char *title = rs_finding_title(&comparison->sides[side], finding);
    if (!isnan(finding->gain_ns))
        title = RS_PHRASE(q, "%s, worth %s a step", title, rs_time_text(q->arena, finding->gain_ns));
    return RS_PHRASE(q,
                     change->fate == RS_APPEARED ? "Appeared: %s"
                     : change->fate == RS_WENT   ? "Went: %s"
                                                 : "In both: %s",
                     title);
}
