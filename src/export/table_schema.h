/* table_schema.h: the tables of the `sqlite` and `csv` exports, by the JSON document that fills them.
 * docs/exports.md describes each. Each list ends in a table without a name. */
#pragma once
#include "base/json_rows.h"

/* Tables and columns may be added within a version; nothing else may change. */
#define RS_TABLES_VERSION 1
/* The table that says what wrote the rest, and its first column. */
#define RS_MARK_TABLE "export"
#define RS_MARK_COLUMN "ringside_schema"

extern const rs_json_table rs_analysis_tables[], rs_groups_tables[], rs_waiting_tables[], rs_matrix_tables[],
    rs_operator_tables[], rs_closing_tables[];
