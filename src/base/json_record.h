/* json_record.h: reads a long array of small objects, and survives damaged ones.
 * Profilers paste names into their traces without escaping them, and get killed while they write. */
#pragma once
#include "base/json_scan.h"

typedef struct {
    /* Reads the members of one object, whose '{' is consumed, through its '}'. It may run several times
     * for one record, so it must start afresh and change nothing but its own notes on the record. */
    void (*parse)(rs_json *json, void *context);
    /* Runs once after the last `parse` of a whole record, while that record's strings are still valid. */
    void (*take)(void *context);
    void *context;
} rs_record_handler;

typedef struct {
    size_t whole, mended, lost;
    int64_t first_offset; /* of the first mended or lost record */
} rs_record_counts;

void rs_record_counts_add(rs_record_counts *counts, const rs_record_counts *later);

/* Reads the items of the array just entered, through its ']'. A damaged record is mended if it can be, and
 * else skipped. The scanner is left in a fault only by a cut-off file or a limit. Adds to `counts`.
 * Stops before the first record that starts at `offset` or later, and says whether it did; another call can
 * go on from there. */
bool rs_json_records_until(rs_json *json, int64_t offset, const rs_record_handler *handler,
                           rs_record_counts *counts);
/* Moves a scanner that has read nothing to what looks like the first record after `offset`, in an array at
 * `depth`. It is one only if a scanner that comes from the start stops at the same byte. */
bool rs_json_seek_record(rs_json *json, int64_t offset, int depth);
/* Consumes a value inside a record, and gives its JSON text. */
rs_str rs_json_raw(rs_json *json);

/* Skips the value of a member of the outermost object. When it is damaged, goes on at the next of `keys`
 * (a list that ends in NULL) and gives false. */
bool rs_json_skip_or_seek(rs_json *json, const char *const *keys);
