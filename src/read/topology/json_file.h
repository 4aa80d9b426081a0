/* json_file.h: a topology file in JSON. People edit these, so its faults are told by line, and a value of the
 * wrong type is one. After the first fault every call reports "nothing". */
#pragma once
#include "base/json_scan.h"
#include "read/topology/source.h"

typedef struct {
    rs_json json;
    rs_topology_source *source;
    size_t counted; /* the bytes whose lines `source->line` has counted */
    bool failed;
} rs_json_file;

bool rs_is_json_with(const rs_topology_source *source, const char *quoted_key);
void rs_json_file_open(rs_json_file *file, rs_topology_source *source);
/* False after any fault. */
bool rs_json_file_close(rs_json_file *file);
/* Moves `source->line` to the next value. */
void rs_json_file_locate(rs_json_file *file);
/* Ends the reading when `ok` is false, which says that the source's error is set. */
void rs_json_file_require(rs_json_file *file, bool ok);

static inline bool rs_json_file_is_sound(const rs_json_file *file)
{
    return file->json.state == RS_JSON_OK;
}

#define rs_json_file_fail(file, ...) \
    rs_json_file_require(file, !rs_json_file_is_sound(file) || rs_fail_at((file)->source, __VA_ARGS__))

/* Each consumes one value, which `what` names in a message. Null counts as absent. */
bool rs_expect_object(rs_json_file *file, const char *what);
bool rs_expect_array(rs_json_file *file, const char *what);
/* A string or a number, as rs_keep_name gives it. */
const char *rs_expect_text(rs_json_file *file, const char *what);
/* A number, or a string that holds one, times 10^scale. RS_UNKNOWN for null and "". */
int64_t rs_expect_number(rs_json_file *file, const char *what, int scale);
