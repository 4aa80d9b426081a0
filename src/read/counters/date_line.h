/* date_line.h: a line that says when a snapshot was taken. */
#pragma once
#include "base/str.h"

#include <stdint.h>

typedef struct {
    int64_t time_ns;
    bool has_zone; /* else local time was read as UTC */
} rs_date_line;

/* Reads what `date` prints: plainly, in ISO 8601 or as +%s.%N. A label such as "Datetime:" may precede it. */
bool rs_read_date_line(rs_str line, rs_date_line *date);
