#include "read/benchmark/nccl_table.h"

#include "base/statistics.h"

#include <stdio.h>

enum { SIZE_COLUMN, COUNT_COLUMN, TYPE_COLUMN };

bool rs_nccl_layout_of(rs_str comment, rs_nccl_layout *layout)
{
    rs_nccl_layout found = {.op = -1, .root = -1, .time = {-1, -1}, .bus = {-1, -1}, .check = {-1, -1}};
    if (!rs_str_is(rs_take_word(&comment), "size") || !rs_str_is(rs_take_word(&comment), "count") ||
        !rs_str_is(rs_take_word(&comment), "type"))
        return false;
    rs_str name;
    for (int place = TYPE_COLUMN + 1; place < RS_NCCL_MOST_COLUMNS && (name = rs_take_word(&comment)).len;
         place++) {
        int *halves = rs_str_is(name, "time") || rs_str_is(name, "cputime")   ? found.time
                      : rs_str_is(name, "busbw")                              ? found.bus
                      : rs_str_is(name, "#wrong") || rs_str_is(name, "error") ? found.check
                                                                              : NULL;
        found.check_is_deviation |= rs_str_is(name, "error");
        if (rs_str_is(name, "redop"))
            found.op = place;
        else if (rs_str_is(name, "root"))
            found.root = place;
        else if (halves) {
            halves[halves[0] >= 0] = place;
            found.width = place + 1;
        }
    }
    if (found.time[0] < 0 || found.bus[0] < 0)
        return false;
    *layout = found;
    return true;
}

static const char *cell_at(const rs_nccl_table *table, int place)
{
    return place >= 0 && place < table->cell_count ? table->cells[place] : "";
}

static double figure_at(const rs_nccl_table *table, int place)
{
    return rs_figure_of(rs_str_of(cell_at(table, place)));
}

static bool is_whole_number(rs_str word)
{
    uint64_t number;
    return word.len && rs_unsigned_parse(word, &number) && number <= RS_DECIMAL_MAX;
}

static bool is_figure(rs_str word)
{
    return !isnan(rs_figure_of(word)) || rs_str_is(word, "N/A") || rs_str_is(word, "-1") ||
           rs_str_is(word, "inf") || rs_str_ends(word, "nan") ||
           (word.len && rs_is_digit(word.at[0]) && rs_str_contains(word, "e+"));
}

void rs_nccl_table_flush(rs_nccl_table *table, rs_log_reading *reading)
{
    const rs_nccl_layout *layout = &table->layout;
    if (!table->cell_count)
        return;
    rs_nccl_row row = {.type = cell_at(table, TYPE_COLUMN),
                       .op = cell_at(table, layout->op),
                       .root = rs_rank_of_text(rs_str_of(cell_at(table, layout->root)))};
    rs_decimal_parse(rs_str_of(table->cells[SIZE_COLUMN]), 0, &row.size_bytes);
    rs_decimal_parse(rs_str_of(table->cells[COUNT_COLUMN]), 0, &row.element_count);
    for (size_t half = 0; half < RS_NCCL_HALVES; half++) {
        if (layout->time[half] < 0 || rs_max(layout->bus[half], layout->check[half]) >= table->cell_count)
            break;
        const char *check = cell_at(table, layout->check[half]);
        double time_us = figure_at(table, layout->time[half]);
        row.halves[half].time_ns = time_us > 0 ? time_us * 1e3 : NAN;
        row.halves[half].bus_gb_per_s = figure_at(table, layout->bus[half]);
        /* What is too large to parse is far from zero. */
        row.halves[half].check = figure_at(table, layout->check[half]);
        if (isnan(row.halves[half].check) && *check && strcmp(check, "N/A") != 0)
            row.halves[half].check = INFINITY;
        row.half_count++;
    }
    if (table->cell_count < layout->width)
        rs_count_damaged_row(reading, table->row_line);
    if (row.half_count)
        table->take_row(table->context, &row);
    table->cell_count = 0;
}

/* How much of a word such as "N/Anode1" is the cell, and not the name of the host that ran into it. */
static size_t cell_length_in(rs_str word, const rs_names *hosts)
{
    static const char *const words[] = {"N/A", "sum",  "prod",  "max",  "min",
                                        "avg", "none", "float", "half", "double"};
    size_t host_len = 0, len = rs_str_starts(word, "-");
    RS_EACH (const rs_str, host, hosts->texts)
        if (host->len > host_len && rs_str_ends(word, host->at))
            host_len = host->len;
    if (host_len)
        return word.len - host_len;
    for (size_t i = 0; i < RS_COUNT(words); i++)
        if (rs_str_starts(word, words[i]))
            return strlen(words[i]);
    while (len < word.len && (rs_is_digit(word.at[len]) || word.at[len] == '.'))
        len++;
    rs_str rest = rs_str_after(word, len);
    bool has_exponent = (rs_str_starts(rest, "e-") || rs_str_starts(rest, "e+")) &&
                        rest.len >= strlen("e-06") && rs_is_digit(rest.at[2]);
    return len + (len && has_exponent ? strlen("e-06") : 0);
}

/* NCCL writes "host:pid:tid [device] NCCL INFO ..." wherever the row has got to, with no space before it. */
static rs_str before_library_text(rs_str line, const rs_names *hosts)
{
    rs_str rest = line;
    if (!rs_skip_past(&rest, "NCCL "))
        return line;
    line.len -= rest.len + strlen("NCCL ");
    const char *colon = memchr(line.at, ':', line.len);
    if (!colon)
        return line;
    const char *space = memrchr(line.at, ' ', (size_t)(colon - line.at)), *word = space ? space + 1 : line.at;
    rs_str before = {line.at, (size_t)(word - line.at)};
    /* A cell has at least two spaces or another cell before it, where a launcher's prefix leaves one space.
     */
    if (before.len > 2 || rs_str_trim(before).len)
        before.len += cell_length_in((rs_str){word, (size_t)(colon - word)}, hosts);
    return before;
}

static bool starts_row(rs_str text)
{
    rs_str size = rs_take_word(&text), count = rs_take_word(&text), type = rs_take_word(&text);
    return is_whole_number(size) && is_whole_number(count) && type.len && rs_is_letter(type.at[0]) &&
           !is_figure(type);
}

static void add_cell(rs_nccl_table *table, rs_str word)
{
    snprintf(table->cells[table->cell_count++], RS_NCCL_LONGEST_CELL, "%.*s", RS_SHOW(word));
}

void rs_nccl_table_take_line(rs_nccl_table *table, rs_log_reading *reading, const rs_names *hosts,
                             rs_str line)
{
    const rs_nccl_layout *layout = &table->layout;
    rs_str text = before_library_text(line, hosts);
    if (starts_row(text)) {
        rs_nccl_table_flush(table, reading);
        table->row_line = reading->line;
        for (int place = 0; place <= TYPE_COLUMN; place++)
            add_cell(table, rs_take_word(&text));
    } else if (!table->cell_count) {
        rs_str first = rs_take_word(&text), second = rs_take_word(&text);
        if (is_figure(first) && is_figure(second) && is_figure(rs_take_word(&text)))
            rs_count_damaged_row(reading, reading->line);
        return;
    }
    for (rs_str word; table->cell_count < layout->width && (word = rs_take_word(&text)).len;) {
        /* The old alltoall has this heading, and leaves its cells blank. */
        if (table->cell_count == layout->op && is_figure(word))
            add_cell(table, RS_STR(""));
        bool fits = table->cell_count == layout->op ? table->row_line == reading->line : is_figure(word);
        if (!fits || table->cell_count == layout->width)
            break;
        add_cell(table, word);
    }
    if (table->cell_count >= layout->width)
        rs_nccl_table_flush(table, reading);
}
