#include "base/database_write.h"

#include "base/arena.h"
#include "base/unfinished.h"

#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

static void check(rs_sql *sql, int status)
{
    if (sql->failed || status == SQLITE_OK || status == SQLITE_DONE)
        return;
    sql->failed = true;
    rs_error_set(sql->err, RS_ERR_INPUT, "cannot write %s: %s", sql->path, sqlite3_errmsg(sql->handle));
}

void rs_sql_execute(rs_sql *sql, const char *text)
{
    if (!sql->failed)
        check(sql, sqlite3_exec(sql->handle, text, NULL, NULL, NULL));
}

void rs_sql_open(rs_sql *sql, const char *path, rs_error *err)
{
    *sql = (rs_sql){.err = err};
    /* SQLite would take a relative path that begins with "file:" for a URI. */
    if (snprintf(sql->path, PATH_MAX, "%s%s", *path == '/' ? "" : "./", path) >= PATH_MAX)
        sql->failed = !rs_fail(err, RS_ERR_INPUT, "the output's path is too long");
    rs_defer_interrupts();
    bool is_new = access(path, F_OK) != 0;
    if (!sql->failed)
        check(sql, sqlite3_open_v2(sql->path, &sql->handle,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    if (is_new && !sql->failed)
        rs_unfinished_add(path);
    rs_allow_interrupts();
    rs_sql_execute(sql, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

bool rs_sql_close(rs_sql *sql)
{
    rs_sql_execute(sql, "COMMIT");
    for (sqlite3_stmt *statement; sql->handle && (statement = sqlite3_next_stmt(sql->handle, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(sql->handle);
    return !sql->failed;
}

rs_sql_table rs_sql_create(rs_sql *sql, const char *name, const char *columns)
{
    rs_sql_table table = {sql, NULL};
    rs_arena scratch = {0};
    rs_sql_execute(sql, rs_arena_format(&scratch, "CREATE TABLE %s (%s)", name, columns));
    const char *marks = "?";
    for (const char *comma = columns; (comma = strchr(comma + 1, ','));)
        marks = rs_arena_format(&scratch, "%s,?", marks);
    if (!sql->failed)
        check(sql, sqlite3_prepare_v2(sql->handle,
                                      rs_arena_format(&scratch, "INSERT INTO %s VALUES (%s)", name, marks),
                                      -1, &table.insert, NULL));
    rs_arena_free(&scratch);
    return table;
}

void rs_sql_insert(rs_sql_table table, const rs_sql_value *values)
{
    if (table.sql->failed)
        return;
    for (int column = 1, count = sqlite3_bind_parameter_count(table.insert); column <= count;
         column++, values++) {
        if (values->type == RS_SQL_INTEGER)
            sqlite3_bind_int64(table.insert, column, values->integer);
        else if (values->type == RS_SQL_REAL)
            sqlite3_bind_double(table.insert, column, values->real);
        else /* a null pointer binds NULL */
            sqlite3_bind_text(table.insert, column, values->text, -1, SQLITE_STATIC);
    }
    check(table.sql, sqlite3_step(table.insert));
    sqlite3_reset(table.insert);
}
