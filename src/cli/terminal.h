/* terminal.h: text and tables that fit the terminal. All text is made printable on its way out, since names
 * come from the profile. */
#pragma once
#include "base/arena.h"
#include "base/memory.h"
#include "view/language.h"

#include <stdio.h>

typedef enum { RS_PLAIN, RS_BOLD, RS_DIM, RS_YELLOW, RS_RED } rs_style;

typedef struct {
    FILE *file;
    size_t width;
    bool colour;
    rs_language language;
    rs_arena *arena;
} rs_terminal;

/* `wide` lifts the limit on width. */
rs_terminal rs_terminal_of(FILE *file, bool wide, rs_language language, rs_arena *arena);
void rs_print(const rs_terminal *term, rs_style style, const char *text);
/* Prints `lead` and then `text`, wrapped under its own first word. */
void rs_print_paragraph(const rs_terminal *term, rs_style lead_style, const char *lead, rs_style style,
                        const char *text);
/* A blank line and a title. */
void rs_print_heading(const rs_terminal *term, const char *title);
/* A line that says what was left out, and how to see it. */
void rs_print_hint(const rs_terminal *term, const char *text);
/* That line for a table, when it shows only some of its rows. */
void rs_print_top_hint(const rs_terminal *term, size_t shown, size_t total);

#define RS_LABEL(term, english) rs_translate((term)->language, english)
#define RS_SAY(term, english, ...) rs_arena_format((term)->arena, RS_LABEL(term, english), __VA_ARGS__)

/* These give "-" for what is unknown. */
const char *rs_show_int(const rs_terminal *term, int64_t value);
const char *rs_show_index(const rs_terminal *term, int32_t index);
const char *rs_show_real(const rs_terminal *term, double value, int decimals);
const char *rs_show_scaled(const rs_terminal *term, int64_t value, double unit, int decimals);
const char *rs_show_percent(const rs_terminal *term, double fraction);
/* In a unit that suits the amount, which is named. */
const char *rs_show_bytes(const rs_terminal *term, int64_t bytes);
const char *rs_show_duration(const rs_terminal *term, int64_t ns);
