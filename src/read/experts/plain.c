#include "read/experts/plain.h"

#include "base/sort.h"
#include "read/experts/counts.h"
#include "read/experts/plain_layout.h"

enum { FEWEST_NUMBERED_ROWS = 4, MOST_LEADING_DENSE = 8 };

typedef struct {
    int64_t layer; /* -1 without a label */
    int64_t line;
    size_t first; /* its place in `counts` */
} table_row;

typedef struct {
    rs_sheet sheet;
    rs_plain_layout layout;
    RS_VEC(table_row) rows;
    RS_VEC(double) counts;
    size_t columns;
    const char *path;
    rs_log *log;
} table;

static bool is_summary(rs_str label)
{
    static const char *const words[] = {"total", "sum", "mean", "average", "合计", "总计", "平均"};
    for (size_t i = 0; i < RS_COUNT(words); i++)
        if (rs_str_contains_nocase(label, rs_str_of(words[i])))
            return true;
    return false;
}

static bool read_row(table *t)
{
    rs_sheet *sheet = &t->sheet;
    size_t fields = sheet->csv.field_ends.count;
    rs_str label = rs_sheet_text(sheet, t->layout.label == RS_NO_FIELD ? 0 : t->layout.label);
    if (is_summary(label) || (sheet->width == 1 && !(label.len && rs_is_digit(label.at[0])))) {
        rs_note(t->log, "skipped_row", t->path, "line %lld is a total or a remark, and is left out",
                (long long)sheet->csv.line);
        return true;
    }
    table_row row = {t->layout.label == RS_NO_FIELD ? -1 : rs_number_in_label(label), sheet->csv.line,
                     t->counts.count};
    if (t->layout.label != RS_NO_FIELD && label.len && (row.layer < 0 || row.layer >= RS_MOST_LAYERS))
        return rs_sheet_fail(sheet, "\"%.*s\" is not the number of a layer, from 0 to %d", RS_SHOW(label),
                             RS_MOST_LAYERS - 1);
    if (fields < t->layout.width || sheet->width > t->layout.width)
        return rs_sheet_fail(sheet, "%zu fields where the %s has %zu; %s", sheet->width,
                             t->layout.has_header ? "header" : "first row", t->layout.width,
                             sheet->csv.unterminated && fields < t->layout.width
                                 ? "the file is cut off, so copy it again"
                                 : "give each layer one count for each expert");
    if (!rs_check_map_size((int64_t)t->rows.count + 1, (int64_t)t->columns, sheet->err))
        return false;
    RS_PUSH(t->rows, row);
    RS_EACH (const size_t, field, t->layout.fields) {
        double count;
        if (!rs_sheet_count(sheet, *field, &count))
            return false;
        RS_PUSH(t->counts, count);
    }
    return true;
}

/* Without a header, a first column that rises by one is no expert's load. */
static void find_bare_labels(table *t)
{
    if (t->layout.has_header || t->layout.label != RS_NO_FIELD || t->rows.count < FEWEST_NUMBERED_ROWS)
        return;
    double first = t->counts.at[0];
    for (size_t i = 0; i < t->rows.count; i++)
        if (first > MOST_LEADING_DENSE || t->counts.at[t->rows.at[i].first] != floor(first) + (double)i)
            return;
    RS_EACH (table_row, row, t->rows)
        row->layer = (int64_t)t->counts.at[row->first++];
    t->columns--;
    rs_note(t->log, "numbers_as_layers", t->path,
            "its first column rises by one in each row, so it is taken for the layers' numbers");
}

static bool order_rows(table *t, rs_error *err)
{
    RS_SORT_BY_KEY(t->rows);
    if (!t->rows.count || RS_LAST(t->rows)->layer < 0)
        return true;
    if (t->rows.at[0].layer < 0)
        return rs_fail(err, RS_ERR_INPUT, "line %lld has no layer's number, as other rows do; add it",
                       (long long)t->rows.at[0].line);
    for (const table_row *row = t->rows.at; row < RS_LAST(t->rows); row++)
        if (row->layer == row[1].layer)
            return rs_fail(err, RS_ERR_INPUT,
                           "lines %lld and %lld are both of layer %lld; keep one row for each layer",
                           (long long)row->line, (long long)row[1].line, (long long)row->layer);
    return true;
}

static bool make_map(const table *t, rs_expert_map *map, rs_error *err)
{
    double *ordered = rs_alloc(t->rows.count * t->columns, sizeof *ordered);
    for (size_t i = 0; i < t->rows.count; i++)
        memcpy(ordered + i * t->columns, t->counts.at + t->rows.at[i].first, t->columns * sizeof *ordered);
    bool ok =
        rs_map_of_counts(ordered, (int64_t)t->rows.count, (int64_t)t->columns, t->path, map, t->log, err);
    free(ordered);
    int32_t layer = 0;
    for (size_t i = 0; ok && i < t->rows.count; i++, layer++)
        for (; layer < t->rows.at[i].layer; layer++)
            RS_PUSH(map->dense_layers, layer);
    return ok;
}

bool rs_read_plain_counts(const char *path, rs_expert_map *map, rs_log *log, rs_error *err)
{
    table t = {.path = path, .log = log};
    if (!rs_sheet_open(&t.sheet, path, err))
        return rs_wrap(err, "%s", path);
    bool ok = rs_find_plain_layout(&t.sheet, path, &t.layout, log);
    t.columns = t.layout.fields.count;
    ok = ok && (t.layout.has_header || read_row(&t));
    while (ok && rs_sheet_next(&t.sheet))
        ok = read_row(&t);
    ok = ok && rs_sheet_check_end(&t.sheet);
    if (ok)
        find_bare_labels(&t);
    ok = ok && order_rows(&t, err) && make_map(&t, map, err);
    rs_sheet_close(&t.sheet);
    RS_FREE(t.layout.fields);
    RS_FREE(t.rows);
    RS_FREE(t.counts);
    return ok || rs_wrap(err, "%s", path);
}
