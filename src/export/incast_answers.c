#include "export/incast_answers.h"

#include "base/buffer.h"
#include "view/incast_list.h"

#include <inttypes.h>

/* The page asks for MOST_LISTED episodes. Each list walks all flows, so the number of steps is limited too.
 */
enum { MOST_BYTES = 4000000, MOST_LISTED = 200, MOST_DETAILS = 100, MOST_STEPS = 32 };
/* Each list repeats the topology, which without an overload is not worth crowding out the Summary's steps. */
enum { MOST_QUIET_BYTES = 500000 };

typedef struct {
    const rs_report *report;
    rs_keep_answer_fn *keep;
    void *context;
    size_t room_bytes;
    rs_incast incast;
} offering;

/* One episode, or else the list of the selected steps. */
typedef struct {
    const rs_episode *episode;
    rs_selection selection;
    bool all;
} subject;

/* Returns the key that the page asks for. */
static const char *write_answer(const offering *o, const subject *s, rs_question *question, FILE *file)
{
    const char *language = rs_language_codes[question->language];
    if (s->episode) {
        int64_t id = rs_episode_id(&o->incast, s->episode);
        rs_error never;
        rs_incast_episode_json(question, &o->incast, id, file, &never);
        return rs_arena_format(question->arena, "incast/episode?id=%" PRId64 "&lang=%s", id, language);
    }
    question->top = MOST_LISTED;
    rs_incast_json(question, &o->incast, s->all, file);
    const char *step =
        s->selection.one_step ? rs_arena_format(question->arena, "%" PRId64, s->selection.step) : "all";
    return rs_arena_format(question->arena, "incast?step=%s&all=%d&top=%d&lang=%s", step, s->all, MOST_LISTED,
                           language);
}

static bool offer(offering *o, subject s)
{
    bool is_kept = true;
    for (rs_language language = RS_ENGLISH; is_kept && language < RS_COUNT(rs_language_codes); language++) {
        rs_log log = {0};
        rs_buffer document;
        rs_question question = {.cluster = o->report->cluster,
                                .fabric = o->report->fabric,
                                .selection = s.selection,
                                .language = language,
                                .arena = &log.arena,
                                .log = &log};
        const char *key = write_answer(o, &s, &question, rs_buffer_open(&document));
        rs_str json = rs_buffer_text(&document);
        size_t bytes = o->keep(o->context, key, json, o->room_bytes);
        is_kept = bytes > 0;
        o->room_bytes -= bytes;
        rs_buffer_free(&document);
        rs_log_free(&log);
    }
    return is_kept;
}

/* Each series' worst comes first, since that is the one that the page opens. */
static void offer_details(offering *o)
{
    rs_arena arena = {0};
    rs_incast_list list;
    rs_list_episodes(&(rs_question){.cluster = o->report->cluster, .arena = &arena}, &o->incast, true, &list);
    if (!list.overload_count && o->room_bytes > MOST_QUIET_BYTES)
        o->room_bytes = MOST_QUIET_BYTES;
    rs_episode_refs wanted = {0};
    for (size_t i = 0; i < list.series.count && i < MOST_DETAILS; i++)
        RS_PUSH(wanted, list.series.at[i].worst);
    rs_keep_worst(&list.episodes, MOST_DETAILS);
    RS_EACH (const rs_episode *const, episode, list.episodes) {
        bool is_wanted = false;
        RS_EACH (const rs_episode *const, earlier, wanted)
            is_wanted |= *earlier == *episode;
        if (!is_wanted && wanted.count < MOST_DETAILS)
            RS_PUSH(wanted, *episode);
    }
    /* Some room stays for the other lists. */
    size_t reserved_bytes = o->room_bytes / 3;
    RS_EACH (const rs_episode *const, episode, wanted)
        if (!offer(o, (subject){.episode = *episode}) || o->room_bytes < reserved_bytes)
            break;
    RS_FREE(wanted);
    rs_incast_list_free(&list);
    rs_arena_free(&arena);
}

void rs_offer_incast_answers(const rs_report *report, const rs_matching *matching, rs_keep_answer_fn *keep,
                             void *context)
{
    const rs_cluster *cluster = report->cluster;
    offering o = {.report = report, .keep = keep, .context = context, .room_bytes = MOST_BYTES};
    rs_view_incast(&(rs_question){.cluster = cluster, .fabric = report->fabric}, matching, &o.incast);
    bool has_room = offer(&o, (subject){0});
    if (has_room)
        offer_details(&o);
    bool has_room_for_all = has_room && offer(&o, (subject){.all = true});
    for (size_t i = 0; has_room && i < cluster->step_ids.count && i < MOST_STEPS; i++) {
        rs_selection one = {.one_step = true, .step = cluster->step_ids.at[i]};
        if (one.step == RS_NO_STEP)
            continue;
        has_room = offer(&o, (subject){.selection = one});
        has_room_for_all = has_room_for_all && offer(&o, (subject){.selection = one, .all = true});
    }
    rs_incast_free(&o.incast);
}
