/* csv_table.h: a CSV file as named columns, however a spreadsheet saved it: any separator, column order and
 * letter case, title and blank rows, decimal commas and grouped digits. What cannot be read for certain is
 * an error that names the line, the value and the cause. */
#pragma once
#include "base/csv_scan.h"
#include "base/decimal.h"

typedef struct {
    const char *names[3]; /* the spellings of its heading, compared as rs_str_like does */
    bool required;
    bool decimal;  /* holds fractions, and so tells which decimal mark the file uses */
    bool own_mark; /* an epoch time: a spreadsheet may keep it as text, with the mark that it came with */
} rs_column;

enum { RS_MOST_COLUMNS = 24 };

typedef struct {
    rs_csv csv;
    const rs_column *columns;
    size_t column_count, header_width;
    int place[RS_MOST_COLUMNS]; /* of each column in a row, or -1 */
    char decimal_mark;          /* 0 until a value shows it */
    char guessed_mark;          /* taken for it before that, first on `guess_line` */
    char likely_mark;           /* the one guess that stands when no value ever shows it */
    int64_t guess_line;
    bool failed;
    rs_error *err;
} rs_table;

/* Takes over `stream` and finds the header. Close the table even when this fails. The first fault of any
 * later call goes to `err` too and sets `failed`. */
bool rs_table_open(rs_table *table, rs_stream *stream, const rs_column *columns, size_t count, rs_error *err);
/* Steps to the next row that is not blank. False at the end and after a fault. */
bool rs_table_next(rs_table *table);
/* Whether the fault is only that the file stops in the middle of its last row. */
bool rs_table_is_cut_off(const rs_table *table);
void rs_table_close(rs_table *table);

static inline bool rs_table_has(const rs_table *table, size_t column)
{
    return table->place[column] >= 0;
}

/* The trimmed text; empty when the column is absent. It lasts until the next call. */
rs_str rs_table_text(rs_table *table, size_t column);
/* The same with its quotes, which lasts as long as the row. */
rs_str rs_table_raw(const rs_table *table, size_t column);
/* The value times 10^scale. RS_UNKNOWN when it is absent, empty or N/A, and after a fault. */
int64_t rs_table_number(rs_table *table, size_t column, int scale);
/* Records a fault of the current row's value in `column`. `problem` continues the sentence. */
void rs_table_reject(rs_table *table, size_t column, const char *problem);

/* For tables whose columns have no names. */

/* The decimal mark that a number proves, or 0: "1,234" may be a fraction or a thousand. */
char rs_mark_shown_by(rs_str number);
/* Reads a number whose digits may be grouped. */
bool rs_read_notation(rs_str text, char decimal_mark, double *value);
/* "N/A" and its kin. */
bool rs_spells_missing(rs_str text);
