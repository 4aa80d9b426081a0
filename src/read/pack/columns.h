/* columns.h: how the members of the digest lie in a pack. The writer and the reader both follow these tables.
 * To add a member, raise RS_PACK_VERSION and add a column with that version as `since`. Never change one. */
#pragma once
#include "read/capture_facts.h"

typedef enum {
    RS_COLUMN_NUMBER,
    RS_COLUMN_RISING, /* a number, stored as its difference from the row before */
    RS_COLUMN_END,    /* a number, stored as its difference from the int64_t that begins its row */
    RS_COLUMN_TEXT,
    RS_COLUMN_RANKS,  /* an rs_rank_list */
    RS_COLUMN_VECTOR, /* an RS_VEC of rows */
    RS_COLUMN_ARRAY,  /* a pointer to rows in the arena, whose count is another member */
    RS_COLUMN_SHARED  /* a pointer to one row in the arena, which other rows may share */
} rs_column_kind;

/* The values that the analyses can bear. The writer clamps to them, and the reader refuses others. */
typedef struct {
    int64_t least, most;
    bool optional; /* a number may be RS_UNKNOWN, or a text NULL */
} rs_value_range;

typedef struct rs_row_layout rs_row_layout;

typedef struct {
    rs_column_kind kind;
    size_t offset, size;
    rs_value_range range; /* of an end, that of the difference */
    const rs_row_layout *rows;
    size_t count_offset, count_size;
    unsigned since; /* in older records it is unknown where it may be, and else the least or empty */
} rs_pack_column;

struct rs_row_layout {
    const char *name;
    size_t row_size;
    const rs_pack_column *columns;
    size_t column_count;
};

/* What is compressed together, and unpacked only for the questions that want one of its parts. */
typedef struct {
    rs_parts parts;
    unsigned since;
    const rs_row_layout *members; /* of each rs_facts */
} rs_pack_section;

/* A record's first section is its rs_capture_facts, with the identities, steps and logs. The others follow.
 */
extern const rs_row_layout rs_capture_layout;
extern const rs_pack_section rs_pack_sections[];
extern const size_t rs_pack_section_count;

/* Any RS_VEC, as memcpy gives it. */
typedef RS_VEC(char) rs_any_vector;

static inline int64_t rs_member_number(const char *member, size_t size)
{
    int64_t wide;
    int32_t narrow;
    if (size == sizeof wide)
        return memcpy(&wide, member, sizeof wide), wide;
    if (size == sizeof narrow)
        return memcpy(&narrow, member, sizeof narrow), narrow;
    return (unsigned char)*member;
}

static inline void rs_set_member_number(char *member, size_t size, int64_t value)
{
    int32_t narrow = (int32_t)value;
    if (size == sizeof value)
        memcpy(member, &value, sizeof value);
    else if (size == sizeof narrow)
        memcpy(member, &narrow, sizeof narrow);
    else
        *member = (char)value;
}

static inline bool rs_in_range(rs_value_range range, int64_t value)
{
    return (value >= range.least && value <= range.most) || (range.optional && !rs_known(value));
}
