/* nccl_table.h: the rows of an nccl-tests table, mapped by its header and joined where other text cut them.
 */
#pragma once
#include "base/names.h"
#include "read/benchmark/dialect.h"

enum { RS_NCCL_MOST_COLUMNS = 32, RS_NCCL_LONGEST_CELL = 24, RS_NCCL_HALVES = 2 };

/* Places in a row, or -1. */
typedef struct {
    int op, root, time[RS_NCCL_HALVES], bus[RS_NCCL_HALVES], check[RS_NCCL_HALVES];
    bool check_is_deviation; /* old releases print the largest one, which does not say whether it is too large
                              */
    int width;               /* through the last column that is read; 0 before the header */
} rs_nccl_layout;

/* Its strings last until the next call. */
typedef struct {
    int64_t size_bytes, element_count;
    const char *type, *op; /* `op` is empty where the table has none */
    int32_t root;
    size_t half_count; /* out of place, then in place */
    struct {
        double time_ns, bus_gb_per_s, check; /* NaN for N/A */
    } halves[RS_NCCL_HALVES];
} rs_nccl_row;

/* Set `take_row` and `context`, and zero the rest. */
typedef struct {
    void (*take_row)(void *context, const rs_nccl_row *row);
    void *context;
    rs_nccl_layout layout;
    char cells[RS_NCCL_MOST_COLUMNS][RS_NCCL_LONGEST_CELL]; /* of the row so far */
    int cell_count;
    int64_t row_line;
} rs_nccl_table;

/* False when the comment is no header. */
bool rs_nccl_layout_of(rs_str comment, rs_nccl_layout *layout);
/* `hosts` are the job's, whose names start NCCL's own lines. */
void rs_nccl_table_take_line(rs_nccl_table *table, rs_log_reading *reading, const rs_names *hosts,
                             rs_str line);
/* Passes on what is whole of a row that never ended. */
void rs_nccl_table_flush(rs_nccl_table *table, rs_log_reading *reading);
