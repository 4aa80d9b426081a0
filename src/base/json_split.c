#include "base/json_split.h"

#include "base/parallel.h"

/* Beyond this many threads, the one that takes the records is the limit. */
enum { MOST_THREADS = 8, PIECES_PER_THREAD = 8, OPENING_PIECES = 4 };

/* The sanitized build cuts small pieces, so that every test's trace meets many seams. */
#ifdef RS_PORTABLE
enum { PIECE_SIZE = 4 * 1024 };
#else
enum { PIECE_SIZE = 512 * 1024 };
#endif

/* Where a scanner stands between two records. */
typedef struct {
    int64_t offset;
    bool past_comma;
} place;

/* How far a piece had come when it had read a record. */
typedef struct {
    int64_t end;
    rs_record_counts counts;
} milestone;

typedef struct {
    const rs_split_handler *handler;
    unsigned needs;
    int64_t from, until; /* first as planned, then the records' own bounds */
    bool is_usable;
    rs_json *json;
    bool is_wanted; /* the last record parsed, which lies behind the kept ones */
    char *records;
    size_t room;
    RS_VEC(milestone) milestones;
    rs_arena texts;
    rs_record_counts counts;
} piece;

typedef struct {
    rs_json *json;
    const rs_split *split;
    const rs_split_handler *handler;
    rs_record_counts *counts;
    int depth;
    void *record;
    bool is_wanted, goes_on;
    place next;               /* of the first record not yet taken; `json` may lag behind it */
    piece *parsed, *upcoming; /* one wave is taken while the next is parsed */
    size_t wave_size;
} reading;

static int64_t offset_of(const rs_json *json)
{
    return rs_window_offset(&json->in, json->in.at);
}

static void parse_in_turn(rs_json *json, void *context)
{
    reading *r = context;
    r->is_wanted = r->handler->parse(json, r->handler->needs(r->handler->context), r->record);
}

static void take_in_turn(void *context)
{
    reading *r = context;
    if (r->is_wanted)
        r->handler->take(r->handler->context, r->record);
}

static void read_in_turn(reading *r, int64_t until)
{
    if (r->next.offset != offset_of(r->json)) {
        rs_progress_add(r->split->progress, r->next.offset - rs_window_offset(&r->json->in, r->json->in.end),
                        0);
        if (!rs_window_seek(&r->json->in, r->next.offset))
            rs_json_damage(r->json, "the file changed while it was read");
        r->json->at_first = r->next.past_comma;
    }
    r->goes_on = rs_json_records_until(r->json, until, &(rs_record_handler){parse_in_turn, take_in_turn, r},
                                       r->counts);
    if (r->goes_on)
        r->next = (place){offset_of(r->json), true};
}

static void *record_of(const piece *p, size_t index)
{
    return p->records + index * p->handler->record_size;
}

static void parse_ahead(rs_json *json, void *context)
{
    piece *p = context;
    if (p->milestones.count == p->room)
        p->records = rs_vec_grow(p->records, &p->room, p->handler->record_size);
    p->is_wanted = p->handler->parse(json, p->needs, record_of(p, p->milestones.count));
}

static void keep_record(void *context)
{
    piece *p = context;
    if (!p->is_wanted)
        return;
    p->handler->keep(record_of(p, p->milestones.count), &p->texts);
    RS_PUSH(p->milestones, (milestone){offset_of(p->json), p->counts});
}

/* A piece that meets the array's end, or the file's, is left to the first scanner. */
static void parse_piece(const reading *r, piece *p)
{
    rs_error unused;
    rs_stream *stream = rs_stream_open(r->split->path, NULL, &unused);
    if (!stream)
        return;
    rs_json json;
    rs_json_open(&json, stream);
    p->json = &json;
    if (rs_json_seek_record(&json, p->from, r->depth)) {
        p->from = offset_of(&json);
        p->is_usable = rs_json_records_until(&json, p->until,
                                             &(rs_record_handler){parse_ahead, keep_record, p}, &p->counts);
        p->until = p->is_usable ? offset_of(&json) : 0;
    }
    p->json = NULL;
    rs_json_close(&json);
}

static void take_piece(reading *r, const piece *p)
{
    const rs_split_handler *handler = r->handler;
    if (r->next.offset < p->from)
        read_in_turn(r, p->from);
    /* A piece may have begun inside a record, at what only looked like one. */
    if (!r->goes_on || r->next.offset != p->from || handler->needs(handler->context) != p->needs)
        return;
    for (size_t i = 0; i < p->milestones.count; i++) {
        handler->take(handler->context, record_of(p, i));
        if (handler->needs(handler->context) != p->needs) {
            rs_record_counts_add(r->counts, &p->milestones.at[i].counts);
            r->next = (place){p->milestones.at[i].end, false};
            return;
        }
    }
    rs_record_counts_add(r->counts, &p->counts);
    r->next = (place){p->until, true};
}

static void work_on_waves(void *context, size_t job)
{
    reading *r = context;
    if (job) {
        parse_piece(r, &r->upcoming[job - 1]);
        return;
    }
    for (size_t i = 0; i < r->wave_size && r->goes_on; i++)
        if (r->parsed[i].is_usable)
            take_piece(r, &r->parsed[i]);
}

/* The buffers stay, since fresh memory would cost a page fault for every few records. */
static void plan_piece(const reading *r, piece *p, int64_t from, int64_t until)
{
    rs_arena_free(&p->texts);
    *p = (piece){.handler = r->handler,
                 .needs = r->handler->needs(r->handler->context),
                 .from = from,
                 .until = until,
                 .records = p->records,
                 .room = p->room,
                 .milestones = p->milestones};
    p->milestones.count = 0;
}

static void read_in_waves(reading *r, int threads, int64_t size)
{
    r->wave_size = (size_t)threads * PIECES_PER_THREAD;
    piece *pieces = rs_alloc(2 * r->wave_size, sizeof *pieces);
    r->parsed = pieces;
    r->upcoming = pieces + r->wave_size;
    int64_t from = 0;
    for (size_t planned = 1; planned && r->goes_on;) {
        planned = 0;
        from = rs_max(from, r->next.offset);
        for (size_t i = 0; i < r->wave_size; i++, from += PIECE_SIZE) {
            plan_piece(r, &r->upcoming[i], from, from + PIECE_SIZE);
            planned += from + PIECE_SIZE < size;
        }
        rs_parallel_for(threads, 1 + planned, work_on_waves, r);
        piece *taken = r->parsed;
        r->parsed = r->upcoming;
        r->upcoming = taken;
    }
    for (size_t i = 0; i < 2 * r->wave_size; i++) {
        free(pieces[i].records);
        RS_FREE(pieces[i].milestones);
        rs_arena_free(&pieces[i].texts);
    }
    free(pieces);
}

void rs_json_records_split(rs_json *json, const rs_split *split, const rs_split_handler *handler,
                           rs_record_counts *counts)
{
    reading r = {.json = json,
                 .split = split,
                 .handler = handler,
                 .counts = counts,
                 .depth = json->depth,
                 .record = rs_alloc(1, handler->record_size),
                 .goes_on = true,
                 .next.offset = offset_of(json)};
    int64_t size = rs_stream_seekable_size(json->in.stream);
    if (split->threads > 1 && size) {
        /* The needs mostly settle within the first records, and a small file needs no threads. */
        read_in_turn(&r, r.next.offset + OPENING_PIECES * PIECE_SIZE);
        if (r.goes_on)
            read_in_waves(&r, (int)rs_min(split->threads, MOST_THREADS), size);
    }
    if (r.goes_on)
        read_in_turn(&r, INT64_MAX);
    free(r.record);
}
