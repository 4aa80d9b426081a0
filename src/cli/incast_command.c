#include "cli/incast_print.h"
#include "cli/options.h"
#include "cli/ports_print.h"

#include <stddef.h>

/* The value of --episode, which is kept as the options' filter; -1 when it is no id. */
static int64_t episode_id(const char *text)
{
    enum { MOST_DIGITS = 18 };
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= MOST_DIGITS && !text[digits] ? strtoll(text, NULL, 10) : -1;
}

static bool answer(const rs_options *options, const rs_question *question, const rs_terminal *term,
                   const rs_incast *incast, rs_error *err)
{
    if (options->filter)
        return options->json
                   ? rs_incast_episode_json(question, incast, episode_id(options->filter), term->file, err)
                   : rs_print_episode(question, term, incast, episode_id(options->filter), err);
    if (options->json)
        rs_incast_json(question, incast, options->all, term->file);
    else
        rs_print_incast(question, term, incast, options->all);
    return true;
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    if (!rs_question_check_step(question, err) || !rs_question_check_ranks(question, err))
        return false;
    rs_matching matching;
    rs_incast incast;
    rs_match(question->cluster, &matching);
    rs_view_incast(question, &matching, &incast);
    /* The question's log outlives the analysis. */
    rs_log_adopt(question->log, &incast.log);
    bool ok = answer(options, question, term, &incast, err);
    if (ok && options->timing)
        fprintf(stderr, "ringside: %zu flows derived in %.3f s, swept in %.3f s, modelled in %.3f s\n",
                incast.flows.all.count, incast.flows_seconds, incast.episodes.sweep_seconds,
                incast.episodes.model_seconds);
    rs_incast_free(&incast);
    rs_matching_free(&matching);
    return ok;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    if (options->filter && episode_id(options->filter) < 0)
        return rs_fail(err, RS_ERR_USAGE, "--episode: '%s' is no episode's id, which is a number such as 12",
                       options->filter);
    return !options->filter || options->request.paths.count ||
           rs_fail(err, RS_ERR_USAGE, "--episode needs a profile; counters alone have no episodes");
}

static const rs_option own_options[] = {
    {"--all", NULL, RS_FOR_INCAST, "Also list the harmless overlaps, and the single episodes",
     .field = offsetof(rs_options, all)},
    {"--episode", "ID", RS_FOR_INCAST, "One episode in detail, with its flows and queues",
     .field = offsetof(rs_options, filter)},
    {0},
};

const rs_command rs_incast_command = {
    .name = "incast",
    .synopsis = "PATH...",
    .purpose = "Many-to-one traffic at a card or a switch, and the PFC pauses that it would cause.",
    .bit = RS_FOR_INCAST,
    .parts = RS_INCAST_PARTS,
    .examples = {"incast ./profiles", "incast ./profiles --topology cables.csv --all",
                 "incast ./profiles --episode 12", "incast --counters ./counters"},
    .own_options = own_options,
    .finish_options = finish_options,
    .run = run,
    .run_alone = rs_answer_from_counters,
};
