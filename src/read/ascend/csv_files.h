/* csv_files.h: opening and recognising the profiler's CSV tables. */
#pragma once
#include "base/csv_table.h"
#include "read/reader.h"

/* Opens `reading->path` as a table. On success the caller closes it. */
bool rs_ascend_open_table(rs_reading *reading, rs_table *table, const rs_column *columns, size_t count,
                          rs_error *err);
/* Whether `head` starts a table with the required columns, and with `also` unless that is negative. */
bool rs_ascend_head_has(rs_str head, const rs_column *columns, size_t count, int also);
