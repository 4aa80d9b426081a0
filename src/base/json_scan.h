/* json_scan.h: a streaming pull scanner for JSON.
 *
 * The caller asks for what it expects, and skips the rest at a few bytes per cycle. The first fault is
 * kept, and after it every call reports "nothing", so that loops end and one test at the end suffices.
 * A string that a call returns points into the read buffer and lasts until the next call, or, inside a
 * record (json_record.h), until the record ends.
 *
 * Beyond strict JSON it accepts what profilers write: control bytes and invalid UTF-8 in strings, unknown
 * escapes, NaN, and a key with no value. Skipped values are checked only for quotes and nesting. */
#pragma once
#include "base/arena.h"
#include "base/decimal.h"
#include "base/window.h"

enum { RS_JSON_DEEPEST = 256 };

typedef enum { RS_JSON_OK, RS_JSON_DAMAGED, RS_JSON_CUT_OFF, RS_JSON_OVER_LIMIT } rs_json_state;

typedef struct {
    rs_window in;
    rs_json_state state;
    const char *fault; /* what is wrong, and at which byte */
    int64_t fault_offset;
    int depth;
    bool at_first;     /* nothing of the current object or array is read yet */
    bool mend_quotes;  /* a quote ends a string value only where a key or the object's end follows */
    int64_t held_from; /* the stream offset from which bytes must stay in the window, or -1 */
    size_t refills;
    size_t missing_values;
    rs_arena decoded; /* strings that had escapes */
} rs_json;

/* Takes over `stream`. */
void rs_json_open(rs_json *json, rs_stream *stream);
/* False, with the byte and the cause in `err`, when the scanner or its stream has met a fault. */
bool rs_json_check(const rs_json *json, rs_error *err);
/* Checks that nothing but space is left, then does as rs_json_check. */
bool rs_json_finish(rs_json *json, rs_error *err);
void rs_json_close(rs_json *json);
/* Records a fault at the current place. `fault` must outlive the scanner. */
void rs_json_damage(rs_json *json, const char *fault);
/* The same for input past a stated limit, from which there is no recovery. */
void rs_json_refuse(rs_json *json, const char *fault);

/* The first byte of the next token; 0 at the end or after a fault. */
char rs_json_peek(rs_json *json);

/* Each of these consumes one value. When it is of another type, it is skipped and the result is false. */
bool rs_json_object(rs_json *json); /* then call rs_json_key until it gives false */
bool rs_json_array(rs_json *json);  /* then call rs_json_item until it gives false */
bool rs_json_string(rs_json *json, rs_str *text);
/* A string's content, or the text of a number. */
bool rs_json_text(rs_json *json, rs_str *text);
/* A number, or a string that holds one, times 10^scale. RS_UNKNOWN for anything else. */
int64_t rs_json_decimal(rs_json *json, int scale);
void rs_json_skip(rs_json *json);

/* Steps to the next member or item, whose value the caller must then consume. False at the closing bracket.
 */
bool rs_json_key(rs_json *json, rs_str *key);
bool rs_json_item(rs_json *json);
/* Skips the rest of the current object or array, with its closing bracket. Call it between values. */
void rs_json_leave(rs_json *json);

/* Reads more, keeping the bytes from the current place or `held_from`. False when there is no more. */
bool rs_json_refill(rs_json *json);
