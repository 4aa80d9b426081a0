#include "base/buffer.h"

#include "base/memory.h"

/* Unlike open_memstream, this ends the run when memory runs out, as every other allocation does. */
static ssize_t append(void *context, const char *bytes, size_t count)
{
    rs_buffer *buffer = context;
    if (!count)
        return 0;
    while (buffer->capacity - buffer->size < count)
        buffer->bytes = rs_vec_grow(buffer->bytes, &buffer->capacity, 1);
    memcpy(buffer->bytes + buffer->size, bytes, count);
    buffer->size += count;
    return (ssize_t)count;
}

FILE *rs_buffer_open(rs_buffer *buffer)
{
    *buffer = (rs_buffer){.stream = fopencookie(buffer, "w", (cookie_io_functions_t){.write = append})};
    if (!buffer->stream)
        abort();
    return buffer->stream;
}

rs_str rs_buffer_text(rs_buffer *buffer)
{
    fflush(buffer->stream);
    return (rs_str){buffer->bytes ? buffer->bytes : "", buffer->size};
}

void rs_buffer_free(rs_buffer *buffer)
{
    if (buffer->stream)
        fclose(buffer->stream);
    free(buffer->bytes);
    *buffer = (rs_buffer){0};
}
