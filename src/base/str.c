#include "base/str.h"

rs_str rs_str_trim(rs_str str)
{
    while (str.len && rs_is_space(str.at[0]))
        str = rs_str_after(str, 1);
    while (str.len && rs_is_space(str.at[str.len - 1]))
        str.len--;
    return str;
}

bool rs_str_contains(rs_str str, const char *text)
{
    return str.len && memmem(str.at, str.len, text, strlen(text));
}

static bool same_nocase(const char *a, const char *b, size_t len)
{
    for (size_t i = 0; i < len; i++)
        if (rs_lower(a[i]) != rs_lower(b[i]))
            return false;
    return true;
}

bool rs_str_starts_nocase(rs_str str, const char *prefix)
{
    size_t len = strlen(prefix);
    return str.len >= len && same_nocase(str.at, prefix, len);
}

bool rs_str_contains_nocase(rs_str str, rs_str text)
{
    for (size_t i = 0; text.len && i + text.len <= str.len; i++)
        if ((str.at[i] | 0x20) == (text.at[0] | 0x20) && same_nocase(str.at + i, text.at, text.len))
            return true;
    return !text.len;
}

/* Drops leading spaces and punctuation, with the full-width brackets of a Chinese keyboard. */
static rs_str from_next_letter(rs_str str)
{
    while (str.len && !rs_is_letter(str.at[0]) && !rs_is_digit(str.at[0])) {
        bool is_wide = str.at[0] & 0x80;
        if (is_wide && !rs_str_starts(str, "（") && !rs_str_starts(str, "）"))
            break;
        str = rs_str_after(str, is_wide ? strlen("（") : 1);
    }
    return str;
}

bool rs_str_like(rs_str str, const char *text)
{
    for (rs_str other = rs_str_of(text);; str = rs_str_after(str, 1), other = rs_str_after(other, 1)) {
        str = from_next_letter(str);
        other = from_next_letter(other);
        if (!str.len || !other.len)
            return str.len == other.len;
        if (rs_lower(str.at[0]) != rs_lower(other.at[0]))
            return false;
    }
}

bool rs_str_split(rs_str *rest, char separator, rs_str *piece)
{
    if (!rest->len)
        return false;
    const char *found = memchr(rest->at, separator, rest->len);
    *piece = (rs_str){rest->at, found ? (size_t)(found - rest->at) : rest->len};
    *rest = rs_str_after(*rest, piece->len + (found != NULL));
    return true;
}

rs_str rs_path_name(rs_str path)
{
    const char *slash = memrchr(path.at, '/', path.len);
    return slash ? rs_str_after(path, (size_t)(slash - path.at) + 1) : path;
}

rs_str rs_path_parent(rs_str path)
{
    const char *slash = memrchr(path.at, '/', path.len);
    if (!slash)
        return RS_STR(".");
    return (rs_str){path.at, slash == path.at ? 1 : (size_t)(slash - path.at)};
}
