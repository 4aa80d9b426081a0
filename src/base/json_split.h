/* json_split.h: reads a long array of records on several threads.
 * The other threads only parse ahead. Records are taken one by one in the file's order, so the outcome is
 * that of json_record.h for any number of threads. */
#pragma once
#include "base/json_record.h"

typedef struct {
    size_t record_size;
    /* What `parse` is to read, as bits of the caller's. It may change as records are taken, though each
     * change wastes what was parsed ahead. */
    unsigned (*needs)(const void *context);
    /* As in json_record.h, but on any thread. False for a record that `take` would ignore. */
    bool (*parse)(rs_json *json, unsigned needs, void *record);
    /* Copies the record's strings, with rs_keep_text. */
    void (*keep)(void *record, rs_arena *arena);
    void (*take)(void *context, const void *record);
    void *context;
} rs_split_handler;

typedef struct {
    const char *path; /* of the scanner's stream */
    int threads;
    rs_progress *progress;
} rs_split;

/* As rs_json_records_until, to the end. A stream that can only be read from its start gets one thread. */
void rs_json_records_split(rs_json *json, const rs_split *split, const rs_split_handler *handler,
                           rs_record_counts *counts);

static inline void rs_keep_text(rs_str *text, rs_arena *arena)
{
    if (text->len)
        text->at = rs_arena_copy(arena, *text);
}
