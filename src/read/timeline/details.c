#include "read/timeline/details.h"

#include "base/decimal.h"

static char *make_room(rs_details *details, size_t bytes)
{
    while (details->capacity - details->count < bytes)
        details->at = rs_vec_grow(details->at, &details->capacity, 1);
    return details->at + details->count;
}

static bool says_nothing(rs_str value)
{
    return !value.len || rs_str_is(value, "N/A") || rs_str_is(value, "INVALID_TYPE") ||
           rs_str_is(value, "[]") || rs_str_is(value, "undefined");
}

void rs_details_add(rs_details *details, rs_str label, rs_str value)
{
    enum { LONGEST = 4096 };
    if (says_nothing(value))
        return;
    size_t length = value.len < LONGEST ? value.len : LONGEST;
    char *out = mempcpy(make_room(details, label.len + length + sizeof "\t..."), label.at, label.len);
    *out++ = '\t';
    /* Tabs and line ends would break the lines, and how a file is indented should not show. */
    bool after_space = true;
    for (size_t i = 0; i < length; i++) {
        bool is_space = (unsigned char)value.at[i] <= ' ';
        *out = is_space ? ' ' : value.at[i];
        out += !(is_space && after_space);
        after_space = is_space;
    }
    out -= out[-1] == ' ';
    if (length < value.len)
        out = mempcpy(out, "...", strlen("..."));
    *out++ = '\n';
    details->count = (size_t)(out - details->at);
}

void rs_details_add_number(rs_details *details, rs_str label, int64_t number)
{
    char text[RS_DECIMAL_TEXT_SIZE];
    if (number >= 0)
        rs_details_add(details, label, (rs_str){text, rs_decimal_format(number, 0, text)});
}

void rs_details_add_lines(rs_details *details, rs_str lines)
{
    if (lines.len)
        memcpy(make_room(details, lines.len), lines.at, lines.len);
    details->count += lines.len;
}

uint32_t rs_details_take(rs_details *details, rs_names *strings)
{
    rs_str lines = {details->at, details->count};
    details->count = 0;
    return lines.len ? rs_names_add(strings, lines) : 0;
}
