#include "read/pack/decode.h"

#include "base/sort.h"
#include "read/pack/columns.h"
#include "read/pack/frame.h"

#include <zstd.h>

/* After a fault it has nothing left to give, so callers check once, at the end. */
typedef struct {
    const unsigned char *at, *end;
    const char *fault, *place;
} cursor;

typedef struct {
    cursor in;
    unsigned version;
    rs_names names;
    rs_strings texts; /* of this section */
    ZSTD_DCtx *zstd;
    char *unpacked;
} decoder;

/* Making one asks the processor what it can do, which in a virtual machine costs as much as decoding a
 * record. */
static _Atomic(ZSTD_DCtx *) spare_contexts[16];

static ZSTD_DCtx *take_context(void)
{
    ZSTD_DCtx *context = NULL;
    for (size_t i = 0; !context && i < RS_COUNT(spare_contexts); i++)
        context = atomic_exchange(&spare_contexts[i], NULL);
    return context ? context : ZSTD_createDCtx();
}

static void return_context(ZSTD_DCtx *context)
{
    for (size_t i = 0; context && i < RS_COUNT(spare_contexts); i++)
        context = atomic_exchange(&spare_contexts[i], context);
    ZSTD_freeDCtx(context);
}

static void refuse(cursor *in, const char *fault)
{
    in->fault = in->fault ? in->fault : fault;
    in->at = in->end;
}

static size_t left_in(const cursor *in)
{
    return (size_t)(in->end - in->at);
}

static inline uint64_t get_code(cursor *in)
{
    uint64_t code = 0;
    for (unsigned shift = 0; in->at < in->end && shift < 64; shift += 7) {
        unsigned char byte = *in->at++;
        code |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return code;
    }
    refuse(in, "a number has no end");
    return 0;
}

/* A count of things that each take at least `least_bytes` of what is left. */
static size_t get_count(cursor *in, size_t least_bytes)
{
    uint64_t count = get_code(in);
    if (count <= left_in(in) / least_bytes)
        return (size_t)count;
    refuse(in, "a count is larger than its data");
    return 0;
}

static rs_str get_bytes(cursor *in)
{
    size_t size = get_count(in, 1);
    in->at += size;
    return (rs_str){(const char *)in->at - size, size};
}

static size_t least_row_bytes(const decoder *d, const rs_row_layout *layout)
{
    size_t columns = 0;
    for (size_t i = 0; i < layout->column_count; i++)
        columns += layout->columns[i].since <= d->version;
    return columns ? columns : 1;
}

static void get_rows(decoder *d, const rs_row_layout *layout, char *rows, size_t count);

static void get_numbers(decoder *d, const rs_pack_column *shared, char *rows, size_t row_size, size_t count)
{
    /* Copies, since every store through `rows` could otherwise have changed them. */
    const rs_pack_column column = *shared;
    cursor in = d->in;
    uint64_t last = 0;
    bool fits = true;
    for (char *row = rows; row < rows + count * row_size; row += row_size) {
        uint64_t bits = rs_number_of_code(get_code(&in));
        if (column.kind == RS_COLUMN_RISING)
            bits = last += bits;
        fits &= rs_in_range(column.range, (int64_t)bits);
        if (column.kind == RS_COLUMN_END)
            bits += (uint64_t)rs_member_number(row, sizeof(int64_t));
        rs_set_member_number(row + column.offset, column.size, (int64_t)bits);
    }
    d->in = in;
    if (!fits)
        refuse(&d->in, "a figure is out of range");
}

static const char *get_text(decoder *d, bool optional)
{
    uint64_t code = get_code(&d->in);
    if (code == RS_CODE_NEW) {
        RS_PUSH(d->texts, rs_intern(&d->names, get_bytes(&d->in)));
        return *RS_LAST(d->texts);
    }
    if (code >= RS_CODE_EARLIER && code - RS_CODE_EARLIER < d->texts.count)
        return d->texts.at[code - RS_CODE_EARLIER];
    if (code != RS_CODE_NONE || !optional)
        refuse(&d->in, "a text is missing");
    return NULL;
}

static int32_t get_up_to(cursor *in, uint64_t most)
{
    uint64_t code = get_code(in);
    if (code > most)
        refuse(in, "a rank is out of range");
    return code > most ? 0 : (int32_t)code;
}

static rs_rank_list get_ranks(decoder *d)
{
    rs_rank_list list = {.count = get_up_to(&d->in, RS_MOST_RANKS)};
    if (!list.count)
        return list;
    list.stride = get_up_to(&d->in, RS_MOST_RANKS - 1);
    if (list.stride) {
        list.first = get_up_to(&d->in, RS_MOST_RANKS - 1);
        if (list.first + (int64_t)(list.count - 1) * list.stride >= RS_MOST_RANKS)
            refuse(&d->in, "a rank is out of range");
        return list;
    }
    rs_ranks ranks = {0};
    while (ranks.count < (size_t)list.count && !d->in.fault)
        RS_PUSH(ranks, get_up_to(&d->in, RS_MOST_RANKS - 1));
    list = rs_rank_list_of(d->names.arena, &ranks);
    RS_FREE(ranks);
    return list;
}

static void get_vector(decoder *d, const rs_row_layout *layout, char *member)
{
    rs_any_vector vector = {0};
    vector.count = vector.capacity = get_count(&d->in, least_row_bytes(d, layout));
    if (!vector.count)
        return;
    vector.at = rs_alloc(vector.count, layout->row_size);
    memcpy(member, &vector, sizeof vector);
    get_rows(d, layout, vector.at, vector.count);
}

static char *get_arena_rows(decoder *d, const rs_row_layout *layout, size_t count)
{
    if (count > left_in(&d->in) / least_row_bytes(d, layout))
        refuse(&d->in, "a count is larger than its data");
    if (!count || d->in.fault)
        return NULL;
    char *rows = rs_arena_alloc(d->names.arena, count, layout->row_size);
    get_rows(d, layout, rows, count);
    return rows;
}

/* The counts of all rows come first, and then what they count, as one table. */
static void get_arrays(decoder *d, const rs_pack_column *column, char *rows, size_t row_size, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t own = get_count(&d->in, 1);
        total += own;
        if (own > INT32_MAX || total > left_in(&d->in))
            refuse(&d->in, "a count is larger than its data");
        rs_set_member_number(rows + i * row_size + column->count_offset, column->count_size, (int64_t)own);
    }
    const char *next = get_arena_rows(d, column->rows, total);
    for (char *row = rows; next && row < rows + count * row_size; row += row_size) {
        size_t own = (size_t)rs_member_number(row + column->count_offset, column->count_size);
        if (own)
            memcpy(row + column->offset, &next, sizeof next);
        next += own * column->rows->row_size;
    }
}

static void get_shared(decoder *d, const rs_pack_column *column, char *rows, size_t row_size, size_t count)
{
    size_t distinct = get_count(&d->in, 1), seen = 0;
    const char *shared = get_arena_rows(d, column->rows, distinct);
    for (size_t i = 0; i < count && !d->in.fault; i++) {
        uint64_t code = get_code(&d->in), place = code == RS_CODE_NEW ? seen++ : code - RS_CODE_EARLIER;
        if (place >= distinct || !shared) {
            refuse(&d->in, "a reference leads nowhere");
            return;
        }
        const char *row = shared + place * column->rows->row_size;
        memcpy(rows + i * row_size + column->offset, &row, sizeof row);
    }
}

static void get_member(decoder *d, const rs_pack_column *column, char *member)
{
    if (column->kind == RS_COLUMN_TEXT) {
        const char *text = get_text(d, column->range.optional);
        memcpy(member, &text, sizeof text);
    } else if (column->kind == RS_COLUMN_RANKS) {
        rs_rank_list list = get_ranks(d);
        memcpy(member, &list, sizeof list);
    } else {
        get_vector(d, column->rows, member);
    }
}

static void leave_unknown(const rs_pack_column *column, char *rows, size_t row_size, size_t count)
{
    for (size_t i = 0; i < count && column->kind <= RS_COLUMN_END; i++)
        rs_set_member_number(rows + i * row_size + column->offset, column->size,
                             column->range.optional ? RS_UNKNOWN : column->range.least);
}

static void get_rows(decoder *d, const rs_row_layout *layout, char *rows, size_t count)
{
    for (size_t c = 0; c < layout->column_count && count && !d->in.fault; c++) {
        const rs_pack_column *column = &layout->columns[c];
        d->in.place = layout->name;
        if (column->since > d->version)
            leave_unknown(column, rows, layout->row_size, count);
        else if (column->kind <= RS_COLUMN_END)
            get_numbers(d, column, rows, layout->row_size, count);
        else if (column->kind == RS_COLUMN_ARRAY)
            get_arrays(d, column, rows, layout->row_size, count);
        else if (column->kind == RS_COLUMN_SHARED)
            get_shared(d, column, rows, layout->row_size, count);
        else
            for (size_t i = 0; i < count && !d->in.fault; i++)
                get_member(d, column, rows + i * layout->row_size + column->offset);
    }
}

static cursor cursor_on(rs_str bytes, const char *place)
{
    const unsigned char *start = (const unsigned char *)bytes.at;
    return (cursor){start, start + bytes.len, NULL, place};
}

/* Takes the next section off `body`. When it is wanted, the decoder then stands at its start. */
static bool open_section(decoder *d, cursor *body, bool wanted)
{
    uint64_t size = get_code(body);
    rs_str stored = get_bytes(body);
    if (size > (uint64_t)stored.len * RS_PACK_MOST_EXPANSION)
        refuse(body, "one unpacks to more than the limit");
    if (body->fault || !wanted)
        return false;
    if (size != stored.len) {
        d->zstd = d->zstd ? d->zstd : take_context();
        d->unpacked = rs_resize(d->unpacked, size, 1);
        /* Padding may follow the frame. */
        size_t frame = ZSTD_findFrameCompressedSize(stored.at, stored.len);
        if (!d->zstd || ZSTD_isError(frame) ||
            ZSTD_decompressDCtx(d->zstd, d->unpacked, size, stored.at, frame) != size) {
            refuse(body, "one cannot be decompressed");
            return false;
        }
        stored = (rs_str){d->unpacked, size};
    }
    d->in = cursor_on(stored, "sections");
    d->texts.count = 0;
    return true;
}

static void close_section(decoder *d, cursor *body)
{
    if (left_in(&d->in))
        refuse(&d->in, "bytes are left over");
    if (d->in.fault) {
        refuse(body, d->in.fault);
        body->place = d->in.place;
    }
}

/* What no single column shows, and every reader of files sees to. */
static const char *check_identity(const rs_capture_facts *capture, rs_facts *facts)
{
    enum { MOST_GROUPS = 1 << 16 };
    rs_rank *rank = &facts->rank;
    rank->host = RS_NO_RANK;
    if (rank->parts & ~RS_PACKED_PARTS)
        return "one has parts that no pack holds";
    if (capture->scope == RS_SCOPE_FILE && facts->key != RS_NO_RANK)
        return "a trace holds several";
    if (rank->groups.count > MOST_GROUPS)
        return "one has more than 65536 groups";
    for (size_t i = 1; i < rank->steps.count; i++)
        if (rank->steps.at[i].id <= rank->steps.at[i - 1].id)
            return "their steps are out of order";
    return NULL;
}

static void check_identities(rs_capture_facts *capture, cursor *body)
{
    RS_EACH (rs_source_facts, source, capture->sources) {
        RS_EACH (rs_facts, facts, source->facts) {
            const char *fault = body->fault ? NULL : check_identity(capture, facts);
            if (fault) {
                refuse(body, fault);
                body->place = "ranks";
            }
        }
    }
}

bool rs_decode_record(rs_str bytes, unsigned version, const rs_request *request, rs_parts parts,
                      rs_capture_facts *facts, rs_error *err)
{
    decoder d = {.version = version, .names.arena = &facts->arena};
    cursor body = cursor_on(bytes, "sections");
    if (open_section(&d, &body, true)) {
        get_rows(&d, &rs_capture_layout, (char *)facts, 1);
        close_section(&d, &body);
        check_identities(facts, &body);
    }
    if (rs_request_skips(request, rs_capture_facts_rank(facts)))
        parts = 0;
    for (size_t i = 0; i < rs_pack_section_count; i++) {
        const rs_pack_section *section = &rs_pack_sections[i];
        if (section->since > version || !open_section(&d, &body, section->parts & parts))
            continue;
        RS_EACH (rs_source_facts, source, facts->sources)
            get_rows(&d, section->members, (char *)source->facts.at, source->facts.count);
        close_section(&d, &body);
    }
    if (left_in(&body))
        refuse(&body, "bytes are left over");
    return_context(d.zstd);
    free(d.unpacked);
    RS_FREE(d.texts);
    rs_names_free(&d.names);
    return !body.fault || rs_fail(err, RS_ERR_INPUT, "in the %s, %s", body.place, body.fault);
}
