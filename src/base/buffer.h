/* buffer.h: collects in memory what is written to a stream. */
#pragma once
#include "base/str.h"

#include <stdio.h>

/* It must not move while it is open. */
typedef struct {
    FILE *stream;
    char *bytes;
    size_t size, capacity;
} rs_buffer;

FILE *rs_buffer_open(rs_buffer *buffer);
/* What has been written so far. It lasts until the next write. */
rs_str rs_buffer_text(rs_buffer *buffer);
/* It may be zero-initialised. */
void rs_buffer_free(rs_buffer *buffer);
