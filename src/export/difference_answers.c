#include "export/difference_answers.h"

#include "base/buffer.h"
#include "view/communication.h"
#include "view/difference.h"

#include <inttypes.h>

/* The causes take two diagnoses, so they are worked out for single steps only in small jobs. */
enum { MOST_BYTES = 1000000, MOST_GROUPS = 64, MOST_STEPS = 4, MOST_RANKS_FOR_STEP_CAUSES = 64 };

typedef struct {
    rs_keep_answer_fn *keep;
    void *context;
    size_t room_bytes;
    int number;
    rs_sides sides;
    rs_arena arena;
} offering;

static bool offer(offering *o, const char *route, const char *parameters, rs_difference_fn *write)
{
    rs_log log = {0};
    rs_buffer document;
    rs_sides sides = o->sides;
    sides.shown.question.arena = sides.baseline.question.arena = &log.arena;
    sides.shown.question.log = sides.baseline.question.log = &log;
    write(&sides, rs_buffer_open(&document));
    const char *key =
        rs_arena_format(&log.arena, "difference/%s?baseline=%d%s", route, o->number, parameters);
    size_t taken = o->keep(o->context, key, rs_buffer_text(&document), o->room_bytes);
    o->room_bytes -= taken;
    rs_buffer_free(&document);
    rs_log_free(&log);
    return taken;
}

static const char *step_text(offering *o, const rs_compared_side *side)
{
    const rs_selection *selection = &side->question.selection;
    return selection->one_step ? rs_arena_format(&o->arena, "%" PRId64, selection->step) : "all";
}

static const char *steps_of(offering *o)
{
    return rs_arena_format(&o->arena, "&baseline_step=%s&step=%s", step_text(o, &o->sides.baseline),
                           step_text(o, &o->sides.shown));
}

static bool offer_summary(offering *o, bool with_causes)
{
    rs_sides *sides = &o->sides;
    const char *steps = steps_of(o);
    rs_log notes = {0};
    rs_summary now, before;
    sides->shown.question.log = sides->baseline.question.log = &notes;
    rs_view_breakdowns(&sides->shown.question, &now);
    rs_view_breakdowns(&sides->baseline.question, &before);
    sides->shown.summary = &now;
    sides->baseline.summary = &before;
    for (rs_language language = RS_ENGLISH; with_causes && language < RS_COUNT(rs_language_codes);
         language++) {
        sides->shown.question.language = sides->baseline.question.language = language;
        offer(o, "causes", rs_arena_format(&o->arena, "%s&lang=%s", steps, rs_language_codes[language]),
              rs_causes_json);
    }
    bool has_room = offer(o, "figures", steps, rs_figures_difference_json);
    const rs_cluster *wider =
        rs_wider_cluster(sides->shown.question.cluster, sides->baseline.question.cluster);
    for (sides->view = 0; sides->view < RS_GRID_VIEW_COUNT; sides->view++)
        if (rs_has_grid_view(wider, sides->view))
            offer(o, "grid", rs_arena_format(&o->arena, "%s&view=%s", steps, rs_grid_view_names[sides->view]),
                  rs_grid_difference_json);
    sides->shown.summary = sides->baseline.summary = NULL;
    sides->shown.question.log = sides->baseline.question.log = NULL;
    rs_summary_free(&now);
    rs_summary_free(&before);
    rs_log_free(&notes);
    return has_room;
}

static bool offer_ranks_and_links(offering *o, int64_t group, const char *parameters)
{
    o->sides.group = group;
    return offer(o, "durations", parameters, rs_durations_difference_json) &&
           offer(o, "links", parameters, rs_links_difference_json);
}

/* The groups come in the page's order: the longest waiting first. */
static void offer_communication(offering *o, size_t most_groups)
{
    const rs_compared_side *shown = &o->sides.shown;
    const char *steps = steps_of(o);
    offer(o, "groups", steps, rs_groups_difference_json);
    offer_ranks_and_links(o, RS_EVERY_GROUP, steps);
    rs_waiting_view view = {0};
    rs_sum_waiting(shown->matching, &shown->question.selection, NULL, &view.totals);
    rs_waiting_sort(&view, RS_WAITING_BY_WAIT, false);
    for (size_t i = 0; i < view.totals.groups.count && i < most_groups; i++) {
        const rs_group *group = view.totals.groups.at[i].group;
        int64_t id = group ? group - shown->matching->groups : RS_UNGROUPED;
        const char *name = group ? rs_arena_format(&o->arena, "%" PRId64, id) : "none";
        if (!offer_ranks_and_links(o, id, rs_arena_format(&o->arena, "%s&group=%s", steps, name)))
            break;
    }
    rs_waiting_totals_free(&view.totals);
}

/* Choice 0 is all steps. False beyond the last. */
static bool choose_step(rs_compared_side *side, size_t choice)
{
    const rs_cluster *cluster = side->question.cluster;
    if (choice > MOST_STEPS || choice > cluster->step_ids.count)
        return false;
    int64_t step = choice ? cluster->step_ids.at[choice - 1] : 0;
    side->question.selection = (rs_selection){.one_step = choice, .step = step};
    return step != RS_NO_STEP;
}

void rs_offer_difference_answers(const rs_report *shown, const rs_report *baseline, int number,
                                 rs_keep_answer_fn *keep, void *context)
{
    rs_matching now, before;
    rs_match(shown->cluster, &now);
    rs_match(baseline->cluster, &before);
    offering o = {.keep = keep, .context = context, .room_bytes = SIZE_MAX, .number = number};
    o.sides.shown = (rs_compared_side){
        {.cluster = shown->cluster, .fabric = shown->fabric, .arena = &o.arena}, .matching = &now};
    o.sides.baseline = (rs_compared_side){
        {.cluster = baseline->cluster, .fabric = baseline->fabric, .arena = &o.arena}, .matching = &before};
    offer(&o, "info", "", rs_info_difference_json);
    offer_summary(&o, true);
    o.room_bytes = MOST_BYTES;
    offer_communication(&o, MOST_GROUPS);
    bool is_small = shown->cluster->ranks.count <= MOST_RANKS_FOR_STEP_CAUSES, has_room = true;
    for (size_t i = 0; has_room && choose_step(&o.sides.shown, i); i++)
        for (size_t j = !i; has_room && choose_step(&o.sides.baseline, j); j++)
            if ((has_room = offer_summary(&o, is_small)))
                offer_communication(&o, 1);
    rs_matching_free(&now);
    rs_matching_free(&before);
    rs_arena_free(&o.arena);
}
