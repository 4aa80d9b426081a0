#include "store/pack_encode.h"

#include "read/pack/columns.h"

#include <zstd.h>

typedef struct {
    rs_pack_record section;
    rs_names texts; /* of this section */
    rs_arena scratch;
    ZSTD_CCtx *zstd;
} encoder;

char *rs_record_extend(rs_pack_record *record, size_t size)
{
    while (!record->at || record->capacity - record->count < size)
        record->at = rs_vec_grow(record->at, &record->capacity, 1);
    record->count += size;
    return record->at + record->count - size;
}

static void put_code(rs_pack_record *out, uint64_t code)
{
    for (; code >= 0x80; code >>= 7)
        RS_PUSH(*out, (char)(code | 0x80));
    RS_PUSH(*out, (char)code);
}

static void put_bytes(rs_pack_record *out, rs_str bytes)
{
    put_code(out, bytes.len);
    if (bytes.len)
        memcpy(rs_record_extend(out, bytes.len), bytes.at, bytes.len);
}

static const char *pointer_at(const char *member)
{
    const char *pointer;
    memcpy(&pointer, member, sizeof pointer);
    return pointer;
}

static int64_t within(rs_value_range range, int64_t value)
{
    return rs_in_range(range, value) ? value
           : range.optional          ? RS_UNKNOWN
                                     : rs_min(rs_max(value, range.least), range.most);
}

static void put_rows(encoder *e, const rs_row_layout *layout, const char *rows, size_t count);

static void put_numbers(encoder *e, const rs_pack_column *column, const char *rows, size_t row_size,
                        size_t count)
{
    uint64_t last = 0;
    for (const char *row = rows; row < rows + count * row_size; row += row_size) {
        uint64_t bits = (uint64_t)rs_member_number(row + column->offset, column->size);
        if (column->kind == RS_COLUMN_END)
            bits -= (uint64_t)rs_member_number(row, sizeof(int64_t));
        bits = (uint64_t)within(column->range, (int64_t)bits);
        put_code(&e->section, rs_code_of_number(column->kind == RS_COLUMN_RISING ? bits - last : bits));
        last = bits;
    }
}

static uint64_t code_of(rs_names *seen, rs_str key)
{
    size_t known = seen->texts.count;
    uint32_t place = rs_names_add(seen, key);
    return place == known ? RS_CODE_NEW : RS_CODE_EARLIER + (uint64_t)place;
}

static void put_text(encoder *e, const char *text)
{
    uint64_t code = text ? code_of(&e->texts, rs_str_of(text)) : RS_CODE_NONE;
    put_code(&e->section, code);
    if (text && code == RS_CODE_NEW)
        put_bytes(&e->section, rs_str_of(text));
}

static void put_ranks(encoder *e, const rs_rank_list *list)
{
    put_code(&e->section, (uint64_t)list->count);
    if (!list->count)
        return;
    put_code(&e->section, list->uneven ? 0 : (uint64_t)list->stride);
    for (int32_t i = 0; i < (list->uneven ? list->count : 1); i++)
        put_code(&e->section, (uint64_t)rs_rank_list_at(list, i));
}

static void put_arrays(encoder *e, const rs_pack_column *column, const char *rows, size_t row_size,
                       size_t count)
{
    rs_pack_record all = {0};
    size_t item_size = column->rows->row_size;
    for (const char *row = rows; row < rows + count * row_size; row += row_size) {
        size_t own = (size_t)rs_member_number(row + column->count_offset, column->count_size);
        put_code(&e->section, own);
        if (own)
            memcpy(rs_record_extend(&all, own * item_size), pointer_at(row + column->offset),
                   own * item_size);
    }
    put_rows(e, column->rows, all.at, all.count / item_size);
    RS_FREE(all);
}

static void put_shared(encoder *e, const rs_pack_column *column, const char *rows, size_t row_size,
                       size_t count)
{
    rs_pack_record distinct = {0};
    rs_names seen = {.arena = &e->scratch};
    size_t item_size = column->rows->row_size;
    uint64_t *codes = rs_alloc(count, sizeof *codes);
    for (size_t i = 0; i < count; i++) {
        const char *item = pointer_at(rows + i * row_size + column->offset);
        codes[i] = code_of(&seen, RS_KEY(item));
        if (codes[i] == RS_CODE_NEW)
            memcpy(rs_record_extend(&distinct, item_size), item, item_size);
    }
    put_code(&e->section, seen.texts.count);
    put_rows(e, column->rows, distinct.at, seen.texts.count);
    for (size_t i = 0; i < count; i++)
        put_code(&e->section, codes[i]);
    free(codes);
    rs_names_free(&seen);
    RS_FREE(distinct);
}

static void put_member(encoder *e, const rs_pack_column *column, const char *member)
{
    if (column->kind == RS_COLUMN_TEXT) {
        put_text(e, pointer_at(member));
    } else if (column->kind == RS_COLUMN_RANKS) {
        rs_rank_list list;
        memcpy(&list, member, sizeof list);
        put_ranks(e, &list);
    } else {
        rs_any_vector vector;
        memcpy(&vector, member, sizeof vector);
        put_code(&e->section, vector.count);
        put_rows(e, column->rows, vector.at, vector.count);
    }
}

static void put_rows(encoder *e, const rs_row_layout *layout, const char *rows, size_t count)
{
    for (size_t c = 0; c < layout->column_count && rows && count; c++) {
        const rs_pack_column *column = &layout->columns[c];
        if (column->kind <= RS_COLUMN_END)
            put_numbers(e, column, rows, layout->row_size, count);
        else if (column->kind == RS_COLUMN_ARRAY)
            put_arrays(e, column, rows, layout->row_size, count);
        else if (column->kind == RS_COLUMN_SHARED)
            put_shared(e, column, rows, layout->row_size, count);
        else
            for (size_t i = 0; i < count; i++)
                put_member(e, column, rows + i * layout->row_size + column->offset);
    }
}

/* A section that compression does not shrink stays as it is, and one that shrinks too far is padded. */
static void close_section(encoder *e, rs_pack_record *record)
{
    enum { LEVEL = 3 };
    rs_str plain = {e->section.at, e->section.count};
    char *packed = rs_alloc(plain.len + 1, 1);
    size_t size = e->zstd && plain.len
                      ? ZSTD_compressCCtx(e->zstd, packed, plain.len - 1, plain.at, plain.len, LEVEL)
                      : 0;
    size_t least = rs_divide_up(plain.len, RS_PACK_MOST_EXPANSION);
    put_code(record, plain.len);
    put_bytes(record, !size || ZSTD_isError(size) ? plain : (rs_str){packed, size < least ? least : size});
    free(packed);
    e->section.count = 0;
    rs_names_free(&e->texts);
}

void rs_encode_record(const rs_capture_facts *facts, rs_pack_record *record)
{
    encoder e = {.texts.arena = &e.scratch, .zstd = ZSTD_createCCtx()};
    put_rows(&e, &rs_capture_layout, (const char *)facts, 1);
    close_section(&e, record);
    for (size_t i = 0; i < rs_pack_section_count; i++) {
        RS_EACH (const rs_source_facts, source, facts->sources)
            put_rows(&e, rs_pack_sections[i].members, (const char *)source->facts.at, source->facts.count);
        close_section(&e, record);
    }
    ZSTD_freeCCtx(e.zstd);
    RS_FREE(e.section);
    rs_arena_free(&e.scratch);
}
