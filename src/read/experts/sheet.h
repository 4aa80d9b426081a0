/* sheet.h: a CSV file of counts, whatever its separator and its way of writing numbers. */
#pragma once
#include "base/csv_scan.h"

/* In the order in which to try them: a comma or a space may also stand inside a number. */
#define RS_SHEET_SEPARATORS "\t;|, "

typedef struct {
    rs_csv csv;
    size_t width;      /* of the current row, without the blank fields at its end */
    char decimal_mark; /* 0 until a number shows it, or needs it to be guessed */
    rs_error *err;
} rs_sheet;

/* Errors go to `err`, and name the line but not the file. Close it only when this succeeds. */
bool rs_sheet_open(rs_sheet *sheet, const char *path, rs_error *err);
/* Steps to the next row that is not blank. False at the end. */
bool rs_sheet_next(rs_sheet *sheet);
void rs_sheet_resplit(rs_sheet *sheet, char separator);
/* Whether the end was that of the file, and no fault. */
bool rs_sheet_check_end(const rs_sheet *sheet);
/* Trimmed. It lasts until the next call. */
rs_str rs_sheet_text(rs_sheet *sheet, size_t column);
bool rs_is_number(rs_str text);
/* NaN when the field is blank or says that it is missing. */
bool rs_sheet_count(rs_sheet *sheet, size_t column, double *count);
void rs_sheet_close(rs_sheet *sheet);

#define rs_sheet_fail(sheet, format, ...) \
    rs_fail((sheet)->err, RS_ERR_INPUT, "line %lld: " format, (long long)(sheet)->csv.line, __VA_ARGS__)
