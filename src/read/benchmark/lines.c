#include "read/benchmark/lines.h"

#include "base/statistics.h"
#include "base/text.h"

void rs_log_lines_open(rs_log_lines *lines, rs_stream *stream)
{
    *lines = (rs_log_lines){0};
    rs_window_open(&lines->in, stream);
}

static bool next_raw_line(rs_log_lines *lines, rs_str *line)
{
    rs_window *in = &lines->in;
    size_t len = 0;
    do
        while (in->at + len < in->end && in->at[len] != '\n' && in->at[len] != '\r')
            len++;
    while (in->at + len == in->end && rs_window_more(in, rs_window_offset(in, in->at)));
    if (in->at == in->end || in->overflowed)
        return false;
    *line = (rs_str){in->at, len};
    bool ends_crlf = lines->after_carriage_return && !len && in->at[0] == '\n';
    lines->number += !ends_crlf;
    lines->after_carriage_return = in->at[len] == '\r';
    in->at += len + (in->at + len < in->end);
    return true;
}

/* With the "<stdout>" and the colon that may follow the closing bracket at `end`. */
static size_t tag_length(rs_str text, size_t end)
{
    size_t len = end + 1;
    rs_str rest = rs_str_after(text, len);
    if (rs_str_starts(rest, "<stdout>") || rs_str_starts(rest, "<stderr>"))
        len += strlen("<stdout>");
    return len + (len < text.len && text.at[len] == ':');
}

/* Such as [0] or [1,0]<stdout>:, which a launcher puts before each piece of a line that comes in pieces. */
static size_t rank_tag_length(rs_str text)
{
    size_t end = 1;
    if (text.at[0] != '[')
        return 0;
    while (end < text.len && (rs_is_digit(text.at[end]) || text.at[end] == ','))
        end++;
    return end > 1 && end < text.len && text.at[end] == ']' ? tag_length(text, end) : 0;
}

/* Web pages leave no-break spaces in a pasted log, and writers that share a file leave zero bytes. */
static size_t blank_length(rs_str text)
{
    return rs_str_starts(text, "\xc2\xa0") ? 2 : !text.at[0] ? 1 : rank_tag_length(text);
}

static bool is_date_or_time(rs_str word)
{
    return word.len >= strlen("00:00:00") && rs_is_digit(word.at[0]) &&
           ((word.at[4] == '-' && word.at[7] == '-') || (word.at[2] == ':' && word.at[5] == ':'));
}

/* Anything in brackets, a time, or a label such as srun's "0:" and pdsh's "node1:". */
static rs_str without_prefixes(rs_str line)
{
    for (;;) {
        rs_str rest = line, word = rs_take_word(&rest), text = rs_str_trim(line);
        const char *closing = rs_str_starts(word, "[") ? memchr(text.at, ']', text.len) : NULL;
        if (closing)
            line = rs_str_after(text, tag_length(text, (size_t)(closing - text.at)));
        else if (is_date_or_time(word) || (rs_str_ends(word, ":") && !rs_str_contains(word, "(")))
            line = rest;
        else
            return line;
    }
}

bool rs_log_lines_next(rs_log_lines *lines, rs_str *line)
{
    rs_str raw;
    if (!next_raw_line(lines, &raw))
        return false;
    lines->clean.count = 0;
    while (raw.len) {
        size_t colour = rs_colour_code_length(raw), blank = blank_length(raw);
        if (!colour)
            RS_PUSH(lines->clean, blank ? ' ' : raw.at[0]);
        raw = rs_str_after(raw, colour ? colour : blank ? blank : 1);
    }
    *line = lines->clean.count ? without_prefixes((rs_str){lines->clean.at, lines->clean.count}) : RS_STR("");
    return true;
}

const char *rs_log_lines_fault(const rs_log_lines *lines)
{
    return lines->in.overflowed ? "a line is longer than the limit of 64 MiB"
                                : rs_stream_fault(lines->in.stream);
}

void rs_log_lines_close(rs_log_lines *lines)
{
    rs_window_close(&lines->in);
    RS_FREE(lines->clean);
}

rs_str rs_take_word(rs_str *rest)
{
    while (rest->len && rs_is_space(rest->at[0]))
        *rest = rs_str_after(*rest, 1);
    rs_str word = {rest->at, 0};
    while (word.len < rest->len && !rs_is_space(word.at[word.len]))
        word.len++;
    *rest = rs_str_after(*rest, word.len);
    return word;
}

bool rs_skip_past(rs_str *rest, const char *text)
{
    const char *found = rest->len ? memmem(rest->at, rest->len, text, strlen(text)) : NULL;
    if (found)
        *rest = rs_str_after(*rest, (size_t)(found - rest->at) + strlen(text));
    return found;
}

int64_t rs_number_after(rs_str line, const char *label)
{
    int64_t number;
    if (!rs_skip_past(&line, label))
        return RS_UNKNOWN;
    rs_str word = rs_take_word(&line), digits = {word.at, 0};
    while (digits.len < word.len && rs_is_digit(word.at[digits.len]))
        digits.len++;
    return digits.len && rs_decimal_parse(digits, 0, &number) ? number : RS_UNKNOWN;
}

double rs_figure_of(rs_str text)
{
    int64_t millionths;
    return text.len && rs_decimal_parse(text, 6, &millionths) && millionths >= 0 ? (double)millionths / 1e6
                                                                                 : NAN;
}
