/* Our own list of cables, as CSV. */
#include "read/topology/cables.h"

static size_t count_headings(rs_str line, char separator)
{
    size_t count = 0;
    for (rs_str cell; rs_str_split(&line, separator, &cell);)
        for (size_t field = 0; field < RS_LINK_TEXTS; field++)
            count += rs_str_like(cell, rs_link_columns[field].names[0]);
    return count;
}

/* 0 without one. Two headings suffice, so that a header which lacks a column is told so. */
static int64_t header_line(rs_str text)
{
    int64_t number = 1;
    for (rs_str line; rs_take_line(&text, &line); number++)
        for (const char *separator = ",;\t|"; *separator; separator++)
            if (count_headings(line, *separator) >= 2)
                return number;
    return 0;
}

static bool recognises(const rs_topology_source *source)
{
    return header_line(source->text);
}

static bool read_row(rs_topology_source *source, rs_table *table)
{
    rs_link_row row = {0};
    source->line = table->csv.line;
    for (size_t field = 0; field < RS_LINK_FIELDS; field++) {
        if (field < RS_LINK_TEXTS)
            row.texts[field] = rs_keep_name(source, rs_table_text(table, field));
        else
            rs_set_link_number(&row, field, rs_table_number(table, field, RS_LINK_SCALE));
    }
    return !table->failed && rs_add_link_row(source, &row);
}

static bool read_cables_csv(rs_topology_source *source)
{
    rs_table table;
    size_t rows = 0;
    source->line = header_line(source->text);
    bool ok = rs_table_open(&table, rs_stream_of_text(source->text, SIZE_MAX), rs_link_columns,
                            RS_LINK_FIELDS, source->err);
    if (!ok && !rs_str_starts(rs_str_of(source->err->message), "line "))
        rs_name_line(source);
    for (; ok && rs_table_next(&table); rows++)
        ok = read_row(source, &table);
    ok = ok && !table.failed && (rows || rs_fail_at(source, "no cable follows the header"));
    rs_table_close(&table);
    return ok;
}

const rs_topology_format rs_cables_csv_format = {recognises, read_cables_csv};
