#include "export/chrome_writer.h"

#include "base/buffer.h"
#include "base/json_write.h"
#include "base/sort.h"

#include <inttypes.h>

/* A span at which a flow can start. */
typedef struct {
    const rs_span *span;
    int64_t thread;
} origin;

typedef struct {
    origin caller, launch;
    bool has_several_launches;
} link_origins;

typedef struct {
    rs_chrome_writer *out;
    const rs_chrome_process *process;
    const rs_events *events;
    rs_str *names, *arguments; /* by string: its JSON, made when first needed */
    RS_VEC(link_origins) links;
    rs_buffer scratch;
    rs_arena arena;
} process_writer;

static void put(process_writer *w, rs_str text)
{
    fwrite_unlocked(text.at, 1, text.len, w->out->file);
}

static void put_number(process_writer *w, rs_str before, int64_t value, int scale)
{
    char text[RS_DECIMAL_TEXT_SIZE];
    put(w, before);
    put(w, (rs_str){text, rs_decimal_format(value, scale, text)});
}

/* A writer that keeps all on one line, and whose text `take_json` then gives. */
static rs_json_writer begin_json(process_writer *w)
{
    enum { ON_ONE_LINE = 3 };
    return (rs_json_writer){.file = rs_buffer_open(&w->scratch), .depth = ON_ONE_LINE};
}

static rs_str take_json(process_writer *w)
{
    rs_str text = rs_buffer_text(&w->scratch);
    text.at = rs_arena_copy(&w->arena, text);
    rs_buffer_free(&w->scratch);
    return text;
}

static rs_str quoted(process_writer *w, const char *text)
{
    rs_json_writer json = begin_json(w);
    rs_put_string(&json, NULL, text);
    return take_json(w);
}

static rs_str details_as_json(process_writer *w, uint32_t number)
{
    rs_arena pieces = {0};
    rs_json_writer json = begin_json(w);
    rs_put_object(&json, NULL);
    for (rs_str lines = w->events->strings.texts.at[number], line, key; rs_str_split(&lines, '\n', &line);)
        if (rs_str_split(&line, '\t', &key))
            rs_put_string(&json, rs_arena_copy(&pieces, key), rs_arena_copy(&pieces, line));
    rs_put_object_end(&json);
    rs_arena_free(&pieces);
    return take_json(w);
}

/* Leaves the event open. */
static void open_event(process_writer *w, rs_str phase_and_more, int64_t thread)
{
    put(w, rs_str_after(RS_STR(",\n{\"ph\":"), !w->out->has_events));
    w->out->has_events = true;
    put(w, phase_and_more);
    put_number(w, RS_STR(",\"pid\":"), w->process->id, 0);
    put_number(w, RS_STR(",\"tid\":"), thread, 0);
}

static int64_t put_time(process_writer *w, int64_t epoch_ns)
{
    int64_t time_ns = w->process->time_of(w->process->context, epoch_ns);
    put_number(w, RS_STR(",\"ts\":"), time_ns, 3);
    return time_ns;
}

static void name_and_order(process_writer *w, const char *what, int64_t thread, const char *name,
                           int64_t place)
{
    open_event(w, RS_STR("\"M\""), thread);
    fprintf(w->out->file, ",\"name\":\"%s_name\",\"args\":{\"name\":%s}}", what, quoted(w, name).at);
    open_event(w, RS_STR("\"M\""), thread);
    fprintf(w->out->file, ",\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%" PRId64 "}}", what, place);
}

static int64_t add_thread(process_writer *w, const char *name)
{
    int64_t thread = w->out->next_thread++;
    name_and_order(w, "thread", thread, name, thread);
    return thread;
}

static void put_flow(process_writer *w, origin from, origin to)
{
    const origin ends[] = {from, to};
    for (size_t i = 0; i < RS_COUNT(ends); i++) {
        open_event(w, i ? RS_STR("\"f\",\"bp\":\"e\"") : RS_STR("\"s\""), ends[i].thread);
        put_time(w, ends[i].span->start_ns);
        put_number(w, RS_STR(",\"cat\":\"launch\",\"name\":\"launch\",\"id\":"), w->out->next_flow, 0);
        put(w, RS_STR("}"));
    }
    w->out->next_flow++;
}

/* The host's lanes come before the runtime's, and those before the device's. */
static void follow_link(process_writer *w, rs_lane_kind kind, origin here)
{
    while (w->links.count <= here.span->link)
        RS_PUSH(w->links, (link_origins){0});
    link_origins *link = &w->links.at[here.span->link];
    const rs_span *caller = link->caller.span;
    if (kind == RS_LANE_HOST) {
        link->caller = here;
    } else if (kind == RS_LANE_RUNTIME) {
        link->has_several_launches = link->launch.span != NULL;
        link->launch = link->launch.span ? link->launch : here;
        /* A launch within its operator needs no arrow. */
        if (caller && here.span->start_ns > caller->end_ns)
            put_flow(w, link->caller, here);
    } else if (caller || link->launch.span) {
        put_flow(w,
                 caller && (link->has_several_launches || !link->launch.span) ? link->caller : link->launch,
                 here);
    }
}

static void put_span(process_writer *w, rs_lane_kind kind, const rs_span *span, int64_t thread)
{
    static const char *const openings[] = {
        [RS_LANE_HOST] = "\"X\",\"cat\":\"host\"",     [RS_LANE_RUNTIME] = "\"X\",\"cat\":\"runtime\"",
        [RS_LANE_STREAM] = "\"X\",\"cat\":\"stream\"", [RS_LANE_OVERLAP] = "\"X\",\"cat\":\"overlap\"",
        [RS_LANE_GROUP] = "\"X\",\"cat\":\"group\"",   [RS_LANE_PLANE] = "\"X\",\"cat\":\"plane\""};
    if (!w->names[span->name].len)
        w->names[span->name] = quoted(w, rs_event_text(w->events, span->name));
    if (!w->arguments[span->details].len)
        w->arguments[span->details] = details_as_json(w, span->details);
    open_event(w, rs_str_of(openings[kind]), thread);
    int64_t start_ns = put_time(w, span->start_ns);
    put_number(w, RS_STR(",\"dur\":"), w->process->time_of(w->process->context, span->end_ns) - start_ns, 3);
    put(w, RS_STR(",\"name\":"));
    put(w, w->names[span->name]);
    if (span->details) {
        put(w, RS_STR(",\"args\":"));
        put(w, w->arguments[span->details]);
    }
    put(w, RS_STR("}"));
    w->out->counts.slices++;
    w->out->before_zero += start_ns < 0;
    if (span->link)
        follow_link(w, kind, (origin){span, thread});
}

/* One thread of a lane, with the ends of the slices that are open on it. */
typedef struct {
    int64_t thread;
    RS_VEC(int64_t) open;
} track;

static bool nests(track *t, const rs_span *span)
{
    while (t->open.count && *RS_LAST(t->open) <= span->start_ns)
        t->open.count--;
    return !t->open.count || span->end_ns <= *RS_LAST(t->open);
}

typedef struct {
    const rs_span *span;
    size_t row;
} placed_span;

static int outer_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_span *x = ((const placed_span *)a)->span, *y = ((const placed_span *)b)->span;
    return x->start_ns != y->start_ns ? RS_ORDER(x->start_ns, y->start_ns) : RS_ORDER(y->end_ns, x->end_ns);
}

/* Perfetto drops a slice that overlaps another of its thread without lying inside it. So each span goes to
 * the lane's first thread on which it nests; where very many overlap, to one for its row alone. */
static void put_lane(process_writer *w, const rs_lane *lane, const char *name)
{
    enum { SHARED_TRACKS = 64 };
    RS_VEC(placed_span) spans = {0};
    RS_RESERVE(spans, lane->spans.count);
    for (size_t row = 0; row < lane->rows.count; row++)
        RS_EACH (const rs_span, span, lane->rows.at[row])
            RS_PUSH(spans, (placed_span){span, row});
    RS_SORT(spans, outer_first, NULL);

    track *tracks = rs_alloc(SHARED_TRACKS + lane->rows.count, sizeof *tracks);
    size_t used = 0;
    RS_EACH (const placed_span, placed, spans) {
        track *t = tracks;
        while (t < tracks + SHARED_TRACKS && !nests(t, placed->span))
            t++;
        if (t < tracks + SHARED_TRACKS)
            RS_PUSH(t->open, placed->span->end_ns);
        else
            t += placed->row;
        if (!t->thread)
            t->thread = add_thread(
                w, used++ ? rs_arena_format(&w->arena, "%s, overlapping %zu", name, used - 1) : name);
        put_span(w, lane->kind, placed->span, t->thread);
    }
    for (size_t i = 0; i < SHARED_TRACKS; i++)
        RS_FREE(tracks[i].open);
    free(tracks);
    RS_FREE(spans);
}

static void put_counter(process_writer *w, const rs_lane *lane)
{
    rs_str name = quoted(w, lane->name);
    RS_EACH (const rs_counter_sample, sample, lane->samples) {
        char value[32];
        snprintf(value, sizeof value, "%.15g", sample->value);
        if (strtod(value, NULL) != sample->value)
            snprintf(value, sizeof value, "%.17g", sample->value);
        open_event(w, RS_STR("\"C\""), 0);
        w->out->before_zero += put_time(w, sample->time_ns) < 0;
        fprintf(w->out->file, ",\"name\":%s,\"args\":{\"value\":%s}}", name.at, value);
    }
    w->out->counts.samples += lane->samples.count;
}

void rs_write_chrome_process(rs_chrome_writer *out, const rs_chrome_process *process, const rs_events *events)
{
    size_t strings = events->strings.texts.count;
    process_writer w = {.out = out,
                        .process = process,
                        .events = events,
                        .names = rs_alloc(strings, sizeof *w.names),
                        .arguments = rs_alloc(strings, sizeof *w.arguments)};
    name_and_order(&w, "process", 0, process->name, process->id);
    RS_EACH (const rs_lane, lane, events->lanes) {
        const char *name = process->name_of(process->context, lane, &w.arena);
        if (lane->kind == RS_LANE_COUNTER)
            put_counter(&w, lane);
        else
            put_lane(&w, lane, name ? name : lane->name);
    }
    out->counts.ranks++;
    free(w.names);
    free(w.arguments);
    RS_FREE(w.links);
    rs_arena_free(&w.arena);
}
