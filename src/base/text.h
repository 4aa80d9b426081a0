/* text.h: UTF-8, and making untrusted names safe to show. */
#pragma once
#include "base/arena.h"

#include <stdint.h>

#define RS_REPLACEMENT 0xfffdu

/* Takes one character off `text`, which is not empty. A byte that starts none gives RS_REPLACEMENT. */
uint32_t rs_utf8_take(rs_str *text);
/* Writes up to 4 bytes and returns how many. A lone surrogate becomes RS_REPLACEMENT. */
size_t rs_utf8_encode(uint32_t code, char *bytes);

static inline bool rs_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

/* When `*code` and `next` are a surrogate pair, makes `*code` their character. */
bool rs_join_surrogates(uint32_t *code, uint32_t next);
/* `text` itself when it is UTF-8 or cannot be converted; else its reading as GBK, in `arena`. */
rs_str rs_text_from_legacy(rs_arena *arena, rs_str text);
/* A copy in valid UTF-8 in which nothing can steer a terminal. */
const char *rs_text_printable(rs_arena *arena, rs_str text);
/* The length of the terminal's colour code that starts `text`, or 0. */
size_t rs_colour_code_length(rs_str text);
/* Undoes copying from a terminal or a web page, in place: drops colour codes, and makes no-break spaces
 * plain. Returns the new length. */
size_t rs_text_unstyle(char *text, size_t len);
/* The terminal columns of printable text. */
size_t rs_text_width(rs_str text);
/* The longest start of `text` that fits `columns`. */
rs_str rs_text_prefix(rs_str text, size_t columns);
/* `text`, or that start of it and "...". */
const char *rs_text_shortened(rs_arena *arena, const char *text, size_t columns);
/* "1.5 GiB": in powers of 1024, as the benchmarks' options count. "-" when it is negative or unknown. */
const char *rs_size_text(rs_arena *arena, int64_t bytes);
