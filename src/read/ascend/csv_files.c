#include "read/ascend/csv_files.h"

bool rs_ascend_open_table(rs_reading *reading, rs_table *table, const rs_column *columns, size_t count,
                          rs_error *err)
{
    rs_stream *stream = rs_stream_open(reading->path, reading->request->progress, err);
    if (!stream)
        return false;
    if (rs_table_open(table, stream, columns, count, err))
        return true;
    rs_table_close(table);
    return false;
}

bool rs_ascend_head_has(rs_str head, const rs_column *columns, size_t count, int also)
{
    if (rs_head_start(head) == '{' || rs_head_start(head) == '[' || memchr(head.at, 0, head.len))
        return false;
    rs_table table;
    rs_error ignored;
    bool found = rs_table_open(&table, rs_stream_of_text(head, head.len), columns, count, &ignored) &&
                 (also < 0 || rs_table_has(&table, (size_t)also));
    rs_table_close(&table);
    return found;
}
