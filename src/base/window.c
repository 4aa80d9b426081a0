#include "base/window.h"

/* Small enough to stay in a core's cache between the read and the scan. */
enum { USUAL_CAPACITY = 96 * 1024 };

void rs_window_open(rs_window *window, rs_stream *stream)
{
    char *buffer = rs_resize(NULL, USUAL_CAPACITY + RS_WINDOW_PADDING, 1);
    memset(buffer, 0, RS_WINDOW_PADDING);
    *window = (rs_window){
        .at = buffer, .end = buffer, .buffer = buffer, .capacity = USUAL_CAPACITY, .stream = stream};
}

bool rs_window_more(rs_window *window, int64_t keep)
{
    const char *first = rs_window_pointer(window, keep);
    size_t kept = (size_t)(window->end - first), position = (size_t)(window->at - first);
    window->overflowed |= kept > RS_LONGEST_ITEM;
    if (window->ended || window->overflowed)
        return false;

    if (first != window->buffer)
        memmove(window->buffer, first, kept);
    size_t count;
    if (kept > window->capacity / 2 && window->capacity < RS_LONGEST_ITEM + USUAL_CAPACITY) {
        /* Doubling, and filling all the room, keeps the rescans of one long item linear in total. */
        window->capacity = (size_t)rs_min((int64_t)window->capacity * 2, RS_LONGEST_ITEM + USUAL_CAPACITY);
        RS_PUSH(window->outgrown, window->buffer);
        window->buffer =
            memcpy(rs_resize(NULL, window->capacity + RS_WINDOW_PADDING, 1), window->buffer, kept);
        count = rs_stream_read_all(window->stream, window->buffer + kept, window->capacity - kept);
    } else {
        count = rs_stream_read(window->stream, window->buffer + kept, window->capacity - kept);
    }
    memset(window->buffer + kept + count, 0, RS_WINDOW_PADDING);
    window->buffer_offset = keep;
    window->at = window->buffer + position;
    window->end = window->buffer + kept + count;
    window->ended = count == 0;
    return count > 0;
}

bool rs_window_seek(rs_window *window, int64_t offset)
{
    if (!rs_stream_seek(window->stream, offset))
        return false;
    memset(window->buffer, 0, RS_WINDOW_PADDING);
    window->at = window->end = window->buffer;
    window->buffer_offset = offset;
    window->ended = false;
    return true;
}

void rs_window_close(rs_window *window)
{
    rs_stream_close(window->stream);
    RS_EACH (char *, buffer, window->outgrown)
        free(*buffer);
    RS_FREE(window->outgrown);
    free(window->buffer);
    *window = (rs_window){0};
}
