#include "base/csv_table.h"

#include <inttypes.h>

enum { MOST_TITLE_ROWS = 50, LONGEST_NUMBER = 64 };

static bool is_heading(const rs_column *column, rs_str text)
{
    for (size_t i = 0; i < RS_COUNT(column->names) && column->names[i]; i++)
        if (rs_str_like(text, column->names[i]))
            return true;
    return false;
}

/* Takes the current row as the header, and returns how many columns it names. */
static size_t match_header(rs_table *table, const rs_column **missing, const rs_column **repeated)
{
    size_t matched = 0;
    *missing = *repeated = NULL;
    for (size_t c = 0; c < table->column_count; c++)
        table->place[c] = -1;
    for (size_t field = 0; field < table->csv.field_ends.count; field++) {
        rs_str text = rs_csv_field(&table->csv, field);
        for (size_t c = 0; c < table->column_count; c++) {
            if (!is_heading(&table->columns[c], text))
                continue;
            if (rs_table_has(table, c))
                *repeated = &table->columns[c];
            table->place[c] = (int)field;
            matched++;
        }
    }
    for (size_t c = table->column_count; c-- > 0;)
        if (table->columns[c].required && !rs_table_has(table, c))
            *missing = &table->columns[c];
    return matched;
}

static bool find_header(rs_table *table)
{
    const rs_column *lacking = NULL, *missing, *repeated;
    size_t best = 0;
    for (int row = 0; row < MOST_TITLE_ROWS && rs_csv_next(&table->csv); row++) {
        for (const char *separator = ",;\t|"; *separator; separator++) {
            rs_csv_resplit(&table->csv, *separator);
            size_t matched = match_header(table, &missing, &repeated);
            table->header_width = table->csv.field_ends.count;
            if (!missing && memchr(table->csv.row, 0, *RS_LAST(table->csv.field_ends)))
                return rs_fail(
                    table->err, RS_ERR_INPUT,
                    "line %" PRId64
                    ": the header has zero bytes, as in UTF-32 or in UTF-16 without a BOM; save it as UTF-8",
                    table->csv.line);
            if (!missing && repeated)
                return rs_fail(table->err, RS_ERR_INPUT, "line %" PRId64 ": two columns are named \"%s\"",
                               table->csv.line, repeated->names[0]);
            if (!missing)
                return true;
            if (matched > best) {
                best = matched;
                lacking = missing;
            }
        }
    }
    const char *fault = rs_csv_fault(&table->csv);
    if (lacking && !fault)
        return rs_fail(table->err, RS_ERR_INPUT, "the header has no column \"%s\"", lacking->names[0]);
    return rs_fail(table->err, RS_ERR_INPUT, "line 1: %s",
                   fault             ? fault
                   : table->csv.line ? "there is no header with the expected columns"
                                     : "the file is empty");
}

bool rs_table_open(rs_table *table, rs_stream *stream, const rs_column *columns, size_t count, rs_error *err)
{
    *table = (rs_table){.columns = columns, .column_count = count, .err = err};
    rs_csv_open(&table->csv, stream, ',');
    table->failed = !find_header(table);
    table->likely_mark = table->csv.separator == ',' ? '.' : '\0';
    return !table->failed;
}

void rs_table_close(rs_table *table)
{
    rs_csv_close(&table->csv);
}

rs_str rs_table_text(rs_table *table, size_t column)
{
    return rs_table_has(table, column) ? rs_str_trim(rs_csv_field(&table->csv, (size_t)table->place[column]))
                                       : RS_STR("");
}

rs_str rs_table_raw(const rs_table *table, size_t column)
{
    return rs_table_has(table, column)
               ? rs_str_trim(rs_csv_raw_field(&table->csv, (size_t)table->place[column]))
               : RS_STR("");
}

void rs_table_reject(rs_table *table, size_t column, const char *problem)
{
    if (table->failed)
        return;
    rs_str text = rs_table_text(table, column);
    if (is_heading(&table->columns[column], text))
        problem = "repeats the header, as when files are joined";
    table->failed = !rs_fail(table->err, RS_ERR_INPUT, "line %" PRId64 ": \"%.*s\" in column \"%s\" %s",
                             table->csv.line, RS_SHOW(text), table->columns[column].names[0], problem);
}

static bool is_blank_from(rs_table *table, size_t first)
{
    for (size_t field = first; field < table->csv.field_ends.count; field++)
        if (rs_str_trim(rs_csv_field(&table->csv, field)).len)
            return false;
    return true;
}

char rs_mark_shown_by(rs_str number)
{
    size_t last = number.len, marks = 0;
    bool mixed = false;
    for (size_t i = 0; i < number.len; i++) {
        if (number.at[i] != '.' && number.at[i] != ',')
            continue;
        mixed |= marks++ && number.at[i] != number.at[last];
        last = i;
    }
    if (!marks)
        return 0;
    char mark = number.at[last];
    if (marks > 1 && !mixed)
        return mark == '.' ? ',' : '.';
    size_t first = number.at[0] == '-';
    bool like_thousands =
        number.len - last == 4 && last > first && last - first <= 3 && number.at[first] != '0';
    return like_thousands && !mixed ? 0 : mark;
}

static bool fail_on_guess(rs_table *table)
{
    table->failed = true;
    return rs_fail(table->err, RS_ERR_INPUT,
                   "line %" PRId64
                   ": the '%c' in a number such as 1%c234 may be a decimal mark or a thousands separator",
                   table->guess_line, table->guessed_mark, table->guessed_mark);
}

static bool learn_decimal_mark(rs_table *table)
{
    for (size_t c = 0; c < table->column_count && !table->decimal_mark; c++) {
        if (table->columns[c].decimal && !table->columns[c].own_mark)
            table->decimal_mark = rs_mark_shown_by(rs_table_text(table, c));
    }
    return !table->decimal_mark || !table->guessed_mark || table->guessed_mark == table->decimal_mark ||
           fail_on_guess(table);
}

static bool stop_reading(rs_table *table)
{
    const char *fault = rs_csv_fault(&table->csv);
    if (fault)
        table->failed =
            !rs_fail(table->err, RS_ERR_INPUT, "line %" PRId64 ": %s", table->csv.next_line, fault);
    else if (table->guessed_mark && !table->decimal_mark && table->guessed_mark != table->likely_mark)
        fail_on_guess(table);
    return false;
}

bool rs_table_next(rs_table *table)
{
    rs_csv *csv = &table->csv;
    if (table->failed)
        return false;
    do
        if (!rs_csv_next(csv))
            return stop_reading(table);
    while (is_blank_from(table, 0));

    size_t width = csv->field_ends.count;
    if (csv->open_quote || width < table->header_width || !is_blank_from(table, table->header_width)) {
        const char *cause = csv->open_quote              ? "a quote is never closed"
                            : rs_table_is_cut_off(table) ? "the file is cut off"
                            : width > table->header_width && csv->separator == ','
                                ? "are there decimal commas without quotes?"
                                : "the row is damaged";
        table->failed =
            !rs_fail(table->err, RS_ERR_INPUT, "line %" PRId64 ": %zu fields where the header has %zu (%s)",
                     csv->line, width, table->header_width, cause);
        return false;
    }
    return table->decimal_mark || learn_decimal_mark(table);
}

bool rs_table_is_cut_off(const rs_table *table)
{
    return table->csv.unterminated && table->csv.line == table->csv.next_line - 1 &&
           (table->csv.open_quote || table->csv.field_ends.count < table->header_width);
}

/* The length of the digit separator at the start of `text`, or 0. */
static size_t group_separator(rs_str text, char decimal_mark)
{
    static const char *const spaces[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99", "\xa0"};
    if (text.at[0] == (decimal_mark == '.' ? ',' : '.'))
        return 1;
    for (size_t i = 0; i < RS_COUNT(spaces); i++)
        if (rs_str_starts(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

/* Rewrites a number with a decimal point and no grouping. False unless the groups are of three digits. */
static bool normalise(rs_str text, char decimal_mark, char plain[LONGEST_NUMBER], size_t *len)
{
    bool in_fraction = false;
    for (*len = 0; text.len && *len < LONGEST_NUMBER;) {
        size_t gap = group_separator(text, decimal_mark), digits = 0;
        if (!gap) {
            in_fraction |= text.at[0] == decimal_mark;
            plain[(*len)++] = text.at[0] == decimal_mark ? '.' : text.at[0];
        }
        text = rs_str_after(text, gap ? gap : 1);
        while (gap && digits < text.len && rs_is_digit(text.at[digits]))
            digits++;
        if (gap && (in_fraction || !*len || digits != 3))
            return false;
    }
    return !text.len;
}

bool rs_read_notation(rs_str text, char decimal_mark, double *value)
{
    char plain[LONGEST_NUMBER + 1] = {0};
    rs_str number = {plain, 0};
    int64_t rounded;
    if (!normalise(text, decimal_mark, plain, &number.len) || !rs_decimal_parse(number, 0, &rounded))
        return false;
    *value = strtod(plain, NULL);
    return true;
}

/* Whether a number such as 1.76E+15 has fewer digits than its whole part needs. */
static bool lost_digits(rs_str number)
{
    int64_t decimals = 0, exponent;
    bool in_fraction = false;
    for (size_t i = 0; i < number.len; i++) {
        if (rs_lower(number.at[i]) == 'e')
            return rs_decimal_parse(rs_str_after(number, i + 1), 0, &exponent) && exponent > decimals;
        decimals += in_fraction;
        in_fraction |= number.at[i] == '.';
    }
    return false;
}

bool rs_spells_missing(rs_str text)
{
    static const char *const spellings[] = {"N/A", "nan", "null", "none"};
    for (size_t i = 0; i < RS_COUNT(spellings); i++)
        if (rs_str_like(text, spellings[i]))
            return true;
    return rs_str_is(text, "-");
}

/* The decimal mark to read a value by. A guess is checked against the rows that follow. */
static char mark_for(rs_table *table, const rs_column *column, rs_str text)
{
    char shown = rs_mark_shown_by(text), present = rs_str_contains(text, ",")   ? ','
                                                   : rs_str_contains(text, ".") ? '.'
                                                                                : 0;
    if (!column->decimal)
        return shown ? shown : present == '.' ? ',' : '.';
    if (column->own_mark && shown)
        return table->likely_mark = shown;
    if (table->decimal_mark || !present)
        return table->decimal_mark ? table->decimal_mark : '.';
    if (!table->guessed_mark) {
        table->guessed_mark = present;
        table->guess_line = table->csv.line;
    }
    return table->guessed_mark;
}

static int64_t read_unusual_number(rs_table *table, size_t column, rs_str text, int scale)
{
    char plain[LONGEST_NUMBER];
    rs_str number = {plain, 0};
    int64_t value = RS_UNKNOWN;
    if (rs_spells_missing(text))
        return RS_UNKNOWN;
    if (!normalise(text, mark_for(table, &table->columns[column], text), plain, &number.len) ||
        !rs_decimal_parse(number, scale, &value))
        rs_table_reject(table, column, "is not a number in the notation of this file");
    else if (table->columns[column].decimal && lost_digits(number))
        rs_table_reject(table, column, "was rounded by a spreadsheet, and its digits are lost");
    return table->failed ? RS_UNKNOWN : value;
}

/* Of a well-formed number. */
static bool has_exponent(rs_str number)
{
    while (number.len && rs_is_digit(number.at[number.len - 1]))
        number.len--;
    return number.len > 1 && number.at[number.len - 1] != '.';
}

int64_t rs_table_number(rs_table *table, size_t column, int scale)
{
    rs_str text = rs_table_text(table, column);
    int64_t value = RS_UNKNOWN;
    if (!text.len || table->failed)
        return RS_UNKNOWN;
    /* An unquoted field lies in the padded window and is followed by a byte that ends a number. */
    bool in_window = text.at >= table->csv.row && text.at < table->csv.in.end;
    if (in_window && table->decimal_mark == '.' &&
        rs_decimal_scan(text.at, scale, &value) == text.at + text.len && !has_exponent(text))
        return value;
    return read_unusual_number(table, column, text, scale);
}
