#include "analyze/diagnosis/inquiry.h"

#include "base/sort.h"

const rs_thresholds rs_default_thresholds = {.outlier = 0.04,
                                             .few_peers = 0.10,
                                             .link = 0.10,
                                             .stage = 0.05,
                                             .late = 0.04,
                                             .gain = 0.02,
                                             .idle = 0.15,
                                             .replay_error = 0.05};

/* Each step's longest rank, for want of a replay. Steps in which nothing happened are deselected. */
static void select_steps(rs_inquiry *inquiry, const rs_selection *selection, const double *measured_ns)
{
    const rs_chain *chain = inquiry->chain;
    double *longest_ns = rs_alloc(chain->step_count, sizeof *longest_ns);
    for (size_t step = 0; step < chain->step_count; step++) {
        int64_t id = inquiry->cluster->step_ids.at[step];
        RS_EACH (const rs_rank, rank, inquiry->cluster->ranks) {
            const rs_step *figures = rs_rank_step(rank, id);
            longest_ns[step] =
                fmax(longest_ns[step], figures && !figures->empty ? rs_real(figures->span_ns) : 0);
        }
        longest_ns[step] = measured_ns[step] > 0 ? measured_ns[step] : longest_ns[step];
        inquiry->selected[step] = rs_selects_step(selection, id) && longest_ns[step] > 0;
        inquiry->diagnosis->step_count += inquiry->selected[step];
    }
    /* Links can be compared without any step's figures. */
    for (size_t step = 0, timed = inquiry->diagnosis->step_count; !timed && step < chain->step_count;
         step++) {
        inquiry->selected[step] = rs_selects_step(selection, inquiry->cluster->step_ids.at[step]);
        inquiry->diagnosis->step_count += inquiry->selected[step];
        longest_ns[step] = NAN;
    }
    inquiry->diagnosis->step_ns = rs_mean_step(inquiry, longest_ns, NULL);
    free(longest_ns);
}

static rs_fidelity check_replay(const rs_inquiry *inquiry, const double *measured_ns, const rs_plan *plan,
                                rs_replay *replay)
{
    const double least_matched = 0.8;
    rs_replay_run(inquiry->chain, plan, replay);
    rs_fidelity found = {rs_mean_step(inquiry, measured_ns, NULL),
                         rs_mean_step(inquiry, replay->step_ns, NULL),
                         NAN,
                         NAN,
                         false,
                         false};
    /* Without a single operation there is nothing to tie the ranks together. */
    if (!inquiry->chain->matching->calls.count || !(found.measured_ns > 0))
        return (rs_fidelity){NAN, NAN, NAN, NAN, false, false};
    found.error = found.replayed_ns / found.measured_ns - 1;
    found.end_error = rs_replay_end_error(inquiry->chain, plan, replay) / found.measured_ns;
    found.predicts = fmax(fabs(found.error), found.end_error) <= inquiry->thresholds->replay_error;
    /* An unmatched call keeps its waiting whatever is repaired, and so does one matched with too few others.
     */
    found.ties_ranks = !(rs_matched_share(inquiry->chain->matching) < least_matched) &&
                       !inquiry->chain->matching->misses_groups;
    return found;
}

/* What hits all ranks alike has no outlier. */
static void check_idleness(const rs_inquiry *inquiry, const double *measured_ns, rs_plan *plan,
                           rs_replay *replay)
{
    const rs_chain *chain = inquiry->chain;
    rs_diagnosis *diagnosis = inquiry->diagnosis;
    rs_samples shares = {0};
    for (size_t rank = 0; rank < chain->rank_count; rank++) {
        shares.count = 0;
        for (size_t step = 0, leg = rank * chain->step_count; step < chain->step_count; step++, leg++)
            rs_sample(&shares,
                      rs_is_comparable(inquiry, leg) ? chain->legs[leg].idle_ns / measured_ns[step] : NAN);
        diagnosis->least_idle_share = fmin(diagnosis->least_idle_share, rs_median(&shares));
    }
    RS_FREE(shares);
    if (!(diagnosis->least_idle_share >= inquiry->thresholds->idle) || !diagnosis->replay.predicts)
        return;
    rs_plan_reset(chain, plan);
    memset(plan->idle_ns, 0, chain->marks.count * sizeof(float));
    rs_replay_run(chain, plan, replay);
    diagnosis->idle_bound_ns = diagnosis->replay.replayed_ns - rs_mean_step(inquiry, replay->step_ns, NULL);
}

/* A step that is long on all ranks alike has no culprit either. */
static void check_long_steps(const rs_inquiry *inquiry, const double *measured_ns)
{
    const double far_longer = 1.5;
    rs_diagnosis *diagnosis = inquiry->diagnosis;
    rs_samples lengths_ns = {0};
    for (size_t step = 0; step < inquiry->chain->step_count; step++)
        rs_sample(&lengths_ns, inquiry->selected[step] ? measured_ns[step] : NAN);
    diagnosis->usual_step_ns = rs_median(&lengths_ns);
    for (size_t step = 0; step < inquiry->chain->step_count; step++) {
        int64_t id = inquiry->cluster->step_ids.at[step];
        bool explained = !inquiry->selected[step];
        RS_EACH (const rs_finding, finding, diagnosis->findings)
            explained |= RS_FIND_KEY(finding->steps, id) != NULL;
        if (!explained &&
            measured_ns[step] > fmax(far_longer * diagnosis->usual_step_ns, diagnosis->long_step_ns)) {
            diagnosis->long_step = id;
            diagnosis->long_step_ns = measured_ns[step];
        }
    }
    RS_FREE(lengths_ns);
}

/* Profilers start unevenly, so this is no finding; but the others' first wait is then not the job's own. */
static void check_first_starts(const rs_inquiry *inquiry)
{
    const double noticeable = 0.1;
    rs_diagnosis *diagnosis = inquiry->diagnosis;
    for (size_t rank = 0; inquiry->selected[0] && rank < inquiry->chain->rank_count; rank++) {
        const rs_leg *leg = rs_leg_at(inquiry->chain, rank, 0);
        if (leg->call_count &&
            leg->start_ns > fmax(diagnosis->late_start_ns, noticeable * inquiry->diagnosis->step_ns)) {
            diagnosis->late_starter = inquiry->cluster->ranks.at[rank].id;
            diagnosis->late_start_ns = leg->start_ns;
        }
    }
}

#define TEST_OF(constant, name, test, traits) test,

static void run_tests(rs_inquiry *inquiry, const rs_congestion *congestion)
{
    static rs_test_fn *const tests[] = {RS_FAULTS(TEST_OF)};
    inquiry->congestion = congestion;
    for (size_t i = 0; i < RS_COUNT(tests); i++)
        if (!i || tests[i] != tests[i - 1])
            tests[i](inquiry);
    inquiry->congestion = NULL;
}

void rs_diagnose(const rs_chain *chain, const rs_fabric_inputs *fabric, const rs_selection *selection,
                 const rs_thresholds *thresholds, rs_arena *arena, rs_log *log, rs_diagnosis *diagnosis)
{
    size_t legs = chain->rank_count * chain->step_count;
    *diagnosis = (rs_diagnosis){.joint_gain_ns = NAN,
                                .replay = {NAN, NAN, NAN, NAN, false, false},
                                .least_idle_share = NAN,
                                .idle_bound_ns = NAN,
                                .late_starter = RS_NO_RANK};
    rs_inquiry inquiry = {chain,
                          chain->matching->cluster,
                          thresholds,
                          arena,
                          diagnosis,
                          rs_arena_alloc(arena, chain->step_count, sizeof(bool)),
                          .speeds = rs_alloc(legs, sizeof(double)),
                          .routed_ns = rs_alloc(legs, sizeof(double)),
                          .abnormal = rs_alloc(legs, sizeof(bool))};
    double *measured_ns = rs_measured_steps(chain);
    select_steps(&inquiry, selection, measured_ns);
    if (diagnosis->step_count && !rs_is_benchmark_profile(inquiry.cluster)) {
        /* First, so that its passing memory does not come on top of the replay's. */
        rs_congestion congestion;
        rs_find_congestion(chain->matching, fabric, arena, log, &congestion);
        rs_return_free_memory();
        rs_plan plan = rs_plan_new(chain);
        rs_replay replay = {0};
        diagnosis->replay = check_replay(&inquiry, measured_ns, &plan, &replay);
        rs_find_peers(&inquiry);
        run_tests(&inquiry, &congestion);
        rs_congestion_free(&congestion);
        rs_judge_suspects(&inquiry, &plan, &replay);
        check_idleness(&inquiry, measured_ns, &plan, &replay);
        check_long_steps(&inquiry, measured_ns);
        check_first_starts(&inquiry);
        rs_plan_free(&plan);
        rs_replay_free(&replay);
    }
    RS_EACH (rs_indexes, peers, inquiry.peer_sets)
        RS_FREE(*peers);
    RS_FREE(inquiry.peer_sets);
    RS_FREE(inquiry.suspects);
    free(inquiry.speeds);
    free(inquiry.routed_ns);
    free(inquiry.abnormal);
    free(measured_ns);
}

static void free_findings(rs_findings *findings)
{
    RS_EACH (rs_finding, finding, *findings) {
        RS_FREE(finding->evidence);
        RS_FREE(finding->steps);
    }
    RS_FREE(*findings);
}

void rs_diagnosis_free(rs_diagnosis *diagnosis)
{
    free_findings(&diagnosis->findings);
    free_findings(&diagnosis->latent);
}
