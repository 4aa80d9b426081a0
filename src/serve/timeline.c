#include "serve/timeline.h"

#include "read/events.h"
#include "view/timeline.h"

enum { MOST_LANES = 256, MOST_PIXELS = 8192, MOST_SEARCHED_RANKS = 64 };

typedef struct {
    rs_events events;
    rs_log log;
} kept_events;

/* A question, and the cached values that it holds until it is answered. */
typedef struct {
    rs_exchange *x;
    rs_timeline timeline;
    RS_VEC(void *) held;
    rs_named_lanes lanes;
    rs_error *err;
} inquiry;

typedef struct {
    const rs_request *request;
    const rs_rank *rank;
} events_request;

static bool make_events(void *value, const void *context, size_t *bytes, rs_error *err)
{
    const events_request *wanted = context;
    kept_events *kept = value;
    bool ok = rs_load_events(wanted->request, wanted->rank, &kept->events, &kept->log, err);
    *bytes = rs_events_bytes(&kept->events);
    return ok;
}

static void destroy_events(void *value)
{
    kept_events *kept = value;
    rs_events_free(&kept->events);
    rs_log_free(&kept->log);
}

/* NULL on failure. */
static kept_events *open_rank(inquiry *q, int32_t id, rs_open_rank *opened)
{
    static const rs_cached_type type = {sizeof(kept_events), make_events, destroy_events};
    const rs_question *question = &q->x->question;
    uint32_t index = rs_rank_index(question->cluster, id);
    if (index == RS_NONE) {
        rs_error_set(q->err, RS_ERR_USAGE, "rank: choose one that was captured; the profile has ranks %s",
                     rs_ranks_text(question->cluster, question->arena));
        return NULL;
    }
    const rs_rank *rank = &question->cluster->ranks.at[index];
    kept_events *kept = rs_cache_get(q->x->profile->events, &type, rs_arena_format(question->arena, "%d", id),
                                     &(events_request){&q->x->profile->request, rank}, q->err);
    if (!kept)
        return NULL;
    RS_PUSH(q->held, kept);
    *opened = (rs_open_rank){index, rank, &kept->events,
                             rs_frame_of(q->timeline.matching, index, q->timeline.aligns)};
    return kept;
}

static kept_events *open_asked_rank(inquiry *q, rs_open_rank *opened)
{
    int64_t id = RS_NO_RANK;
    return rs_number_parameter(q->x->parameters, "rank", RS_MOST_RANKS - 1, &id, q->err)
               ? open_rank(q, (int32_t)id, opened)
               : NULL;
}

static const char *required(const inquiry *q, const char *name)
{
    const char *text = rs_parameter(q->x->parameters, name);
    if (!text)
        rs_error_set(q->err, RS_ERR_USAGE, "%s: it is required", name);
    return text;
}

static bool open_lanes(inquiry *q, const char *parameter, size_t most)
{
    const char *list = required(q, parameter);
    if (!list)
        return false;
    for (rs_str rest = rs_str_of(list), name, rank; rs_str_split(&rest, ',', &name);) {
        rs_named_lane named = {.name = rs_arena_copy(q->x->question.arena, name)};
        if (q->lanes.count == most)
            return rs_fail(q->err, RS_ERR_USAGE, "%s: at most %zu can be asked for at once", parameter, most);
        if (!open_rank(q, rs_str_split(&name, '.', &rank) ? rs_rank_of_text(rank) : RS_NO_RANK, &named.owner))
            return rs_wrap(q->err, "%s: \"%.60s\"", parameter, named.name);
        if (!rs_find_lane(&named.owner, name, &named.lane))
            return rs_fail(q->err, RS_ERR_USAGE, "%s: \"%.60s\" is not one that timeline/lanes lists",
                           parameter, named.name);
        RS_PUSH(q->lanes, named);
    }
    return true;
}

/* What is absent leaves `*ns` as it is, and is an error when that is NaN. */
static bool read_time(const inquiry *q, const char *name, double *ns)
{
    const char *text = isnan(*ns) ? required(q, name) : rs_parameter(q->x->parameters, name);
    int64_t value;
    if (!text)
        return !isnan(*ns);
    if (!rs_decimal_parse(rs_str_of(text), 3, &value))
        return rs_fail(q->err, RS_ERR_USAGE, "%s: \"%.60s\" is not a number of microseconds", name, text);
    *ns = (double)value;
    return true;
}

static bool read_range(const inquiry *q, rs_shown_range *range)
{
    int64_t pixels = 1000;
    *range = (rs_shown_range){NAN, NAN, 0};
    if (!read_time(q, "from_us", &range->from_ns) || !read_time(q, "to_us", &range->to_ns) ||
        !rs_number_parameter(q->x->parameters, "pixels", MOST_PIXELS, &pixels, q->err))
        return false;
    range->pixels = (int32_t)rs_max(pixels, 1);
    return range->to_ns > range->from_ns ||
           rs_fail(q->err, RS_ERR_USAGE, "to_us: it must be later than from_us");
}

static bool lanes(inquiry *q)
{
    rs_open_rank owner;
    const kept_events *kept = open_asked_rank(q, &owner);
    if (!kept)
        return false;
    rs_log_include(q->x->question.log, &kept->log);
    rs_lanes_json(&q->timeline, &owner, q->x->body);
    return true;
}

static bool of_lanes(inquiry *q,
                     void (*write)(const rs_timeline *, const rs_named_lanes *, rs_shown_range, FILE *))
{
    rs_shown_range range;
    if (!read_range(q, &range) || !open_lanes(q, "lanes", MOST_LANES))
        return false;
    write(&q->timeline, &q->lanes, range, q->x->body);
    return true;
}

static bool spans(inquiry *q)
{
    return of_lanes(q, rs_spans_json);
}

static bool range(inquiry *q)
{
    return of_lanes(q, rs_range_json);
}

static bool event(inquiry *q)
{
    int64_t row = 0;
    double at_ns = NAN, within_ns = 0;
    if (!rs_number_parameter(q->x->parameters, "row", INT32_MAX, &row, q->err) ||
        !read_time(q, "at_us", &at_ns) || !read_time(q, "within_us", &within_ns) || !open_lanes(q, "lane", 1))
        return false;
    rs_event_json(&q->timeline, q->lanes.at, (size_t)row, at_ns, within_ns, q->x->body);
    return true;
}

static bool search(inquiry *q)
{
    rs_ranks *ranks = &q->x->question.selection.ranks;
    const char *list = required(q, "ranks"), *text = list ? required(q, "text") : NULL;
    int64_t index = 0, count = 0;
    if (!text || !rs_number_parameter(q->x->parameters, "index", RS_DECIMAL_MAX, &index, q->err))
        return false;
    if (!rs_parse_list(rs_str_of(list), "ranks", ranks, q->err))
        return rs_wrap(q->err, "ranks");
    if (ranks->count > MOST_SEARCHED_RANKS)
        return rs_fail(q->err, RS_ERR_USAGE, "ranks: at most %d can be searched at once",
                       MOST_SEARCHED_RANKS);
    rs_open_rank owner = {0}, opened;
    rs_event found = {0};
    RS_EACH (const int32_t, id, *ranks) {
        if (!open_rank(q, *id, &opened))
            return false;
        bool had_it = found.span;
        count += (int64_t)rs_search_events(opened.events, text, had_it ? SIZE_MAX : (size_t)(index - count),
                                           &found);
        /* Holding them all could exceed the cache's budget. */
        if (found.span && !had_it)
            owner = opened;
        else
            rs_cache_release(q->held.at[--q->held.count]);
    }
    rs_found_event_json(&q->timeline, &owner, found, count, q->x->body);
    return true;
}

static bool named_operator(inquiry *q)
{
    rs_open_rank owner;
    double length_ns = -1;
    const char *name = required(q, "name");
    if (!name || !read_time(q, "duration_us", &length_ns) || !open_asked_rank(q, &owner))
        return false;
    rs_found_event_json(&q->timeline, &owner,
                        rs_event_named(owner.events, name, length_ns < 0 ? RS_UNKNOWN : rs_whole(length_ns)),
                        RS_UNKNOWN, q->x->body);
    return true;
}

static bool operation(inquiry *q)
{
    rs_open_rank owner;
    double start_ns = NAN;
    if (!read_time(q, "start_us", &start_ns) || !open_asked_rank(q, &owner))
        return false;
    rs_operation_json(&q->timeline, &owner, start_ns, q->x->body);
    return true;
}

static bool make_outline(void *value, const void *matching, size_t *bytes, rs_error *err)
{
    (void)err;
    rs_outline *outline = value;
    rs_outline_of(matching, outline);
    *bytes = outline->path.capacity * sizeof *outline->path.at;
    return true;
}

static void destroy_outline(void *value)
{
    rs_outline_free(value);
}

static const rs_outline *open_outline(inquiry *q)
{
    static const rs_cached_type type = {sizeof(rs_outline), make_outline, destroy_outline};
    RS_PUSH(q->held, rs_cache_get(q->x->scene->summaries, &type, "outline", q->timeline.matching, q->err));
    return *RS_LAST(q->held);
}

static bool groups(inquiry *q)
{
    rs_timeline_groups_json(&q->timeline, open_outline(q), q->x->body);
    return true;
}

static bool path(inquiry *q)
{
    rs_shown_range shown;
    if (!read_range(q, &shown))
        return false;
    rs_path_json(&q->timeline, open_outline(q), shown, q->x->body);
    return true;
}

static bool finding(inquiry *q)
{
    const rs_findings *findings = &rs_scene_verdict(q->x->scene)->verdict.diagnosis.findings;
    int64_t index = 0;
    if (!findings->count)
        return rs_fail(q->err, RS_ERR_USAGE, "index: the verdict has no findings");
    if (!rs_number_parameter(q->x->parameters, "index", (int64_t)findings->count - 1, &index, q->err))
        return false;
    rs_finding_place_json(&q->timeline, &findings->at[index], q->x->body);
    return true;
}

bool rs_answer_timeline(rs_exchange *x, rs_error *err)
{
    static const struct {
        const char *name;
        bool (*write)(inquiry *q);
    } writers[] = {{"groups", groups},
                   {"lanes", lanes},
                   {"spans", spans},
                   {"event", event},
                   {"range", range},
                   {"search", search},
                   {"operator", named_operator},
                   {"operation", operation},
                   {"finding", finding},
                   {"path", path}};
    int64_t aligns = 1;
    if (!rs_number_parameter(x->parameters, "align", 1, &aligns, err))
        return false;
    inquiry q = {.x = x, .timeline = {&x->question, rs_scene_matching(x->scene), aligns}, .err = err};
    bool ok = false;
    for (size_t i = 0; i < RS_COUNT(writers); i++)
        if (rs_str_is(rs_path_name(rs_str_of(x->route->name)), writers[i].name))
            ok = writers[i].write(&q);
    RS_EACH (void *, value, q.held)
        rs_cache_release(*value);
    RS_FREE(q.held);
    RS_FREE(q.lanes);
    return ok;
}
