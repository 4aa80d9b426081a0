/* sqlite.h: the tables of tables.h as one SQLite file. */
#pragma once
#include "export/tables.h"

/* Fails when the file is there and is neither empty nor an earlier export, as no input is. */
bool rs_check_sqlite_path(const char *path, rs_error *err);
bool rs_export_sqlite(const rs_table_source *source, const char *path, rs_table_counts *counts,
                      rs_error *err);
