/* lines.h: the lines of a captured terminal, less colour codes and what launchers put before each. */
#pragma once
#include "base/window.h"

typedef struct {
    rs_window in;
    int64_t number; /* of the current line, from 1 */
    bool after_carriage_return;
    RS_VEC(char) clean; /* the current line, with its prefixes */
} rs_log_lines;

/* Takes over `stream`. */
void rs_log_lines_open(rs_log_lines *lines, rs_stream *stream);
/* The line lasts until the next call. False at the end, and at a line that is too long. */
bool rs_log_lines_next(rs_log_lines *lines, rs_str *line);
/* Why the lines ended early, or NULL. */
const char *rs_log_lines_fault(const rs_log_lines *lines);
void rs_log_lines_close(rs_log_lines *lines);

/* Takes the next run of bytes other than space off `rest`; empty when there is none. */
rs_str rs_take_word(rs_str *rest);
/* Moves `rest` past the first `text` in it. False, leaving it, when there is none. */
bool rs_skip_past(rs_str *rest, const char *text);
/* The whole number that follows the first `label`, or RS_UNKNOWN. */
int64_t rs_number_after(rs_str line, const char *label);
/* A number that is not negative, or NaN. */
double rs_figure_of(rs_str text);
