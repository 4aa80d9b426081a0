#include "base/csv_scan.h"

#include "base/bytemask.h"

enum { MOST_FIELDS = 1 << 20 };

void rs_csv_open(rs_csv *csv, rs_stream *stream, char separator)
{
    *csv = (rs_csv){.separator = separator, .next_line = 1};
    rs_window_open(&csv->in, stream);
}

/* Finds the fields of the row at `in.at`. False when the window ends before the row does. */
static bool split_row(rs_csv *csv, size_t *length, int *quoted_lines)
{
    const unsigned char separator = (unsigned char)csv->separator;
    size_t available = (size_t)(csv->in.end - csv->in.at);
    uint64_t in_quotes = 0;
    csv->field_ends.count = 0;
    *quoted_lines = 0;
    for (size_t base = 0; base < available; base += RS_BLOCK) {
        uint64_t quotes = 0, separators = 0, feeds = 0, returns = 0;
#pragma GCC unroll 4
        for (unsigned i = 0; i < RS_BLOCK; i += sizeof(rs_lanes)) {
            rs_lanes lanes = rs_lanes_at(csv->in.at + base + i);
            quotes |= RS_BITS(lanes == '"') << i;
            separators |= RS_BITS(lanes == separator) << i;
            feeds |= RS_BITS(lanes == '\n') << i;
            returns |= RS_BITS(lanes == '\r') << i;
        }
        uint64_t inside = rs_prefix_parity(quotes) ^ in_quotes, row_ends = (feeds | returns) & ~inside;
        uint64_t in_row = (row_ends - 1) & ~row_ends;
        in_quotes = rs_spread_top(inside);
        for (feeds &= inside & in_row; feeds; feeds &= feeds - 1)
            ++*quoted_lines;

        while (csv->field_ends.capacity <= csv->field_ends.count + RS_BLOCK) {
            if (csv->field_ends.capacity >= MOST_FIELDS) {
                csv->is_too_wide = true;
                return false;
            }
            csv->field_ends.at = rs_vec_grow(csv->field_ends.at, &csv->field_ends.capacity, sizeof(uint32_t));
        }
        uint32_t *end = csv->field_ends.at + csv->field_ends.count;
        for (separators &= ~inside & in_row; separators; separators &= separators - 1)
            *end++ = (uint32_t)base + rs_first_bit(separators);
        csv->field_ends.count = (size_t)(end - csv->field_ends.at);
        if (row_ends) {
            *length = base + rs_first_bit(row_ends);
            /* A CR at the window's end may be half of a CRLF. */
            return *length + 1 < available || csv->in.at[*length] == '\n' || csv->in.ended;
        }
    }
    *length = available;
    csv->open_quote = in_quotes && csv->in.ended;
    return false;
}

bool rs_csv_next(rs_csv *csv)
{
    size_t length = 0;
    int quoted_lines;
    bool terminated;
    while (!(terminated = split_row(csv, &length, &quoted_lines)) && !csv->in.ended && !csv->is_too_wide) {
        rs_window_more(&csv->in, rs_window_offset(&csv->in, csv->in.at));
        if (csv->in.overflowed)
            return false;
    }
    if (csv->is_too_wide || (!terminated && !length))
        return false;
    RS_PUSH(csv->field_ends, (uint32_t)length);
    csv->row = csv->in.at;
    csv->unterminated = !terminated;
    csv->line = csv->next_line;
    csv->next_line += 1 + quoted_lines;
    const char *end = csv->row + length;
    csv->in.at = end + (terminated ? 1 + (end[0] == '\r' && end[1] == '\n') : 0);
    return true;
}

const char *rs_csv_fault(const rs_csv *csv)
{
    return csv->in.overflowed ? "a row is longer than the limit of 64 MiB"
           : csv->is_too_wide ? "a row has more than the limit of a million fields"
                              : rs_stream_fault(csv->in.stream);
}

void rs_csv_resplit(rs_csv *csv, char separator)
{
    csv->separator = separator;
    csv->is_too_wide = false;
    csv->in.at = csv->row;
    csv->next_line = csv->line;
    rs_csv_next(csv);
}

rs_str rs_csv_raw_field(const rs_csv *csv, size_t index)
{
    if (index >= csv->field_ends.count)
        return RS_STR("");
    size_t start = index ? csv->field_ends.at[index - 1] + 1 : 0;
    return (rs_str){csv->row + start, csv->field_ends.at[index] - start};
}

rs_str rs_csv_field(rs_csv *csv, size_t index)
{
    rs_str raw = rs_csv_raw_field(csv, index);
    rs_str quoted = raw.len && raw.at[0] == ' ' ? rs_str_trim(raw) : raw;
    if (!rs_str_starts(quoted, "\""))
        return raw;

    bool inside = false;
    csv->unquoted.count = 0;
    for (size_t i = 0; i < quoted.len; i++) {
        bool doubled = inside && rs_str_starts(rs_str_after(quoted, i), "\"\"");
        if (quoted.at[i] == '"' && !doubled)
            inside = !inside;
        else
            RS_PUSH(csv->unquoted, quoted.at[i]);
        i += doubled;
    }
    return csv->unquoted.count ? (rs_str){csv->unquoted.at, csv->unquoted.count} : RS_STR("");
}

void rs_csv_close(rs_csv *csv)
{
    rs_window_close(&csv->in);
    RS_FREE(csv->field_ends);
    RS_FREE(csv->unquoted);
}
