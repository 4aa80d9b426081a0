#include "read/experts/sheet.h"

#include "base/csv_table.h"
#include "read/experts/counts.h"

bool rs_sheet_open(rs_sheet *sheet, const char *path, rs_error *err)
{
    *sheet = (rs_sheet){.err = err};
    rs_stream *stream = rs_stream_open(path, NULL, err);
    if (stream)
        rs_csv_open(&sheet->csv, stream, ',');
    return stream;
}

rs_str rs_sheet_text(rs_sheet *sheet, size_t column)
{
    return rs_str_trim(rs_csv_field(&sheet->csv, column));
}

static void measure_row(rs_sheet *sheet)
{
    sheet->width = sheet->csv.field_ends.count;
    while (sheet->width && !rs_sheet_text(sheet, sheet->width - 1).len)
        sheet->width--;
}

bool rs_sheet_next(rs_sheet *sheet)
{
    do {
        if (!rs_csv_next(&sheet->csv))
            return false;
        measure_row(sheet);
    } while (!sheet->width);
    return true;
}

void rs_sheet_resplit(rs_sheet *sheet, char separator)
{
    rs_csv_resplit(&sheet->csv, separator);
    measure_row(sheet);
}

bool rs_sheet_check_end(const rs_sheet *sheet)
{
    const char *fault = rs_csv_fault(&sheet->csv);
    return !fault ||
           rs_fail(sheet->err, RS_ERR_INPUT, "line %lld: %s", (long long)sheet->csv.next_line, fault);
}

bool rs_is_number(rs_str text)
{
    double value;
    return text.len && (rs_read_notation(text, '.', &value) || rs_read_notation(text, ',', &value));
}

/* Counts are whole as a rule, so 1,234 is a thousand. So is 1.234 where semicolons separate the fields. */
static char decimal_mark_of(const rs_sheet *sheet, rs_str text)
{
    char shown = rs_mark_shown_by(text);
    bool has_point = rs_str_contains(text, ".");
    if (shown || sheet->decimal_mark || (!has_point && !rs_str_contains(text, ",")))
        return shown ? shown : sheet->decimal_mark;
    return has_point && sheet->csv.separator == ';' ? ',' : '.';
}

static bool read_unusual_count(rs_sheet *sheet, size_t column, double *count)
{
    rs_str text = rs_sheet_text(sheet, column);
    *count = NAN;
    if (!text.len || rs_spells_missing(text) || rs_str_like(text, "NA"))
        return true;
    char mark = decimal_mark_of(sheet, text);
    if (!rs_read_notation(text, mark ? mark : '.', count) || *count < 0 || *count > RS_MOST_VISITS)
        return rs_sheet_fail(sheet, "\"%.*s\" in field %zu is not a count from 0 to %g", RS_SHOW(text),
                             column + 1, RS_MOST_VISITS);
    if (sheet->decimal_mark && mark != sheet->decimal_mark)
        return rs_sheet_fail(sheet,
                             "\"%.*s\" does not fit the decimal mark '%c' that earlier numbers seemed to "
                             "have; save whole numbers without separators of thousands",
                             RS_SHOW(text), sheet->decimal_mark);
    sheet->decimal_mark = mark;
    return true;
}

bool rs_sheet_count(rs_sheet *sheet, size_t column, double *count)
{
    uint64_t whole;
    if (!rs_unsigned_parse(rs_csv_raw_field(&sheet->csv, column), &whole) || (double)whole > RS_MOST_VISITS)
        return read_unusual_count(sheet, column, count);
    *count = (double)whole;
    return true;
}

void rs_sheet_close(rs_sheet *sheet)
{
    rs_csv_close(&sheet->csv);
}
