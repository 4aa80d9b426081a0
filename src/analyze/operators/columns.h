/* columns.h: a rank's operators as a table that any column can order, without copying a row. */
#pragma once
#include "analyze/operators/operators.h"

typedef enum { RS_TEXT_CELLS, RS_COUNT_CELLS, RS_TIME_CELLS, RS_START_CELLS, RS_DURATION_CELLS } rs_cell_type;

typedef struct {
    const char *name; /* as in JSON */
    size_t offset;    /* in an rs_operator */
    rs_cell_type type;
    bool of_kernels_only;
} rs_operator_column;

/* Ends in an entry without a name. */
extern const rs_operator_column rs_operator_columns[];

/* NULL when there is none of that name. */
const rs_operator_column *rs_operator_column_named(const char *name);
const char *rs_operator_text(const rs_operator *row, const rs_operator_column *column);
/* Times are nanoseconds, and a start counts from `origin_ns`. */
int64_t rs_operator_number(const rs_operator *row, const rs_operator_column *column, int64_t origin_ns);

typedef struct {
    bool communication;
    rs_operator_filter filter;
    const rs_operator_column *order_by;
    bool descending;
} rs_operator_query;

typedef RS_VEC(const rs_operator *) rs_ordered_operators;

/* The rows that match, in order. Unknown cells come last, and ties by their start. */
rs_ordered_operators rs_order_operators(const rs_rank *rank, const rs_selection *selection,
                                        const rs_operator_query *query);
