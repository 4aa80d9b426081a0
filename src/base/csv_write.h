/* csv_write.h: writes CSV that is valid UTF-8, and in which a spreadsheet finds no formula. */
#pragma once
#include "base/decimal.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    bool has_cells; /* in the current row */
} rs_csv_writer;

rs_csv_writer rs_csv_begin(FILE *file);
/* NULL and RS_UNKNOWN give an empty cell. */
void rs_csv_put_text(rs_csv_writer *out, const char *text);
void rs_csv_put_decimal(rs_csv_writer *out, int64_t value, int scale);
void rs_csv_end_row(rs_csv_writer *out);
