/* stream.h: the bytes of a file, with gzip undone, a byte-order mark dropped and UTF-16 turned into UTF-8.
 * The encoding is told from the content, never from the name. A file may be a member of an open archive. */
#pragma once
#include "base/error.h"
#include "base/progress.h"
#include "base/str.h"

typedef struct rs_stream rs_stream;

/* NULL on failure. Bytes read from disk count as done in `progress`, which may be NULL. */
rs_stream *rs_stream_open(const char *path, rs_progress *progress, rs_error *err);
/* Reads `text` as it is, at most `step` bytes at a time. `text` must outlive the stream. */
rs_stream *rs_stream_of_text(rs_str text, size_t step);
/* Reads `bytes` as if they were a file. They must outlive the stream. */
rs_stream *rs_stream_of_bytes(rs_str bytes);
/* Reads up to `room` bytes. 0 means the end, or a fault. */
size_t rs_stream_read(rs_stream *stream, char *buffer, size_t room);
/* Reads until `buffer` is full or the stream ends. */
size_t rs_stream_read_all(rs_stream *stream, char *buffer, size_t room);
/* Why the stream ended early, or NULL. */
const char *rs_stream_fault(const rs_stream *stream);
/* The fault of a file that grew or shrank: its end may look like that of a whole one. */
#define RS_STILL_WRITTEN "it changed while it was read, so another program is still writing it"
/* Whether the file has been written to since it was opened. */
bool rs_stream_has_changed(const rs_stream *stream);
bool rs_stream_is_compressed(const rs_stream *stream);
/* The size of a file whose bytes are given as they are, so that it can be read from any place; else 0. */
int64_t rs_stream_seekable_size(const rs_stream *stream);
bool rs_stream_seek(rs_stream *stream, int64_t offset);
void rs_stream_close(rs_stream *stream);
