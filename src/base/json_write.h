/* json_write.h: writes JSON that is always valid UTF-8, with one array item to a line.
 * `key` is the member's name inside an object, and NULL elsewhere. Unknown figures become null. */
#pragma once
#include "base/decimal.h"

#include <stdio.h>

/* Set `file` and zero the rest. */
typedef struct {
    FILE *file;
    int depth;
    bool has_items; /* the current object or array needs a comma before the next value */
} rs_json_writer;

void rs_put_object(rs_json_writer *out, const char *key);
/* The same under a name from the input, which unlike a `key` is escaped. */
void rs_put_named_object(rs_json_writer *out, const char *name);
void rs_put_object_end(rs_json_writer *out);
void rs_put_array(rs_json_writer *out, const char *key);
void rs_put_array_end(rs_json_writer *out);
void rs_put_null(rs_json_writer *out, const char *key);
void rs_put_bool(rs_json_writer *out, const char *key, bool value);
/* NULL becomes null. */
void rs_put_string(rs_json_writer *out, const char *key, const char *text);
/* Writes value / 10^scale exactly. */
void rs_put_decimal(rs_json_writer *out, const char *key, int64_t value, int scale);
/* Six decimals; NaN becomes null. */
void rs_put_real(rs_json_writer *out, const char *key, double value);

static inline void rs_put_int(rs_json_writer *out, const char *key, int64_t value)
{
    rs_put_decimal(out, key, value, 0);
}

static inline void rs_put_us(rs_json_writer *out, const char *key, int64_t ns)
{
    rs_put_decimal(out, key, ns, 3);
}
