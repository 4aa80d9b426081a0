#include "base/stream.h"

#include "base/file_part.h"
#include "base/inflate.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

enum { PACKED_SIZE = 64 * 1024, MARK_SIZE = 4, WIDE_SIZE = 4096 };

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

struct rs_stream {
    rs_file_part file; /* its fd is -1 for bytes in memory */
    int64_t position;  /* in a member */
    rs_str text;
    size_t step; /* of text that is given as it is; else 0 */
    rs_progress *progress;
    const char *fault;

    rs_inflater *inflater;
    char *packed;
    rs_str unread_packed;
    bool between_members;

    encoding encoding;
    char mark[MARK_SIZE]; /* the first bytes, looked at before anyone asked for them */
    rs_str unread_mark;
    char *narrowed; /* UTF-16 after conversion */
    rs_str unread_narrowed;
};

static size_t take(rs_str *from, char *buffer, size_t room)
{
    size_t count = from->len < room ? from->len : room;
    if (count) {
        memcpy(buffer, from->at, count);
        *from = rs_str_after(*from, count);
    }
    return count;
}

static size_t read_file(rs_stream *stream, char *buffer, size_t room)
{
    if (stream->file.fd < 0)
        return take(&stream->text, buffer, room);
    ssize_t count;
    do
        count = stream->file.is_member ? rs_file_part_read(&stream->file, stream->position, buffer, room)
                                       : read(stream->file.fd, buffer, room);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        stream->fault = "the disk gave a read error";
        return 0;
    }
    if (!count && stream->position != stream->file.size && rs_stream_has_changed(stream))
        stream->fault = RS_STILL_WRITTEN;
    stream->position += count;
    rs_progress_add(stream->progress, count, 0);
    return (size_t)count;
}

static size_t read_gzip(rs_stream *stream, char *buffer, size_t room)
{
    size_t made = 0;
    while (!made && !stream->fault) {
        rs_str *packed = &stream->unread_packed;
        if (!packed->len)
            *packed = (rs_str){stream->packed, read_file(stream, stream->packed, PACKED_SIZE)};
        bool exhausted = !packed->len;
        /* Like gzip itself, ignore padding after the last member. */
        if (stream->between_members && (exhausted || packed->at[0] != 0x1f))
            return 0;
        rs_inflate_status status =
            rs_inflate(stream->inflater, packed, buffer, (size_t)rs_min((int64_t)room, INT32_MAX), &made);
        stream->between_members = status == RS_INFLATE_MEMBER_END;
        if (status == RS_INFLATE_DAMAGED)
            stream->fault = "the gzip data is damaged";
        else if (exhausted && !made && !stream->between_members && !stream->fault)
            stream->fault = "the gzip data is cut off";
    }
    return made;
}

static size_t read_bytes(rs_stream *stream, char *buffer, size_t room)
{
    size_t count = take(&stream->unread_mark, buffer, room);
    if (count == room)
        return count;
    return count + (stream->inflater ? read_gzip : read_file)(stream, buffer + count, room - count);
}

static size_t fill(rs_stream *stream, size_t (*source)(rs_stream *, char *, size_t), char *buffer,
                   size_t room)
{
    size_t total = 0;
    for (size_t count = 1; count && total < room; total += count)
        count = source(stream, buffer + total, room - total);
    return total;
}

static uint32_t unit_at(const rs_stream *stream, const char *p)
{
    int high = stream->encoding == UTF16_LITTLE;
    return (uint32_t)(unsigned char)p[high] << 8 | (unsigned char)p[!high];
}

static void narrow_more(rs_stream *stream)
{
    char wide[WIDE_SIZE + 2];
    size_t size = fill(stream, read_bytes, wide, WIDE_SIZE), len = 0;
    if (size == WIDE_SIZE && rs_is_high_surrogate(unit_at(stream, wide + size - 2)))
        size += fill(stream, read_bytes, wide + size, 2);
    for (size_t i = 0; i + 2 <= size; i += 2) {
        uint32_t code = unit_at(stream, wide + i);
        if (i + 4 <= size && rs_join_surrogates(&code, unit_at(stream, wide + i + 2)))
            i += 2;
        len += rs_utf8_encode(code, stream->narrowed + len);
    }
    stream->unread_narrowed = (rs_str){stream->narrowed, len};
}

static void look_at_mark(rs_stream *stream)
{
    stream->unread_mark = (rs_str){0};
    size_t len = fill(stream, read_bytes, stream->mark, MARK_SIZE);
    stream->unread_mark = (rs_str){stream->mark, len};
}

static void detect_encoding(rs_stream *stream)
{
    rs_str *mark = &stream->unread_mark;
    if (rs_str_starts(*mark, "\xef\xbb\xbf")) {
        *mark = rs_str_after(*mark, 3);
    } else if (rs_str_starts(*mark, "\xff\xfe") || rs_str_starts(*mark, "\xfe\xff")) {
        stream->encoding = mark->at[0] == '\xff' ? UTF16_LITTLE : UTF16_BIG;
        stream->narrowed = rs_alloc(WIDE_SIZE, 2);
        *mark = rs_str_after(*mark, 2);
    }
}

static rs_stream *start(rs_stream *stream)
{
    look_at_mark(stream);
    if (rs_str_starts(stream->unread_mark, "\x1f\x8b")) {
        stream->inflater = rs_inflater_new();
        stream->packed = rs_resize(NULL, PACKED_SIZE, 1);
        stream->unread_packed =
            (rs_str){stream->packed, take(&stream->unread_mark, stream->packed, MARK_SIZE)};
        look_at_mark(stream);
    }
    detect_encoding(stream);
    return stream;
}

rs_stream *rs_stream_open(const char *path, rs_progress *progress, rs_error *err)
{
    rs_file_part file;
    if (!rs_file_part_open(path, &file, err))
        return NULL;
    rs_stream *stream = rs_alloc(1, sizeof *stream);
    *stream = (rs_stream){.file = file, .progress = progress};
    return start(stream);
}

rs_stream *rs_stream_of_bytes(rs_str bytes)
{
    return start(rs_stream_of_text(bytes, 0));
}

rs_stream *rs_stream_of_text(rs_str text, size_t step)
{
    rs_stream *stream = rs_alloc(1, sizeof *stream);
    *stream = (rs_stream){.file.fd = -1, .text = text, .step = step};
    return stream;
}

size_t rs_stream_read(rs_stream *stream, char *buffer, size_t room)
{
    if (stream->step)
        return take(&stream->text, buffer, room < stream->step ? room : stream->step);
    if (stream->encoding == UTF8)
        return read_bytes(stream, buffer, room);
    if (!stream->unread_narrowed.len)
        narrow_more(stream);
    return take(&stream->unread_narrowed, buffer, room);
}

size_t rs_stream_read_all(rs_stream *stream, char *buffer, size_t room)
{
    return fill(stream, rs_stream_read, buffer, room);
}

const char *rs_stream_fault(const rs_stream *stream)
{
    return stream->fault;
}

bool rs_stream_has_changed(const rs_stream *stream)
{
    return rs_file_part_has_changed(&stream->file);
}

bool rs_stream_is_compressed(const rs_stream *stream)
{
    return stream->inflater != NULL;
}

int64_t rs_stream_seekable_size(const rs_stream *stream)
{
    bool is_plain = !stream->inflater && stream->encoding == UTF8 && stream->mark[0] != '\xef';
    return is_plain ? stream->file.size : 0;
}

bool rs_stream_seek(rs_stream *stream, int64_t offset)
{
    if (offset >= rs_stream_seekable_size(stream) ||
        (!stream->file.is_member && lseek(stream->file.fd, offset, SEEK_SET) != offset))
        return false;
    stream->position = offset;
    stream->unread_mark.len = 0;
    return true;
}

void rs_stream_close(rs_stream *stream)
{
    if (!stream)
        return;
    rs_file_part_close(&stream->file);
    rs_inflater_free(stream->inflater);
    free(stream->packed);
    free(stream->narrowed);
    free(stream);
}
