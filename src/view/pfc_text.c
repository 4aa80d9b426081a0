/* pfc_text.c: the amounts of a PFC scenario, and its conclusion, in words. */
#include "view/pfc.h"

enum { MOST_NAMES = 4 };

const char *rs_pfc_size_text(const rs_question *question, const rs_pfc_answer *answer, double bytes)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t prefix = 0;
    if (isnan(bytes))
        return "-";
    for (; bytes >= 999.95 && prefix + 1 < RS_COUNT(prefixes); prefix++)
        bytes /= 1000;
    return rs_arena_format(question->arena, rs_pfc_in_ticks(answer) ? "%.4g%s" : "%.4g %sB",
                           bytes < 1e-6 ? 0 : bytes, prefixes[prefix]);
}

const char *rs_pfc_rate_text(const rs_question *question, const rs_pfc_answer *answer, double rate)
{
    if (isinf(rate))
        return RS_WORDS(question, "unlimited");
    return rs_pfc_in_ticks(answer) ? RS_PHRASE(question, "%s/tick", rs_pfc_size_text(question, answer, rate))
                                   : rs_arena_format(question->arena, "%.6g Gb/s", rate * 8);
}

const char *rs_pfc_time_text(const rs_question *question, const rs_pfc_answer *answer, double time)
{
    return isnan(time) ? "-" : rs_arena_format(question->arena, "%.3f", time / rs_pfc_time_unit(answer));
}

const char *rs_pfc_span_text(const rs_question *question, const rs_pfc_answer *answer, double time)
{
    return rs_pfc_in_ticks(answer) ? RS_PHRASE(question, "%s ticks", rs_pfc_time_text(question, answer, time))
                                   : rs_time_text(question->arena, time);
}

/* The first few names of a list. */
typedef struct {
    const char *text;
    size_t count;
} name_list;

static void add_name(const rs_question *question, name_list *list, bool belongs, const char *name)
{
    if (belongs && ++list->count <= MOST_NAMES)
        list->text = list->text ? rs_arena_format(question->arena, "%s, %s", list->text, name) : name;
}

static const char *names(const rs_question *question, const name_list *list)
{
    return list->count > MOST_NAMES
               ? RS_PHRASE(question, "%s and %zu more", list->text, list->count - MOST_NAMES)
               : list->text;
}

typedef struct {
    name_list paused, roots, over, lossy, victims, unfinished;
    size_t fullest;
    double last_finish;
} outcome;

static outcome outcome_of(const rs_question *question, const rs_pfc_answer *answer)
{
    const rs_pfc_plan *plan = answer->plan;
    const rs_pfc_hop_result *hops = answer->result.hops;
    outcome found = {0};
    for (size_t i = 0; i < plan->hops.count; i++) {
        const char *name = plan->hops.at[i].name;
        add_name(question, &found.paused, !isnan(hops[i].first_xoff_ns), name);
        add_name(question, &found.roots, answer->is_root[i], name);
        add_name(question, &found.over, rs_pfc_is_over_watermark(answer, i), name);
        add_name(question, &found.lossy, hops[i].risks_loss, name);
        if (hops[i].peak_bytes > hops[found.fullest].peak_bytes)
            found.fullest = i;
    }
    for (size_t i = 0; i < plan->flows.count; i++) {
        const rs_pfc_flow_result *flow = &answer->result.flows[i];
        add_name(question, &found.victims, flow->is_victim, plan->flows.at[i].name);
        add_name(question, &found.unfinished, isnan(flow->finish_ns), plan->flows.at[i].name);
        found.last_finish = fmax(found.last_finish, flow->finish_ns);
    }
    return found;
}

static const char *about_pauses(const rs_question *question, const rs_pfc_answer *answer,
                                const outcome *found)
{
    double peak = answer->result.hops[found->fullest].peak_bytes;
    const char *peak_text = rs_pfc_size_text(question, answer, peak);
    if (found->paused.count && answer->pauses == 1)
        return RS_PHRASE(question, "Overload at %s pauses %s once.", names(question, &found->roots),
                         names(question, &found->paused));
    if (found->paused.count)
        return RS_PHRASE(question, "Overload at %s pauses %s, %zu times in all.",
                         names(question, &found->roots), names(question, &found->paused),
                         (size_t)answer->pauses);
    if (found->over.count)
        return RS_PHRASE(question, "With PFC off, the backlog of %s goes over the watermark, up to %s.",
                         names(question, &found->over), peak_text);
    if (peak > 0)
        return RS_PHRASE(question,
                         "No pause: the largest backlog, that of %s, peaks at %s, within the watermark.",
                         answer->plan->hops.at[found->fullest].name, peak_text);
    return RS_WORDS(question, "No pause: nothing has to wait in a switch.");
}

static const char *about_the_end(const rs_question *question, const rs_pfc_answer *answer,
                                 const outcome *found)
{
    const rs_pfc_result *result = &answer->result;
    const char *end = rs_pfc_span_text(question, answer, result->end_ns);
    if (result->is_capped)
        return RS_PHRASE(question,
                         "The model stopped after %zu events, at %s, and all figures end there; --max-events "
                         "lets it go on.",
                         result->events, end);
    if (result->is_deadlocked)
        return RS_PHRASE(question,
                         "Deadlock at %s: paused links wait for each other in a circle. Never through: %s.",
                         end, names(question, &found->unfinished));
    return RS_PHRASE(question, "All is through at %s.",
                     rs_pfc_span_text(question, answer, found->last_finish));
}

static const char *then(const rs_question *question, const char *text, const char *sentence)
{
    return rs_arena_format(question->arena, "%s%s%s", text, question->language == RS_CHINESE ? "" : " ",
                           sentence);
}

const char *rs_pfc_verdict(const rs_question *question, const rs_pfc_answer *answer)
{
    outcome found = outcome_of(question, answer);
    const char *text = about_pauses(question, answer, &found);
    if (found.victims.count)
        text = then(question, text,
                    RS_PHRASE(question, "Held up by an overload that is not on their way: %s.",
                              names(question, &found.victims)));
    if (found.lossy.count)
        text = then(question, text,
                    RS_PHRASE(question, "The backlog of %s outgrows the buffer, so packets may be lost.",
                              names(question, &found.lossy)));
    else if (answer->plan->buffer > 0)
        text = then(question, text, RS_WORDS(question, "No backlog outgrows the buffer."));
    return then(question, text, about_the_end(question, answer, &found));
}
