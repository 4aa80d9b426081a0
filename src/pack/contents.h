/* contents.h: the records of a pack that is being made, from whichever process they came. */
#pragma once
#include "store/pack.h"

/* Where a record came from. Any other value is the hash of the path of a pack. */
enum {
    RS_FROM_FILES,
    RS_FROM_THIS_RUN /* a warning that is shown and not stored, since it concerns a node and not the profile
                      */
};

typedef struct {
    rs_pack_record record;
    uint64_t origin;
} rs_content;

typedef RS_VEC(rs_content) rs_contents;

typedef struct {
    size_t capture_count;
    int64_t data_bytes;
    bool has_figures;
} rs_contents_totals;

void rs_contents_add_log(rs_contents *contents, const rs_log *log, uint64_t origin);
/* Of equal records, one stays. */
void rs_contents_order(rs_contents *contents);
/* Orders them, and drops captures that came twice and what is not to be stored. Their warnings and notes go
 * to `log`. */
bool rs_contents_settle(rs_contents *contents, rs_contents_totals *totals, rs_log *log, rs_error *err);
/* The file appears whole or not at all. */
bool rs_contents_save(const rs_contents *contents, const char *path, int64_t *size, rs_error *err);
void rs_contents_free(rs_contents *contents);

static inline rs_str rs_content_bytes(const rs_content *content)
{
    return (rs_str){content->record.at, content->record.count};
}

static inline rs_record_kind rs_content_kind(const rs_content *content)
{
    return (rs_record_kind)rs_get_record_head(content->record.at).kind;
}
