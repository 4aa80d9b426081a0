/* database.h: reads an SQLite file without locking it, changing it or leaving files beside it. */
#pragma once
#include "base/arena.h"
#include "base/decimal.h"
#include "base/error.h"

/* The first fault goes to `err` and sets `failed`; after it every query is empty. */
typedef struct {
    struct sqlite3 *handle;
    struct rs_stream *stream;
    rs_error *err;
    bool failed;
} rs_db;

typedef struct {
    rs_db *db;
    const char *table;
    struct sqlite3_stmt *statement;
} rs_query;

/* Opens a database, gzipped or not. Close it even when this fails. */
bool rs_db_open(rs_db *db, const char *path, rs_error *err);
/* False when a fault has occurred. */
bool rs_db_close(rs_db *db);
/* Whether the table has the column; with NULL, whether the table exists. */
bool rs_db_has(rs_db *db, const char *table, const char *column);
/* "|first|second|", in `arena`. */
rs_str rs_db_table_names(rs_db *db, rs_arena *arena);

/* Selects comma-separated `columns`; one that starts with '?' is NULL where the table lacks it. A missing
 * table gives no rows. `condition` is SQL or NULL. None of the three may come from the input. */
rs_query rs_db_select(rs_db *db, const char *table, const char *columns, const char *condition);
/* Steps to the next row. At the end, the query is closed. */
bool rs_query_next(rs_query *query);
/* For a query with one parameter: runs it anew, and says whether it found a row. Close it afterwards. */
bool rs_query_find(rs_query *query, int64_t parameter);
void rs_query_close(rs_query *query);
/* Records that the current row is unusable, which ends the query. */
void rs_query_reject(rs_query *query, const char *problem);

/* A value of the current row times 10^scale, be it integer, real or text; else RS_UNKNOWN. */
int64_t rs_query_number(rs_query *query, int column, int scale);
/* Empty for NULL. It lasts until the next row. */
rs_str rs_query_text(rs_query *query, int column);
