#include "cli/options.h"
#include "cli/pfc_print.h"
#include "read/pfc/scenario.h"

enum { MOST_SENDERS = 4096 };
#define USUAL_BANDWIDTH "200Gb/s"

/* Leaves `value` as it is when the option was not given. */
static bool take(rs_pfc_plan *plan, const char *option, const char *text, rs_pfc_measure measure,
                 double *value, rs_error *err)
{
    return !text || rs_pfc_plan_amount(plan, measure, rs_str_of(text), value, err) ||
           rs_wrap(err, "%s", option);
}

/* Reads [COUNTx]SIZE[@START]. Each sender has a hop of its own, and one flow. */
static bool add_senders(rs_pfc_plan *plan, const char *text, double rate, rs_arena *arena, rs_error *err)
{
    const char *times = strchr(text, 'x'), *size = times ? times + 1 : text, *at = strchr(size, '@');
    uint64_t count = 1;
    if (times && (!rs_unsigned_parse((rs_str){text, (size_t)(times - text)}, &count) || !count))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" does not start with a count, as 4x10MB does", text);
    if (count > MOST_SENDERS - plan->flows.count)
        return rs_fail(err, RS_ERR_USAGE, "there may be %d senders at most", MOST_SENDERS);
    rs_planned_flow flow = {0};
    if (!rs_pfc_plan_amount(plan, RS_PFC_SIZE, (rs_str){size, strcspn(size, "@")}, &flow.size, err) ||
        (at && !rs_pfc_plan_amount(plan, RS_PFC_TIME, rs_str_of(at + 1), &flow.start, err)))
        return false;
    while (count--) {
        flow.name = rs_arena_format(arena, "sender-%zu", plan->flows.count + 1);
        RS_PUSH(plan->hops, (rs_planned_hop){flow.name, rate, 1});
        RS_PUSH(plan->flows, flow);
    }
    return true;
}

/* Every sender wants the one egress, behind which a card may drain slowly. */
static bool plan_one_switch(const rs_pfc_options *given, rs_arena *arena, rs_pfc_plan *plan, rs_error *err)
{
    double bandwidth = 0, drain = 0;
    if (!take(plan, "--bandwidth", given->bandwidth ? given->bandwidth : USUAL_BANDWIDTH, RS_PFC_RATE,
              &bandwidth, err))
        return false;
    double rate = bandwidth;
    if (!take(plan, "--sender-rate", given->sender_rate, RS_PFC_RATE, &rate, err) ||
        !take(plan, "--drain", given->drain, RS_PFC_RATE, &drain, err))
        return false;
    for (size_t i = 0; i < given->senders.count; i++)
        if (!add_senders(plan, given->senders.at[i], rate, arena, err))
            return rs_wrap(err, "--sender");
    RS_PUSH(plan->hops, (rs_planned_hop){"egress", bandwidth, 1});
    if (given->drain)
        RS_PUSH(plan->hops, (rs_planned_hop){"drain", drain, 1});
    for (uint32_t sender = 0; sender < plan->flows.count; sender++) {
        rs_planned_flow *flow = &plan->flows.at[sender];
        flow->first_step = (uint32_t)plan->steps.count;
        RS_PUSH(plan->steps, sender);
        for (size_t hop = plan->flows.count; hop < plan->hops.count; hop++)
            RS_PUSH(plan->steps, (uint32_t)hop);
        flow->step_count = (uint32_t)plan->steps.count - flow->first_step;
    }
    return true;
}

/* These win over a scenario file's. */
static bool apply_settings(const rs_pfc_options *given, rs_pfc_plan *plan, rs_error *err)
{
    plan->is_pfc_off |= given->no_pfc;
    return take(plan, "--buffer", given->buffer, RS_PFC_SIZE, &plan->buffer, err) &&
           take(plan, "--watermark", given->watermark, RS_PFC_SIZE, &plan->settings.xoff_bytes, err) &&
           take(plan, "--xon", given->xon, RS_PFC_LEVEL, &plan->settings.xon_bytes, err) &&
           take(plan, "--delay", given->delay, RS_PFC_TIME, &plan->settings.delay_ns, err) &&
           (!given->serve || rs_pfc_plan_service(plan, rs_str_of(given->serve), err) ||
            rs_wrap(err, "--serve"));
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    const rs_strings *paths = &options->request.paths;
    rs_pfc_plan plan = RS_PFC_EMPTY_PLAN;
    rs_pfc_answer answer = {0};
    bool ok = (paths->count ? rs_read_pfc_scenario(paths->at[0], question->arena, &plan, err)
                            : plan_one_switch(&options->pfc, question->arena, &plan, err)) &&
              apply_settings(&options->pfc, &plan, err) &&
              rs_view_pfc(question, &plan, options->pfc.most_events, &answer, err);
    if (ok && options->json)
        rs_pfc_json(question, &answer, term->file);
    else if (ok)
        rs_print_pfc(term, question, &answer, options->all);
    rs_pfc_answer_free(&answer);
    rs_pfc_plan_free(&plan);
    return ok;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    const rs_pfc_options *given = &options->pfc;
    size_t files = options->request.paths.count;
    if (files > 1)
        return rs_fail(
            err, RS_ERR_USAGE,
            "pfc takes one scenario file, and \"%s\" would be a second; repeat --sender for each sender",
            options->request.paths.at[1]);
    if (files && (given->senders.count || given->bandwidth || given->sender_rate || given->drain))
        return rs_fail(
            err, RS_ERR_USAGE,
            "\"%s\" is taken as a scenario file, which has its own hops and flows; give either that, or "
            "--sender (once for each), --bandwidth, --sender-rate and --drain",
            options->request.paths.at[0]);
    return files || given->senders.count ||
           rs_fail(err, RS_ERR_USAGE,
                   "give a scenario file or senders, as in `ringside pfc --sender 4x10MB`; see `ringside pfc "
                   "--help`");
}

static bool add_sender(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->pfc.senders, value);
    return true;
}

static bool set_most_events(rs_options *options, const char *value, rs_error *err)
{
    uint64_t count;
    if (!rs_unsigned_parse(rs_str_of(value), &count) || !count)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a whole number above 0", value);
    options->pfc.most_events = count;
    return true;
}

#define FIELD(name) .field = offsetof(rs_options, name)

static const rs_option own_options[] = {
    {"--sender", "SIZE", RS_FOR_PFC, "A sender; 4x10MB is four, and 10MB@50us starts later. May be repeated",
     .set = add_sender},
    {"--bandwidth", "RATE", RS_FOR_PFC, "Of the egress that all senders want; " USUAL_BANDWIDTH " by default",
     FIELD(pfc.bandwidth)},
    {"--sender-rate", "RATE", RS_FOR_PFC, "Of each sender; the bandwidth by default", FIELD(pfc.sender_rate)},
    {"--drain", "RATE", RS_FOR_PFC, "The receiving card takes bytes only this fast, and pauses the switch",
     FIELD(pfc.drain)},
    {"--buffer", "SIZE", RS_FOR_PFC, "Of each ingress; a larger backlog risks loss", FIELD(pfc.buffer)},
    {"--watermark", "SIZE", RS_FOR_PFC, "XOFF: the backlog at which an ingress says stop; 500kB by default",
     FIELD(pfc.watermark)},
    {"--xoff", "SIZE", RS_FOR_PFC, "The same as --watermark, as incast calls it", FIELD(pfc.watermark)},
    {"--xon", "SIZE", RS_FOR_PFC,
     "The backlog at which it says continue; four fifths of the watermark by default", FIELD(pfc.xon)},
    {"--delay", "TIME", RS_FOR_PFC, "Until a signal takes effect; by default 2us, or 0 in ticks",
     FIELD(pfc.delay)},
    {"--pause-delay", "TIME", RS_FOR_PFC, "The same as --delay, as incast calls it", FIELD(pfc.delay)},
    {"--serve", "fair|priority", RS_FOR_PFC,
     "Ingresses share an egress equally (the default), or the first goes first", FIELD(pfc.serve)},
    {"--no-pfc", NULL, RS_FOR_PFC, "Send no signals, and see how far the backlog grows", FIELD(pfc.no_pfc)},
    {"--max-events", "N", RS_FOR_PFC, "Stop the model after this many events; 500000 by default",
     .set = set_most_events},
    {"--all", NULL, RS_FOR_PFC, "List every signal, hop and flow, not the first 20", FIELD(all)},
    {0},
};

const rs_command rs_pfc_command = {
    .name = "pfc",
    .synopsis = "[SCENARIO]",
    .purpose =
        "A model of a switch's backlogs and PFC pauses, without a profile: who is stopped, when, and why.",
    .inputs =
        "A SCENARIO is a JSON file of named hops and flows; without one, the options describe one switch. "
        "Give rates and times in real units (200Gb/s, 2us), or all without units to count in ticks.",
    .bit = RS_FOR_PFC,
    .examples = {"pfc --sender 4x10MB --bandwidth 200Gb/s",
                 "pfc --bandwidth 1.5M --buffer 1.5M --watermark 1M --xon 0.9M --sender 1.3M --sender 1.2M "
                 "--serve priority",
                 "pfc --sender 10MB --drain 100Gb/s", "pfc examples/pfc/spreading.json --watermark 2MB"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = finish_options,
    .run = run,
    .run_alone = run,
};
