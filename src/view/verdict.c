#include "view/verdict.h"

#include "view/evidence.h"
#include "view/finding_text.h"
#include "view/groups.h"

static double mean_of_selected(const rs_question *question, const double *steps_ns)
{
    double total_ns = 0, count = 0;
    for (size_t step = 0; step < question->cluster->step_ids.count; step++) {
        bool counts = rs_selects_step(&question->selection, question->cluster->step_ids.at[step]) &&
                      !isnan(steps_ns[step]);
        total_ns += counts ? steps_ns[step] : 0;
        count += counts;
    }
    return count > 0 ? total_ns / count : NAN;
}

static bool predict(const rs_question *question, const rs_chain *chain, const rs_changes *changes,
                    rs_verdict *verdict, rs_error *err)
{
    const rs_fidelity *fidelity = &verdict->diagnosis.replay;
    rs_plan plan = rs_plan_new(chain);
    rs_replay replay = {0};
    rs_plan_forget_absent(chain, &plan);
    rs_replay_run(chain, &plan, &replay);
    double before_ns = mean_of_selected(question, replay.step_ns);
    bool ok = true;
    for (const rs_change *change = changes->at; ok && change < changes->at + changes->count; change++) {
        const bool *groups = change->group ? rs_choose_groups(question, change->group, err) : NULL;
        rs_plan_reset(chain, &plan);
        rs_plan_forget_absent(chain, &plan);
        ok = (groups || !change->group) &&
             (rs_plan_change(chain, change, groups, &plan) ||
              rs_fail(err, RS_ERR_USAGE, "no captured rank is meant; the profile has ranks %s, in %s",
                      rs_ranks_text(question->cluster, question->arena),
                      question->cluster->stage_count ? rs_arena_format(question->arena, "stages 0-%d",
                                                                       question->cluster->stage_count - 1)
                                                     : "unknown stages"));
        if (!ok) {
            rs_error_prefix(err, "--what-if %s", change->text);
            break;
        }
        rs_replay_run(chain, &plan, &replay);
        double gain_ns = fidelity->predicts ? before_ns - mean_of_selected(question, replay.step_ns) : NAN;
        RS_PUSH(verdict->predictions,
                (rs_prediction){change->text, fidelity->measured_ns - gain_ns, gain_ns});
    }
    rs_plan_free(&plan);
    rs_replay_free(&replay);
    return ok;
}

/* The name of a dispatch or a combine that counts as computing, or NULL. */
static const char *fused_exchange_of(const rs_cluster *cluster)
{
    RS_EACH (const rs_rank, rank, cluster->ranks)
        RS_EACH (const rs_kernel_total, total, rank->kernels.totals)
            if (total->signature->role == RS_FUSED_EXCHANGE)
                return total->signature->name;
    return NULL;
}

static void note_findings_not_made(const rs_question *question, const rs_diagnosis *diagnosis)
{
    const double worth_a_word = 0.005;
    rs_question english = *question;
    english.language = RS_ENGLISH;
    rs_arena *arena = question->arena;
    RS_EACH (const rs_finding, latent, diagnosis->latent)
        if (latent->ceiling_ns >= worth_a_word * diagnosis->step_ns)
            rs_note(question->log, "latent", NULL,
                    "%s: it stands out, but mending it would gain little now. %s",
                    rs_finding_title(&english, latent), rs_evidence_text(&english, latent->evidence.at));
    if (!isnan(diagnosis->idle_bound_ns))
        rs_note(question->log, "host_bound", NULL,
                "every rank idles for at least %.0f%% of the step, so the hosts hold their devices back; "
                "closing all gaps "
                "gains at most %s. The profiler causes some of them, most with stacks, memory and Level2",
                diagnosis->least_idle_share * 100, rs_time_text(arena, diagnosis->idle_bound_ns));
    const char *fused = fused_exchange_of(question->cluster);
    if (fused)
        rs_note(question->log, "fused_exchanges", NULL,
                "the experts' dispatch and combine kernels count as computing, so their waiting hides busier "
                "experts; add --comm-pattern %s",
                strcasestr(fused, "deep_ep") ? "deep_ep" : "MoeDistribute");
    if (diagnosis->suspects_uplinks)
        rs_note(question->log, "uplinks_unchecked", NULL,
                "several ranks lose time on RDMA links far slower than the best. Give --topology, to tell a "
                "crowded uplink from a slow link");
    if (diagnosis->long_step_ns > 0)
        rs_note(question->log, "long_step", NULL,
                "step %lld took %s, against a usual %s, and no single rank explains it; look for a "
                "checkpoint, an evaluation or a garbage collection there",
                (long long)diagnosis->long_step, rs_time_text(arena, diagnosis->long_step_ns),
                rs_time_text(arena, diagnosis->usual_step_ns));
    if (diagnosis->late_starter != RS_NO_RANK)
        rs_note(question->log, "late_start", NULL,
                "rank %d began the first step %s after the earliest rank. The capture does not show why; its "
                "profiler "
                "may only have started late",
                diagnosis->late_starter, rs_time_text(arena, diagnosis->late_start_ns));
}

static void note_replay(const rs_question *question, const rs_chain *chain, const rs_fidelity *replay)
{
    if (chain->detached_count)
        rs_note(question->log, "circular_waits", NULL,
                "%zu operation%s seemed to wait in a circle, so a match is wrong; the replay keeps their "
                "measured lengths",
                chain->detached_count, rs_plural(chain->detached_count));
    if (replay->predicts && !replay->ties_ranks)
        rs_note(question->log, "poor_matching", NULL,
                "too few operations are matched with certainty to follow a change from rank to rank, so "
                "findings have no gains, and what-ifs are rough");
    if (!isnan(replay->measured_ns) && !replay->predicts)
        rs_note(question->log, "poor_replay", NULL,
                "the replay misses the measured times by %.1f%% of a step, so it gives no gains; check that "
                "all ranks are "
                "of one run",
                fmax(fabs(replay->error), replay->end_error) * 100);
}

bool rs_view_verdict(const rs_question *question, const rs_thresholds *thresholds, const rs_changes *changes,
                     rs_verdict *verdict, rs_error *err)
{
    rs_matching matching;
    rs_chain chain;
    rs_match(question->cluster, &matching);
    rs_chain_of(&matching, &chain);
    *verdict = (rs_verdict){.report = rs_report_matching(&matching, question->arena)};
    verdict->gains_are_rough = verdict->report.whole_share < 1 && matching.lacks_ranks;
    rs_diagnose(&chain, question->fabric, &question->selection, thresholds, question->arena, question->log,
                &verdict->diagnosis);
    bool ok = !changes->count || predict(question, &chain, changes, verdict, err);
    if (rs_is_benchmark_profile(question->cluster)) {
        rs_note(question->log, "benchmark_profile", NULL,
                "a benchmark's profile is not diagnosed; each step is one size");
    } else {
        note_findings_not_made(question, &verdict->diagnosis);
        note_replay(question, &chain, &verdict->diagnosis.replay);
        rs_note_matching(question, &verdict->report);
        rs_note_what_to_collect(question, &chain, verdict);
    }
    rs_chain_free(&chain);
    rs_matching_free(&matching);
    return ok;
}

void rs_verdict_free(rs_verdict *verdict)
{
    rs_diagnosis_free(&verdict->diagnosis);
    RS_FREE(verdict->report.hosts);
    RS_FREE(verdict->predictions);
}
