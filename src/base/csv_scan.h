/* csv_scan.h: splits a stream into rows and fields, in place. Quoting follows RFC 4180; a row ends at
 * LF, CRLF or CR. */
#pragma once
#include "base/memory.h"
#include "base/window.h"

typedef struct {
    rs_window in;
    char separator;
    const char *row;               /* valid until the next row is read */
    RS_VEC(uint32_t) field_ends;   /* offsets in `row` */
    int64_t line, next_line;       /* where this row and the next begin, from 1 */
    bool unterminated, open_quote; /* the file ended in this row; inside quotes */
    bool is_too_wide;
    RS_VEC(char) unquoted;
} rs_csv;

/* Takes over `stream`. */
void rs_csv_open(rs_csv *csv, rs_stream *stream, char separator);
/* Reads the next row. An empty line is a row of one empty field. False at the end and after a fault. */
bool rs_csv_next(rs_csv *csv);
/* What ended the rows early, or NULL. */
const char *rs_csv_fault(const rs_csv *csv);
/* Splits the current row again, at another separator. */
void rs_csv_resplit(rs_csv *csv, char separator);
/* A field without its quoting; empty past the row's end. It lasts until the next call. */
rs_str rs_csv_field(rs_csv *csv, size_t index);
/* The same with its quotes, as it stands in the file. It lasts as long as the row. */
rs_str rs_csv_raw_field(const rs_csv *csv, size_t index);
void rs_csv_close(rs_csv *csv);
