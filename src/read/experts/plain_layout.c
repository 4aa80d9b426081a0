#include "read/experts/plain_layout.h"

#include "base/csv_table.h"
#include "base/sort.h"
#include "read/experts/counts.h"

enum { MOST_TITLE_ROWS = 50, FEWEST_EXPERTS = 2, FEWEST_BARE_HEADINGS = 3 };

typedef struct {
    int64_t number;
    size_t field;
} heading;

typedef struct {
    RS_VEC(heading) numbered;
    size_t layer_field;
    bool has_words, has_counts, in_order, is_transposed;
} header;

int32_t rs_number_in_label(rs_str label)
{
    double value;
    if (label.len && (rs_read_notation(label, '.', &value) || rs_read_notation(label, ',', &value)))
        return value == floor(value) ? rs_as_rank(rs_whole(value)) : -1;
    /* Such as #DIV/0!, a spreadsheet's error. */
    if (rs_str_ends(label, "!"))
        return -1;
    size_t start = 0, end;
    while (start < label.len && !rs_is_digit(label.at[start]))
        start++;
    for (end = start; end < label.len && rs_is_digit(label.at[end]);)
        end++;
    for (size_t i = end; i < label.len; i++)
        if (rs_is_digit(label.at[i]))
            return -1;
    return end > start ? rs_rank_of_text((rs_str){label.at + start, end - start}) : -1;
}

static bool names_layer(rs_str text)
{
    return rs_str_contains_nocase(text, RS_STR("layer")) || rs_str_contains(text, "层");
}

static bool names_expert(rs_str text)
{
    return rs_str_contains_nocase(text, RS_STR("expert")) || rs_str_contains(text, "专家");
}

static header read_header(rs_sheet *sheet)
{
    header found = {.layer_field = RS_NO_FIELD, .in_order = true};
    for (size_t field = 0; field < sheet->width && found.numbered.count <= RS_MOST_EXPERTS; field++) {
        rs_str text = rs_sheet_text(sheet, field);
        /* pandas names a column of row numbers "Unnamed: 0". */
        int32_t number = rs_str_starts(text, "Unnamed") ? -1 : rs_number_in_label(text);
        bool of_layers = names_layer(text) && !names_expert(text);
        bool is_count = rs_is_number(text) || rs_spells_missing(text);
        found.has_words |= text.len && !is_count;
        found.has_counts |= is_count && number < 0;
        if (number >= 0) {
            found.in_order &= (size_t)number == found.numbered.count;
            found.is_transposed |= of_layers && field > 0;
            RS_PUSH(found.numbered, (heading){number, field});
        } else if (names_layer(text) && found.layer_field == RS_NO_FIELD) {
            found.layer_field = field;
        } else {
            found.is_transposed |= !field && names_expert(text);
        }
    }
    return found;
}

/* Experts may be headed in any order, from 0 or from 1. Bare numbers must be 0, 1, 2 and so on. */
static bool is_header(rs_sheet *sheet, header *found)
{
    size_t count = found->numbered.count;
    if (count < FEWEST_EXPERTS || found->has_counts)
        return false;
    size_t first = found->numbered.at[0].field;
    bool is_row_label = !first && count > FEWEST_EXPERTS && !rs_is_number(rs_sheet_text(sheet, 0)) &&
                        rs_is_number(rs_sheet_text(sheet, 1)) && sheet->csv.row[0] != '#';
    if (is_row_label || (!found->has_words && !(found->in_order && (first || count >= FEWEST_BARE_HEADINGS))))
        return false;
    if (found->layer_field == RS_NO_FIELD && first)
        found->layer_field = first - 1;
    RS_SORT_BY_KEY(found->numbered);
    for (size_t i = 0; i < count; i++)
        if (found->numbered.at[i].number != found->numbered.at[0].number + (int64_t)i)
            return false;
    return found->numbered.at[0].number <= 1 || found->is_transposed;
}

static bool take_header(rs_sheet *sheet, const char *path, rs_plain_layout *layout, bool *is_transposed,
                        rs_log *log)
{
    header found = read_header(sheet);
    layout->has_header = is_header(sheet, &found);
    if (layout->has_header) {
        *is_transposed = found.is_transposed;
        /* NumPy puts "# " before a header. */
        size_t shift = sheet->csv.separator == ' ' && rs_str_is(rs_sheet_text(sheet, 0), "#");
        layout->width = sheet->width - shift;
        layout->label = found.layer_field == RS_NO_FIELD || found.layer_field < shift
                            ? RS_NO_FIELD
                            : found.layer_field - shift;
        RS_EACH (const heading, each, found.numbered)
            RS_PUSH(layout->fields, each->field - shift);
        if (!found.has_words && found.layer_field == RS_NO_FIELD)
            rs_note(log, "numbers_as_header", path,
                    "its first row, 0, 1, 2 and so on, is taken for a header");
        if (found.numbered.at[0].number == 1)
            rs_note(log, "experts_from_one", path, "it numbers the experts from 1; here they count from 0");
    }
    RS_FREE(found.numbered);
    return layout->has_header;
}

/* The first field from `field` on that cannot be a count. */
static size_t first_word(rs_sheet *sheet, size_t field)
{
    for (; field < sheet->width; field++) {
        rs_str text = rs_sheet_text(sheet, field);
        if (text.len && !rs_is_number(text) && !rs_spells_missing(text))
            break;
    }
    return field;
}

static bool take_counts(rs_sheet *sheet, rs_plain_layout *layout)
{
    size_t first = first_word(sheet, 0) == 0 && rs_number_in_label(rs_sheet_text(sheet, 0)) >= 0;
    if (sheet->width < first + FEWEST_EXPERTS || first_word(sheet, first) < sheet->width)
        return false;
    layout->label = first ? 0 : RS_NO_FIELD;
    layout->width = sheet->width;
    for (size_t field = first; field < sheet->width && layout->fields.count <= RS_MOST_EXPERTS; field++)
        RS_PUSH(layout->fields, field);
    return true;
}

/* A row that was passed over, split at the separator that gives the most fields. */
typedef struct {
    size_t width;
    rs_error fault;
} title;

static void pass_over(rs_sheet *sheet, title *widest)
{
    title own = {0};
    for (const char *separator = RS_SHEET_SEPARATORS; *separator != ' '; separator++) {
        rs_sheet_resplit(sheet, *separator);
        if (sheet->width <= own.width)
            continue;
        own.width = sheet->width;
        size_t field = first_word(sheet, 1) < sheet->width ? first_word(sheet, 1) : 0;
        rs_str text = rs_sheet_text(sheet, field);
        rs_error_set(&own.fault, RS_ERR_ABSENT,
                     "line %lld is neither counts nor a header that numbers each expert once: it has "
                     "\"%.*s\". Give a row for each layer, under no header or one such as layer,0,1,2",
                     (long long)sheet->csv.line, RS_SHOW(text));
    }
    if (own.width > widest->width)
        *widest = own;
}

bool rs_find_plain_layout(rs_sheet *sheet, const char *path, rs_plain_layout *layout, rs_log *log)
{
    *layout = (rs_plain_layout){0};
    title widest = {.fault = {RS_ERR_ABSENT, "it is empty"}};
    bool found = false, is_transposed = false;
    for (int row = 0; !found && row < MOST_TITLE_ROWS && rs_sheet_next(sheet); row++) {
        for (const char *separator = RS_SHEET_SEPARATORS; !found && *separator; separator++) {
            rs_sheet_resplit(sheet, *separator);
            found = take_header(sheet, path, layout, &is_transposed, log) || take_counts(sheet, layout);
        }
        if (!found)
            pass_over(sheet, &widest);
    }
    if (is_transposed)
        return rs_sheet_fail(sheet, "%s",
                             "its rows seem to be experts; transpose it to a row for each layer");
    /* A row as wide as the counts is no title: it is a damaged row, or the header of something else. */
    if (found && (layout->has_header || widest.width < layout->width))
        return true;
    if (rs_sheet_check_end(sheet))
        *sheet->err = widest.fault;
    return false;
}
