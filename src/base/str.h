/* str.h: a borrowed run of bytes, which need not end in NUL. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *at;
    size_t len;
} rs_str;

#define RS_STR(literal) ((rs_str){"" literal, sizeof(literal) - 1})
/* The arguments of "%.*s", cut to a length that suits a message. */
#define RS_SHOW(str) (int)((str).len < 60 ? (str).len : 60), (str).at

static inline rs_str rs_str_of(const char *text)
{
    return (rs_str){text, strlen(text)};
}

/* With a literal, these three compile to a length test and a few word comparisons. */
static inline bool rs_str_is(rs_str str, const char *text)
{
    return str.len == strlen(text) && memcmp(str.at, text, strlen(text)) == 0;
}

static inline bool rs_str_starts(rs_str str, const char *prefix)
{
    return str.len >= strlen(prefix) && memcmp(str.at, prefix, strlen(prefix)) == 0;
}

static inline bool rs_str_ends(rs_str str, const char *suffix)
{
    size_t len = strlen(suffix);
    return str.len >= len && memcmp(str.at + str.len - len, suffix, len) == 0;
}

/* What follows the first `count` bytes, which must exist. */
static inline rs_str rs_str_after(rs_str str, size_t count)
{
    return count ? (rs_str){str.at + count, str.len - count} : str;
}

static inline bool rs_is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool rs_is_letter(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline char rs_lower(char c)
{
    return rs_is_letter(c) ? (char)(c | 0x20) : c;
}

static inline bool rs_is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

rs_str rs_str_trim(rs_str str);
bool rs_str_contains(rs_str str, const char *text);
/* These two ignore the case of ASCII letters. */
bool rs_str_starts_nocase(rs_str str, const char *prefix);
bool rs_str_contains_nocase(rs_str str, rs_str text);
/* Equal but for letter case, spaces and punctuation: "Step Id" is like "step_id". */
bool rs_str_like(rs_str str, const char *text);
/* Takes the text up to the next `separator` off `rest`. False when nothing is left. */
bool rs_str_split(rs_str *rest, char separator, rs_str *piece);
/* The last component of a path, and all before it without the slash ("." when there is none). */
rs_str rs_path_name(rs_str path);
rs_str rs_path_parent(rs_str path);
