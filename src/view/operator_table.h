/* operator_table.h: one rank's operators of one kind, ordered once and then read page by page. */
#pragma once
#include "analyze/operators/columns.h"
#include "view/ops.h"

typedef struct {
    rs_ops totals;
    bool communication;
    rs_ordered_operators rows;
} rs_operator_table;

static inline const char *rs_operator_kind_name(bool communication)
{
    return communication ? "communication" : "computing";
}

/* The longest first, unfiltered. */
rs_operator_query rs_default_operator_query(bool communication);
/* Fails as rs_view_ops does. Free `table` either way. */
bool rs_view_operator_table(const rs_question *question, int32_t rank, const rs_operator_query *query,
                            rs_operator_table *table, rs_error *err);
void rs_operator_page_json(const rs_question *question, const rs_operator_table *table, size_t offset,
                           size_t limit, FILE *file);
void rs_operator_table_csv(const rs_operator_table *table, FILE *file);
void rs_operator_table_free(rs_operator_table *table);
