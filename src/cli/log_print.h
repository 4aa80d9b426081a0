/* log_print.h: notes, warnings and errors as text. */
#pragma once
#include "base/log.h"
#include "cli/terminal.h"

void rs_print_notes(const rs_terminal *term, const rs_log *log);
void rs_print_warnings(const rs_terminal *term, const rs_log *log);
/* One line, never wrapped, so that paths can be copied and logs searched. */
void rs_print_message(const rs_terminal *term, rs_style style, const char *lead, const char *text);
