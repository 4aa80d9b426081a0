/* decimal.h: exact conversion between decimal text and scaled integers.
 * A double cannot hold an epoch time in microseconds to the nanosecond, so none is used. */
#pragma once
#include "base/str.h"

#include <stdint.h>

/* A figure that is not known. It is never the result of parsing. */
#define RS_UNKNOWN INT64_MIN
/* The largest magnitude parsed. Two such values can be added or subtracted without overflow. */
#define RS_DECIMAL_MAX INT64_C(4000000000000000000)

/* Parses "-12.5" or "4e-06", times 10^scale, rounded half away from zero.
 * False when the text is no number or too large. */
bool rs_decimal_parse(rs_str text, int scale, int64_t *value);
/* The same for the number that starts at `text`, which must be followed by a byte that is no part of one
 * and by 8 readable bytes. Returns where it ends, or NULL. */
const char *rs_decimal_scan(const char *text, int scale, int64_t *value);
/* Parses digits alone, up to the full 64 bits. */
bool rs_unsigned_parse(rs_str text, uint64_t *value);

enum { RS_DECIMAL_TEXT_SIZE = 24 };
/* Writes value / 10^scale without trailing zeros or a NUL, and returns the length. `scale` is at most 18. */
size_t rs_decimal_format(int64_t value, int scale, char text[RS_DECIMAL_TEXT_SIZE]);

static inline bool rs_known(int64_t value)
{
    return value != RS_UNKNOWN;
}

/* Sum and difference; unknown when a side is, or on overflow. */
static inline int64_t rs_add(int64_t a, int64_t b)
{
    int64_t sum;
    return rs_known(a) && rs_known(b) && !__builtin_add_overflow(a, b, &sum) ? sum : RS_UNKNOWN;
}

static inline int64_t rs_subtract(int64_t a, int64_t b)
{
    return rs_known(b) ? rs_add(a, -b) : RS_UNKNOWN;
}

static inline int64_t rs_multiply(int64_t a, int64_t b)
{
    int64_t product;
    return rs_known(a) && rs_known(b) && !__builtin_mul_overflow(a, b, &product) ? product : RS_UNKNOWN;
}
