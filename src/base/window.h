/* window.h: a sliding view of a stream, which the scanners read in place. */
#pragma once
#include "base/memory.h"
#include "base/stream.h"

/* The longest string, row or record that is held whole. */
#define RS_LONGEST_ITEM ((size_t)64 << 20)

/* [at, end) is unread. RS_WINDOW_PADDING zero bytes follow it, so that a scanner may load whole blocks and
 * need test for the end only when it meets a zero. */
typedef struct {
    const char *at, *end;
    char *buffer;
    size_t capacity;
    int64_t buffer_offset; /* of buffer[0] in the stream */
    rs_stream *stream;
    RS_VEC(char *) outgrown; /* kept, so that a stale pointer is out of date but never dangles */
    bool ended, overflowed;
} rs_window;

enum { RS_WINDOW_PADDING = 80 };

/* Takes over `stream`. The window starts empty. */
void rs_window_open(rs_window *window, rs_stream *stream);
/* Drops the bytes before stream offset `keep`, which is at most that of `at`, and reads more. All pointers
 * into the window become stale. False when no more came: the stream ended, or the kept bytes pass
 * RS_LONGEST_ITEM and `overflowed` is set. */
bool rs_window_more(rs_window *window, int64_t keep);
/* Empties the window, and goes on at that offset of the stream. False when the stream cannot. */
bool rs_window_seek(rs_window *window, int64_t offset);
void rs_window_close(rs_window *window);

static inline int64_t rs_window_offset(const rs_window *window, const char *p)
{
    return window->buffer_offset + (p - window->buffer);
}

static inline const char *rs_window_pointer(const rs_window *window, int64_t offset)
{
    return window->buffer + (offset - window->buffer_offset);
}
