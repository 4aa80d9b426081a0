/* database_write.h: writes a new SQLite file in one transaction.
 * After the first fault, every call does nothing. */
#pragma once
#include "base/error.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct sqlite3 *handle;
    rs_error *err;
    bool failed;
    char path[PATH_MAX];
} rs_sql;

typedef struct {
    rs_sql *sql;
    struct sqlite3_stmt *insert;
} rs_sql_table;

typedef struct {
    enum { RS_SQL_NULL, RS_SQL_INTEGER, RS_SQL_REAL, RS_SQL_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} rs_sql_value;

#define RS_INTEGER(value)                           \
    {                                               \
        RS_SQL_INTEGER, .integer = (int64_t)(value) \
    }
#define RS_REAL(value)               \
    {                                \
        RS_SQL_REAL, .real = (value) \
    }
#define RS_TEXT(value)               \
    {                                \
        RS_SQL_TEXT, .text = (value) \
    }
#define RS_NULL                   \
    {                             \
        RS_SQL_NULL, .text = NULL \
    }

/* The file must be absent or empty, as the draft of an rs_new_file is. */
void rs_sql_open(rs_sql *sql, const char *path, rs_error *err);
/* False when a fault has occurred. */
bool rs_sql_close(rs_sql *sql);
void rs_sql_execute(rs_sql *sql, const char *text);
/* `columns` is SQL, with commas only between columns. The table lasts until the file is closed. */
rs_sql_table rs_sql_create(rs_sql *sql, const char *name, const char *columns);
/* Takes a value for each column. */
void rs_sql_insert(rs_sql_table table, const rs_sql_value *values);

#define RS_INSERT(table, ...) rs_sql_insert(table, (const rs_sql_value[]){__VA_ARGS__})
