#include "base/text.h"

#include "base/memory.h"

#include <iconv.h>

uint32_t rs_utf8_take(rs_str *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->at;
    size_t len = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = len == 1 ? bytes[0] : bytes[0] & (0x7fu >> len);
    bool valid = len == 1 || (bytes[0] >= 0xc0 && bytes[0] < 0xf8 && len <= text->len);
    for (size_t i = 1; valid && i < len; i++) {
        valid = (bytes[i] & 0xc0) == 0x80;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    valid = valid && code >= smallest[len] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    *text = rs_str_after(*text, valid ? len : 1);
    return valid ? code : RS_REPLACEMENT;
}

size_t rs_utf8_encode(uint32_t code, char *bytes)
{
    if (code >= 0xd800 && code <= 0xdfff)
        code = RS_REPLACEMENT;
    size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = len - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(len == 1 ? code : (0xff00u >> len) | code);
    return len;
}

bool rs_join_surrogates(uint32_t *code, uint32_t next)
{
    if (!rs_is_high_surrogate(*code) || next < 0xdc00 || next > 0xdfff)
        return false;
    *code = 0x10000 + ((*code - 0xd800) << 10) + (next - 0xdc00);
    return true;
}

static bool is_utf8(rs_str text)
{
    while (text.len) {
        size_t before = text.len;
        if (rs_utf8_take(&text) == RS_REPLACEMENT && before - text.len == 1)
            return false;
    }
    return true;
}

rs_str rs_text_from_legacy(rs_arena *arena, rs_str text)
{
    if (is_utf8(text))
        return text;
    iconv_t converter = iconv_open("UTF-8", "GB18030");
    if ((intptr_t)converter == -1)
        return text;
    size_t unread = text.len, room = text.len * 2;
    char *converted = rs_arena_alloc(arena, room, 1), *out = converted, *in = (char *)text.at;
    bool whole = iconv(converter, &in, &unread, &out, &room) != (size_t)-1;
    iconv_close(converter);
    return whole ? (rs_str){converted, (size_t)(out - converted)} : text;
}

typedef struct {
    uint32_t first, last;
} code_range;

static bool in_ranges(uint32_t code, const code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

const char *rs_text_printable(rs_arena *arena, rs_str text)
{
    /* Control characters, line separators and the marks that reorder text. */
    static const code_range unsafe[] = {
        {0, 0x1f}, {0x7f, 0x9f}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
    char *copy = rs_arena_alloc(arena, text.len * 3 + 1, 1), *out = copy;
    while (text.len) {
        uint32_t code = rs_utf8_take(&text);
        if (in_ranges(code, unsafe, RS_COUNT(unsafe)))
            code = code < 0x80 && rs_is_space((char)code) ? ' ' : RS_REPLACEMENT;
        out += rs_utf8_encode(code, out);
    }
    return copy;
}

/* Not wcwidth: output must not depend on the locale. */
static size_t width_of(uint32_t code)
{
    static const code_range combining[] = {{0x300, 0x36f}, {0x200b, 0x200d}, {0xfe00, 0xfe0f}};
    static const code_range wide[] = {{0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},
                                      {0xf900, 0xfaff}, {0xfe30, 0xfe6f},   {0xff00, 0xff60},
                                      {0xffe0, 0xffe6}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
    return in_ranges(code, combining, RS_COUNT(combining)) ? 0
           : in_ranges(code, wide, RS_COUNT(wide))         ? 2
                                                           : 1;
}

size_t rs_colour_code_length(rs_str text)
{
    size_t len = 2;
    if (!rs_str_starts(text, "\033["))
        return 0;
    while (len < text.len && !rs_is_letter(text.at[len]))
        len++;
    return len + (len < text.len);
}

size_t rs_text_unstyle(char *text, size_t len)
{
    if (!memchr(text, '\033', len) && !memchr(text, '\xc2', len))
        return len;
    size_t kept = 0;
    for (rs_str rest = {text, len}; rest.len;) {
        size_t colour = rs_colour_code_length(rest);
        bool is_space = rs_str_starts(rest, "\xc2\xa0");
        if (!colour)
            text[kept++] = is_space ? ' ' : rest.at[0];
        rest = rs_str_after(rest, colour ? colour : is_space ? 2 : 1);
    }
    return kept;
}

size_t rs_text_width(rs_str text)
{
    size_t width = 0;
    while (text.len)
        width += width_of(rs_utf8_take(&text));
    return width;
}

rs_str rs_text_prefix(rs_str text, size_t columns)
{
    rs_str rest = text;
    size_t len = 0;
    for (size_t width = 0; rest.len && (width += width_of(rs_utf8_take(&rest))) <= columns;)
        len = text.len - rest.len;
    return (rs_str){text.at, len};
}

const char *rs_text_shortened(rs_arena *arena, const char *text, size_t columns)
{
    rs_str start = rs_text_prefix(rs_str_of(text), columns);
    return text[start.len] ? rs_arena_format(arena, "%.*s...", (int)start.len, start.at) : text;
}

const char *rs_size_text(rs_arena *arena, int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    return bytes < 0 ? "-" : rs_arena_format(arena, "%.4g %s", amount, units[unit]);
}
