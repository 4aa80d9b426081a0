/* operators.h: one rank's operators, filtered, grouped and sorted. */
#pragma once
#include "analyze/selection.h"

typedef enum { RS_UNGROUPED, RS_BY_NAME, RS_BY_TYPE, RS_BY_CORE, RS_BY_SHAPE } rs_operator_grouping;
typedef enum {
    RS_ORDER_DURATION,
    RS_ORDER_START,
    RS_ORDER_WAIT,
    RS_ORDER_NAME,
    RS_ORDER_COUNT
} rs_operator_order;

typedef struct {
    const char *text; /* in the name or type, in any letter case; NULL for all */
    const char *core; /* NULL for all */
} rs_operator_filter;

/* One operator, or the sum of a group. What a group's members do not share is unknown in `shared`. */
typedef struct {
    rs_operator shared;
    int64_t count, duration_ns, longest_ns, wait_ns;
} rs_operator_row;

typedef RS_VEC(rs_operator_row) rs_operator_rows;

bool rs_operator_is_chosen(const rs_operator *candidate, const rs_selection *selection, bool communication,
                           rs_operator_filter filter);
/* The rows of the rank's communication operators, or of the others. Names of groups go to `arena`. */
void rs_operator_rows_of(const rs_rank *rank, const rs_selection *selection, bool communication,
                         rs_operator_filter filter, rs_operator_grouping grouping, rs_arena *arena,
                         rs_operator_rows *rows);
/* Starts and names ascend, the rest descend; `reverse` turns that round. */
void rs_operator_rows_sort(rs_operator_rows *rows, rs_operator_order order, bool reverse);

static inline int64_t rs_operator_mean_ns(const rs_operator_row *row)
{
    return rs_known(row->duration_ns) ? row->duration_ns / row->count : RS_UNKNOWN;
}
