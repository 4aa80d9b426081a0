#include "export/sqlite.h"

#include "base/database_write.h"
#include "base/new_file.h"
#include "export/output_check.h"

/* SQLite keeps its application id at this place of the file, the highest byte first. */
enum { APPLICATION_ID = 0x524e4753, APPLICATION_ID_AT = 68 };
#define APPLICATION_ID_BYTES "RNGS"

typedef struct {
    rs_sql sql;
    rs_arena arena;
} database;

typedef struct {
    rs_sql_table table;
    rs_sql_value *values;
} open_table;

bool rs_check_sqlite_path(const char *path, rs_error *err)
{
    return rs_check_replaceable(path, APPLICATION_ID_AT, APPLICATION_ID_BYTES, err);
}

static void *create_table(void *context, const rs_json_table *table)
{
    database *db = context;
    const char *columns = "";
    size_t count = 0;
    for (const rs_json_column *column = table->columns; column->name; column++)
        columns = rs_arena_format(&db->arena, "%s%s%s %s", columns, count++ ? ", " : "", column->name,
                                  column->type == RS_TEXT_COLUMN ? "TEXT"
                                  : rs_json_column_scale(column) ? "REAL"
                                                                 : "INTEGER");
    open_table *opened = rs_arena_alloc(&db->arena, 1, sizeof *opened);
    opened->table = rs_sql_create(&db->sql, table->name, columns);
    opened->values = rs_arena_alloc(&db->arena, count, sizeof *opened->values);
    return opened;
}

static rs_sql_value value_of(const rs_json_column *column, rs_json_cell cell)
{
    int scale = rs_json_column_scale(column);
    if (!rs_known(cell.number))
        return (rs_sql_value)RS_TEXT(cell.text);
    if (!scale)
        return (rs_sql_value)RS_INTEGER(cell.number);
    return (rs_sql_value)RS_REAL((double)cell.number / (scale == 3 ? 1e3 : 1e6));
}

static void insert_row(void *opened, const rs_json_table *table, const rs_json_cell *cells)
{
    open_table *into = opened;
    for (size_t i = 0; table->columns[i].name; i++)
        into->values[i] = value_of(&table->columns[i], cells[i]);
    rs_sql_insert(into->table, into->values);
}

bool rs_export_sqlite(const rs_table_source *source, const char *path, rs_table_counts *counts, rs_error *err)
{
    rs_new_file file;
    if (!rs_check_sqlite_path(path, err) || !rs_new_file_open(&file, path, err))
        return false;
    database db = {0};
    rs_sql_open(&db.sql, file.draft_path, err);
    rs_sql_execute(&db.sql, rs_arena_format(&db.arena, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            APPLICATION_ID, RS_TABLES_VERSION));
    bool ok = rs_export_tables(source, &(rs_table_sink){&db, create_table, insert_row, path}, counts, err);
    if (ok)
        rs_sql_execute(&db.sql, "CREATE INDEX calls_of_operation ON calls (operation)");
    ok = rs_sql_close(&db.sql) && ok;
    rs_arena_free(&db.arena);
    if (!ok)
        rs_new_file_discard(&file);
    return ok && rs_new_file_commit(&file, err);
}
