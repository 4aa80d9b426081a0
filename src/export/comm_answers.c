#include "export/comm_answers.h"

#include "base/buffer.h"
#include "read/later_transits.h"
#include "view/communication.h"

#include <inttypes.h>

/* Each answer walks all instances, so their number is limited too. */
enum { MOST_BYTES = 2000000, MOST_CHOICES = 64, MOST_OPERATIONS = 200 };

typedef struct {
    rs_keep_answer_fn *keep;
    void *context;
    size_t room_bytes, choices;
    rs_question question;
    rs_comm_query query;
    const rs_log *transit_log;
} offering;

/* An answer that is too large is left out, and smaller ones may still follow. */
static bool offer(offering *o, const char *route, const char *parameters, rs_comm_answer_fn *write)
{
    rs_log log = {0};
    rs_buffer document;
    if (write == rs_comm_checks_json)
        rs_log_include(&log, o->transit_log);
    rs_question question = o->question;
    question.arena = &log.arena;
    question.log = &log;
    write(&question, &o->query, rs_buffer_open(&document));
    rs_str json = rs_buffer_text(&document);
    bool is_kept =
        json.len <= o->room_bytes &&
        o->keep(o->context, rs_arena_format(&log.arena, "comm/%s?%s", route, parameters), json, SIZE_MAX);
    o->room_bytes -= is_kept ? json.len : 0;
    rs_buffer_free(&document);
    rs_log_free(&log);
    return is_kept;
}

static bool offer_figures(offering *o, const char *parameters)
{
    return offer(o, "durations", parameters, rs_comm_durations_json) &&
           offer(o, "sizes", parameters, rs_comm_sizes_json) &&
           offer(o, "vendor", parameters, rs_comm_vendor_json);
}

/* All that the page shows at first of one step and group. */
static bool offer_choice(offering *o, const char *parameters)
{
    if (o->choices++ >= MOST_CHOICES)
        return false;
    for (rs_language language = RS_ENGLISH; language < RS_COUNT(rs_language_codes); language++) {
        o->question.language = language;
        offer(o, "checks",
              rs_arena_format(o->question.arena, "%s&lang=%s", parameters, rs_language_codes[language]),
              rs_comm_checks_json);
    }
    bool has_room =
        offer(o, "operations", parameters, rs_comm_operations_json) && offer_figures(o, parameters);
    offer(o, "links", parameters, rs_comm_links_json);
    if (o->query.group != RS_EVERY_GROUP)
        offer(o, "lanes", parameters, rs_comm_lanes_json);
    return has_room;
}

/* The groups come in the page's order: the longest waiting first. */
static bool offer_step(offering *o, const char *step)
{
    const rs_matching *matching = o->query.traffic.matching;
    const char *parameters = rs_arena_format(o->question.arena, "step=%s", step);
    o->query.group = RS_EVERY_GROUP;
    if (!offer(o, "groups", parameters, rs_comm_groups_json))
        return false;
    rs_waiting_view view = {0};
    rs_sum_waiting(matching, &o->question.selection, NULL, &view.totals);
    rs_waiting_sort(&view, RS_WAITING_BY_WAIT, false);
    bool has_room = offer_choice(o, parameters);
    RS_EACH (const rs_group_waiting, row, view.totals.groups) {
        o->query.group = row->group ? row->group - matching->groups : RS_UNGROUPED;
        const char *group =
            row->group ? rs_arena_format(o->question.arena, "%" PRId64, o->query.group) : "none";
        has_room =
            has_room && offer_choice(o, rs_arena_format(o->question.arena, "%s&group=%s", parameters, group));
    }
    rs_waiting_totals_free(&view.totals);
    return has_room;
}

static void offer_longest_waits(offering *o)
{
    const rs_matching *matching = o->query.traffic.matching;
    rs_operation_rows rows = {0};
    RS_EACH (const rs_instance, instance, matching->instances)
        RS_PUSH(rows, rs_operation_row_of(&o->query.traffic, instance, 0));
    rs_sort_operations(&rows, RS_WAITING_BY_WAIT, false);
    for (size_t i = 0; i < rows.count && i < MOST_OPERATIONS; i++) {
        o->query.operation = (uint32_t)(rows.at[i].instance - matching->instances.at);
        if (!offer_figures(o, rs_arena_format(o->question.arena, "op=%u", o->query.operation)))
            break;
    }
    o->query.operation = RS_NONE;
    RS_FREE(rows);
}

void rs_offer_comm_answers(const rs_report *report, const rs_matching *matching, rs_keep_answer_fn *keep,
                           void *context)
{
    rs_cluster transits;
    rs_log log = {0};
    rs_load_transits(report->request, report->cluster, &transits, &log);
    offering o = {keep,
                  context,
                  MOST_BYTES,
                  0,
                  {.cluster = report->cluster, .arena = &log.arena},
                  rs_default_comm_query(matching),
                  &log};
    o.query.traffic.transits = &transits;
    o.query.benchmarks = report->benchmarks && report->benchmarks->runs.count ? report->benchmarks : NULL;
    bool has_room = offer_step(&o, "all");
    offer_longest_waits(&o);
    RS_EACH (const int64_t, step, report->cluster->step_ids) {
        o.question.selection = (rs_selection){.one_step = true, .step = *step};
        if (has_room && *step != RS_NO_STEP)
            has_room = offer_step(&o, rs_arena_format(&log.arena, "%" PRId64, *step));
    }
    rs_cluster_free(&transits);
    rs_log_free(&log);
}
