#include "view/finding_text.h"

#include "view/findings/wording.h"

#define KIND_OF(constant, name, test, traits) {#name, &rs_##name##_wording},

static const struct {
    const char *name;
    const rs_wording *wording;
} kinds[] = {RS_FAULTS(KIND_OF)};

const char *rs_fault_name(rs_fault fault)
{
    return kinds[fault].name;
}

const char *rs_confidence_name(rs_confidence confidence)
{
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}

const char *rs_finding_title(const rs_question *q, const rs_finding *finding)
{
    const char *subject =
        kinds[finding->fault].wording->title(q, finding, rs_ranks_words(q, &finding->ranks));
    if (!finding->steps.count)
        return subject;
    return RS_PHRASE(q, finding->steps.count == 1 ? "%s, in step %s" : "%s, in steps %s", subject,
                     rs_step_ids_text(finding->steps.at, finding->steps.count, q->arena));
}

const char *rs_finding_gain_text(const rs_question *q, const rs_verdict *verdict, const rs_finding *finding)
{
    const double clearly_more = 1.25;
    if (isnan(finding->gain_ns))
        return RS_PHRASE(q, "not predicted; at most %s per step", rs_time_words(q, finding->ceiling_ns));
    const char *text = RS_PHRASE(
        q, verdict->gains_are_rough ? "roughly %s per step (%.1f%%)" : "%s per step (%.1f%%)",
        rs_time_words(q, finding->gain_ns), finding->gain_ns / verdict->diagnosis.replay.measured_ns * 100);
    if (finding->uncertainty_ns > 0.005 * finding->gain_ns)
        text = RS_PHRASE(q, "%s, give or take %s", text, rs_time_words(q, finding->uncertainty_ns));
    if (finding->steps.count)
        text = RS_PHRASE(q, "%s; %s in each step that it hits", text,
                         rs_time_words(q, finding->gain_in_steps_ns));
    if (finding->gain_after_others_ns > clearly_more * finding->gain_ns)
        text = RS_PHRASE(q, "%s; %s once the others are fixed", text,
                         rs_time_words(q, finding->gain_after_others_ns));
    if (rs_fault_is(finding->fault, RS_GAIN_IS_CEILING))
        text = RS_PHRASE(q, "%s; a ceiling, as the same bytes must still get through", text);
    return text;
}

/* Such as "device 3 of node-7", for a single culprit. */
static const char *place_text(const rs_question *q, const rs_finding *finding)
{
    const rs_rank *rank = rs_cluster_rank(q->cluster, finding->ranks.first);
    const char *ranks = rs_ranks_words(q, &finding->ranks);
    if (!rank || !finding->ranks.count || (finding->ranks.count > 1 && finding->form != RS_WHOLE_HOST))
        return ranks;
    const char *device = finding->ranks.count == 1 && rank->device != RS_NO_RANK
                             ? RS_PHRASE(q, "device %d", rank->device)
                             : NULL;
    const char *host = rank->host_name ? RS_PHRASE(q, "host %s", rank->host_name) : NULL;
    if (!device && !host)
        return ranks;
    return rs_arena_format(q->arena, "%s (%s%s%s)", ranks, device ? device : "", device && host ? ", " : "",
                           host ? host : "");
}

const char *rs_finding_advice(const rs_question *q, const rs_finding *finding)
{
    return kinds[finding->fault].wording->advice(q, finding, place_text(q, finding));
}

const char *rs_all_clear_text(const rs_question *q, const rs_verdict *verdict)
{
    const rs_diagnosis *diagnosis = &verdict->diagnosis;
    if (rs_is_benchmark_profile(q->cluster))
        return RS_WORDS(q, "No verdict: this is a benchmark's profile. `ringside comm` shows who waited, and "
                           "link_scan finds slow links.");
    if (!diagnosis->compared_ranks && !diagnosis->compares_stages && !diagnosis->compares_links)
        return RS_WORDS(q, "Cannot tell: the profile has no two like ranks, stages or links to compare.");
    if (verdict->report.whole_share < 0.5)
        return RS_PHRASE(q,
                         "Cannot tell: nothing stands out in what was captured, but %.0f%% of the "
                         "communication involves other ranks.",
                         100 - verdict->report.whole_share * 100);
    const char *compared =
        diagnosis->compared_ranks ? RS_PHRASE(q, "%zu ranks", diagnosis->compared_ranks) : NULL;
    const char *const more[] = {diagnosis->compares_stages ? RS_WORDS(q, "the pipeline stages") : NULL,
                                diagnosis->compares_links ? RS_WORDS(q, "the links") : NULL};
    for (size_t i = 0; i < RS_COUNT(more); i++)
        compared = !more[i]   ? compared
                   : compared ? rs_arena_format(q->arena, "%s, %s", compared, more[i])
                              : more[i];
    return RS_PHRASE(q, "No culprit: nothing stands out and costs step time. Compared: %s.", compared);
}

const char *rs_replay_text(const rs_question *q, const rs_verdict *verdict)
{
    const rs_fidelity *replay = &verdict->diagnosis.replay;
    if (isnan(replay->measured_ns))
        return NULL;
    return RS_PHRASE(q,
                     "The replay takes %s a step, against %s measured (%+.2f%%), with %.0f%% of the "
                     "communication matched.",
                     rs_time_words(q, replay->replayed_ns), rs_time_words(q, replay->measured_ns),
                     round(replay->error * 1e4) / 100 + 0.0,
                     floor(fmax(verdict->report.matched_share, 0) * 100 + 1e-6));
}
