#include "view/compare.h"

#include "view/compare_text.h"

static bool are_one_finding(const rs_finding *a, const rs_finding *b)
{
    bool overlap = !a->ranks.count && !b->ranks.count;
    for (int32_t i = 0; !overlap && i < a->ranks.count; i++)
        overlap = rs_rank_list_find(&b->ranks, rs_rank_list_at(&a->ranks, i)) != RS_NO_RANK;
    return overlap && a->fault == b->fault;
}

static void match_findings(rs_run_comparison *comparison)
{
    const rs_findings *before = &comparison->diagnoses[RS_BASELINE].findings;
    bool *stayed = rs_alloc(before->count, sizeof *stayed);
    RS_EACH (const rs_finding, finding, comparison->diagnoses[RS_NEW].findings) {
        rs_finding_change change = {RS_APPEARED, {NULL, finding}};
        for (size_t i = 0; i < before->count && change.fate == RS_APPEARED; i++) {
            if (!stayed[i] && are_one_finding(&before->at[i], finding)) {
                change = (rs_finding_change){RS_STAYED, {&before->at[i], finding}};
                stayed[i] = true;
            }
        }
        RS_PUSH(comparison->findings, change);
    }
    for (size_t i = 0; i < before->count; i++)
        if (!stayed[i])
            RS_PUSH(comparison->findings, (rs_finding_change){RS_WENT, {&before->at[i], NULL}});
    free(stayed);
}

/* Whole operations show only which groups are slower; a finding may know the port from its links. */
static void narrow_transfers(rs_run_comparison *comparison)
{
    RS_EACH (rs_cause, cause, comparison->changes.causes) {
        RS_EACH (const rs_finding_change, change, comparison->findings) {
            const rs_finding *finding = change->of[cause->ns > 0 ? RS_NEW : RS_BASELINE];
            bool within = (cause->part == RS_SPENT_TRANSFER || cause->part == RS_SPENT_COMMUNICATION) &&
                          finding && change->fate != RS_STAYED && finding->fault == RS_SLOW_LINK &&
                          finding->ranks.count;
            for (int32_t i = 0; within && i < finding->ranks.count; i++)
                within = rs_rank_list_find(&cause->ranks, rs_rank_list_at(&finding->ranks, i)) != RS_NO_RANK;
            if (within)
                cause->ranks = finding->ranks;
        }
    }
}

static void note_lone_ranks(const rs_run_comparison *comparison, rs_side side)
{
    const rs_question *question = &comparison->sides[RS_NEW];
    rs_ranks lone = {0};
    RS_EACH (const rs_time_row, row, comparison->changes.ranks)
        if (!row->present[!side])
            RS_PUSH(lone, row->id);
    rs_rank_list list = rs_rank_list_of(question->arena, &lone);
    if (lone.count)
        rs_note(question->log, "ranks_on_one_side", NULL, "only %s has rank%s %s", rs_side_name(side),
                rs_plural(lone.count), rs_rank_list_text(question->arena, &list, RS_LONGEST_RANKS));
    RS_FREE(lone);
}

static bool marks_steps(const rs_run_comparison *comparison, rs_side side)
{
    const rs_cluster *cluster = comparison->sides[side].cluster;
    return cluster->step_ids.count && *RS_LAST(cluster->step_ids) != RS_NO_STEP;
}

static void note_limits(const rs_run_comparison *comparison)
{
    const rs_run_changes *changes = &comparison->changes;
    rs_log *log = comparison->sides[RS_NEW].log;
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        note_lone_ranks(comparison, side);
        if (!marks_steps(comparison, side))
            rs_note(log, "no_steps", NULL, "%s marks no steps, so its whole capture counts as one",
                    rs_side_name(side));
    }
    if (isnan(rs_difference(changes->step)))
        return;
    if (!changes->same_layout)
        rs_note(
            log, "other_layout", NULL,
            "the runs differ in their ranks or strategy, so the causes are those of the mean rank; a step "
            "may also hold another amount of work");
    else if (!changes->replayed)
        rs_note(
            log, "not_replayed", NULL,
            "the step cannot be replayed, so the causes are those of the mean rank, and a slow rank shows as "
            "the others' communication; see the ranks' own times");
    if (!changes->same_operators)
        rs_note(log, "other_operators", NULL,
                "one run lacks kernels, or names them otherwise, so no operator can be named as a cause");
    if (!rs_tells_waiting(changes))
        rs_note(log, "waiting_unknown", NULL,
                "too few ranks or tasks were captured to tell waiting from transfer, so both count as "
                "communication");
}

bool rs_view_compare(const rs_question *baseline, const rs_question *question, rs_run_comparison *comparison,
                     rs_error *err)
{
    *comparison = (rs_run_comparison){.sides = {*question, *question}, .limit = NAN};
    rs_question *sides = comparison->sides;
    sides[RS_BASELINE].cluster = baseline->cluster;
    sides[RS_BASELINE].fabric = baseline->fabric;
    sides[RS_BASELINE].selection = baseline->selection;
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        if (!rs_question_check_step(&sides[side], err))
            return rs_wrap(err, "%s", rs_side_name(side));

    rs_matching matchings[RS_SIDE_COUNT];
    rs_chain chains[RS_SIDE_COUNT];
    rs_log of_diagnoses = {0}; /* `analyze` tells these */
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        rs_match(sides[side].cluster, &matchings[side]);
        rs_chain_of(&matchings[side], &chains[side]);
        rs_diagnose(&chains[side], sides[side].fabric, &sides[side].selection, &rs_default_thresholds,
                    question->arena, &of_diagnoses, &comparison->diagnoses[side]);
    }
    rs_compare_runs((const rs_chain *[]){&chains[RS_BASELINE], &chains[RS_NEW]},
                    (const rs_selection *[]){&baseline->selection, &question->selection}, question->arena,
                    &comparison->changes);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        rs_chain_free(&chains[side]);
        rs_matching_free(&matchings[side]);
    }
    rs_log_free(&of_diagnoses);
    match_findings(comparison);
    narrow_transfers(comparison);
    comparison->first_note = question->log->notes.count;
    note_limits(comparison);
    comparison->note_count = question->log->notes.count - comparison->first_note;
    return true;
}

bool rs_set_gate(rs_run_comparison *comparison, double limit, rs_error *err)
{
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        if (isnan(comparison->changes.step.ns[side]))
            return rs_fail(err, RS_ERR_INPUT,
                           "%s has no step with a known time, so the gate cannot be judged; `ringside "
                           "summary` shows its steps",
                           rs_side_name(side));
    if (marks_steps(comparison, RS_BASELINE) != marks_steps(comparison, RS_NEW))
        return rs_fail(err, RS_ERR_INPUT,
                       "only one run marks its steps, so the gate would set a step against a whole capture; "
                       "profile both in the same way");
    comparison->limit = limit;
    if (rs_step_change(comparison) > limit && !rs_fails_gate(comparison))
        rs_warn(comparison->sides[RS_NEW].log, NULL,
                "the steps scatter too widely to judge the gate; capture more of them, without the warm-up, "
                "or choose one with --step");
    return true;
}

void rs_run_comparison_free(rs_run_comparison *comparison)
{
    rs_run_changes_free(&comparison->changes);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        rs_diagnosis_free(&comparison->diagnoses[side]);
    RS_FREE(comparison->findings);
}

double rs_step_change(const rs_run_comparison *comparison)
{
    return rs_difference(comparison->changes.step) / comparison->changes.step.ns[RS_BASELINE];
}

rs_answer rs_is_beyond_noise(const rs_run_comparison *comparison)
{
    const rs_run_changes *changes = &comparison->changes;
    return isnan(changes->noise_ns)                                 ? RS_UNCERTAIN
           : fabs(rs_difference(changes->step)) > changes->noise_ns ? RS_YES
                                                                    : RS_NO;
}

bool rs_fails_gate(const rs_run_comparison *comparison)
{
    return rs_step_change(comparison) > comparison->limit && rs_is_beyond_noise(comparison) != RS_NO;
}
