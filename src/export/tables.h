/* tables.h: the answers about a profile as tables. Their cells are read from the JSON that the commands
 * print, so the two cannot disagree. */
#pragma once
#include "analyze/communication/traffic.h"
#include "export/table_schema.h"
#include "read/request.h"
#include "view/groups.h"
#include "view/summary.h"

#define RS_TABLES_PARTS (RS_ANALYZE_PARTS | (rs_parts)RS_TRAFFIC_PARTS | (rs_parts)RS_GROUPS_PARTS)

typedef struct {
    const rs_request *request; /* that loaded the cluster, with RS_TABLES_PARTS */
    const rs_question *question;
    const rs_thresholds *thresholds;
    bool with_operators;
} rs_table_source;

/* Where the rows go. It reports its own faults when it is closed. */
typedef struct {
    void *context;
    /* Gives what `put_row` is to get. Several tables are filled at a time. */
    void *(*open_table)(void *context, const rs_json_table *table);
    void (*put_row)(void *opened, const rs_json_table *table, const rs_json_cell *cells);
    const char *scratch_path; /* one document at a time is kept beside it */
} rs_table_sink;

typedef struct {
    size_t tables, rows;
} rs_table_counts;

/* Holds one rank's operators at a time. A rank whose operators cannot be read is a warning, unless all are.
 */
bool rs_export_tables(const rs_table_source *source, const rs_table_sink *sink, rs_table_counts *counts,
                      rs_error *err);
