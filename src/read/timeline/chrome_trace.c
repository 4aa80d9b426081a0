#include "read/timeline/chrome_trace.h"

#include "base/parallel.h"
#include "read/kineto/event.h"

#include <stdio.h>

enum { MOST_PIECES = 16, SMALLEST_PIECE = 512 * 1024 };

typedef struct {
    const rs_request *request;
    const rs_trace_dialect *dialect;
    const rs_event_syntax *syntax;
    rs_json json;
    int64_t from, until; /* offsets in the file */
    bool stopped;        /* before the end of the events */
    rs_record_counts counts;
    size_t untimed;
    rs_chrome_event event;
    rs_draft *draft;
    /* Of the later pieces. */
    rs_draft own_draft;
    rs_names strings;
    rs_arena arena;
} piece;

static void parse_event(rs_json *json, void *context)
{
    piece *p = context;
    rs_chrome_event_parse(json, p->syntax, &p->event);
}

static void take_event(void *context)
{
    piece *p = context;
    rs_chrome_event *event = &p->event;
    bool timed = rs_known(event->start_ns) &&
                 (event->phase != 'X' ||
                  (rs_is_duration(event->duration_ns) && rs_is_time(event->start_ns + event->duration_ns)));
    if (event->phase == 'M' || (event->phase && timed))
        p->dialect->take(p->request, event, p->draft);
    else
        p->untimed += event->phase == 'X' || event->phase == 'C';
}

static void read_piece(void *context, size_t index)
{
    piece *p = ((piece **)context)[index];
    p->stopped = rs_json_records_until(&p->json, p->until, &(rs_record_handler){parse_event, take_event, p},
                                       &p->counts);
}

static int64_t offset_of(const piece *p)
{
    return rs_window_offset(&p->json.in, p->json.in.at);
}

static void close_piece(piece *p)
{
    rs_json_close(&p->json);
    RS_FREE(p->event.details);
    rs_draft_free(&p->own_draft);
    rs_names_free(&p->strings);
    rs_arena_free(&p->arena);
    free(p);
}

/* NULL when no event seems to start after `offset`. */
static piece *open_piece(const piece *first, const char *path, int64_t offset)
{
    rs_error unused;
    rs_stream *stream = rs_stream_open(path, NULL, &unused);
    if (!stream)
        return NULL;
    piece *p = rs_alloc(1, sizeof *p);
    *p = (piece){.request = first->request,
                 .dialect = first->dialect,
                 .syntax = first->syntax,
                 .until = INT64_MAX,
                 .draft = &p->own_draft,
                 .own_draft.strings = &p->strings,
                 .strings.arena = &p->arena};
    rs_names_add(&p->strings, RS_STR(""));
    rs_json_open(&p->json, stream);
    if (!rs_json_seek_record(&p->json, offset, first->json.depth)) {
        close_piece(p);
        return NULL;
    }
    p->from = offset_of(p);
    return p;
}

/* `first` goes on with the other's scanner, as if it had read the same events. */
static void join_piece(piece *first, piece *next)
{
    rs_draft_adopt(first->draft, next->draft);
    rs_record_counts_add(&first->counts, &next->counts);
    first->untimed += next->untimed;
    first->stopped = next->stopped;
    rs_json finished = first->json;
    first->json = next->json;
    next->json = finished;
}

static void read_events(piece *first, const char *path)
{
    if (!rs_json_array(&first->json))
        return;
    int64_t start = offset_of(first), size = rs_stream_seekable_size(first->json.in.stream) - start;
    int64_t wanted = rs_min(rs_min(first->request->threads, MOST_PIECES), size / SMALLEST_PIECE);
    piece *pieces[MOST_PIECES] = {first};
    size_t count = 1;
    first->until = INT64_MAX;
    for (int64_t i = 1; i < wanted; i++) {
        piece *next = open_piece(first, path, rs_max(start + size / wanted * i, pieces[count - 1]->from));
        if (!next)
            break;
        pieces[count - 1]->until = next->from;
        pieces[count++] = next;
    }
    rs_parallel_for((int)count, count, read_piece, pieces);

    /* A piece may have begun inside an event. Then the one before it reads on in its place. */
    for (size_t i = 1; i < count; i++) {
        if (first->stopped && offset_of(first) == pieces[i]->from) {
            join_piece(first, pieces[i]);
        } else if (first->stopped) {
            rs_draft_free(pieces[i]->draft);
            first->until = pieces[i]->until;
            read_piece(pieces, 0);
        }
        close_piece(pieces[i]);
    }
}

static void read_document(piece *p, const char *path, rs_trace_outcome *outcome)
{
    rs_json *json = &p->json;
    if (rs_json_peek(json) == '[') {
        read_events(p, path);
    } else if (rs_json_peek(json) != '{') {
        rs_json_damage(json, "expected an array of trace events");
    } else if (rs_json_object(json)) {
        for (rs_str key; rs_json_key(json, &key);) {
            if (rs_str_is(key, "traceEvents"))
                read_events(p, path);
            else if (rs_str_is(key, "baseTimeNanoseconds"))
                outcome->base_ns = rs_max(rs_json_decimal(json, 0), 0);
            else
                rs_kineto_skip_member(json);
        }
    }
}

static bool read_file(piece *p, const char *path, rs_log *log, rs_trace_outcome *outcome, rs_error *err)
{
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (!stream)
        return false;
    rs_json_open(&p->json, stream);
    read_document(p, path, outcome);
    bool sound = rs_json_finish(&p->json, err);
    if (p->counts.whole)
        outcome->is_damaged |= rs_report_trace_damage(log, path, &p->json, &p->counts);
    rs_report_untimed_events(log, path, p->untimed);
    rs_json_close(&p->json);
    RS_FREE(p->event.details);
    return p->counts.whole || (sound && rs_fail(err, RS_ERR_INPUT, "it holds no trace events"));
}

bool rs_read_chrome_trace(const rs_lane_reading *reading, const rs_trace_dialect *dialect, rs_draft *draft,
                          rs_trace_outcome *outcome, rs_error *err)
{
    rs_event_syntax syntax;
    rs_event_syntax_init(&syntax, dialect->arguments, dialect->phases);
    *outcome = (rs_trace_outcome){0};
    bool any = false;
    RS_EACH (const char *const, path, reading->paths) {
        piece first = {.request = reading->request, .dialect = dialect, .syntax = &syntax, .draft = draft};
        bool ok = read_file(&first, *path, reading->log, outcome, err);
        if (!ok && reading->paths.count > 1)
            rs_warn(reading->log, *path, "%s; the timeline lacks this slice. Export it again", err->message);
        outcome->is_damaged |= !ok;
        any |= ok;
    }
    return any;
}

rs_draft_span rs_chrome_span(rs_chrome_event *event, rs_draft *draft)
{
    rs_draft_span span = {.start_ns = event->start_ns, .end_ns = event->start_ns + event->duration_ns};
    span.name = rs_names_add(draft->strings, event->name);
    span.details = rs_details_take(&event->details, draft->strings);
    return span;
}

static bool ends_in(rs_str text, rs_str word)
{
    return word.len && text.len >= word.len && memcmp(text.at + text.len - word.len, word.at, word.len) == 0;
}

void rs_add_chrome_counters(const rs_chrome_event *event, int64_t scope, rs_draft *draft)
{
    for (size_t i = 0; i < event->series_count; i++) {
        rs_str key = event->series[i].key;
        double value;
        if (rs_str_ends(key, "_id") || !rs_chrome_real(event->series[i].number, &value))
            continue;
        /* "HBM 0/Read" with "Read(MB/s)" is "HBM 0/Read (MB/s)". */
        const char *bracket = key.len ? memchr(key.at, '(', key.len) : NULL;
        rs_str word = {key.at, bracket ? (size_t)(bracket - key.at) : key.len};
        if (rs_str_is(key, "value") || ends_in(event->name, word))
            key = rs_str_after(key, word.len);
        bool is_bare = key.len && key.at[0] != '(';
        char name[256];
        snprintf(name, sizeof name, "%.*s%s%.*s%s", (int)rs_min((int64_t)event->name.len, 180),
                 event->name.len ? event->name.at : "",
                 is_bare   ? " ("
                 : key.len ? " "
                           : "",
                 RS_SHOW(key), is_bare ? ")" : "");
        rs_draft_lane *lane = rs_draft_counter(draft, scope, name);
        RS_PUSH(lane->samples, (rs_counter_sample){event->start_ns, value});
    }
}
