/* csv.h: the tables of tables.h as a folder of CSV files. */
#pragma once
#include "export/tables.h"

/* Fails when the folder is there and is neither empty nor an earlier export, as no input is. */
bool rs_check_csv_folder(const char *path, rs_error *err);
/* No table is replaced until all are written. Other files in the folder stay. */
bool rs_export_csv(const rs_table_source *source, const char *path, rs_table_counts *counts, rs_error *err);
