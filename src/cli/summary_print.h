/* summary_print.h: the summary as text. */
#pragma once
#include "cli/command.h"
#include "view/summary.h"

/* A `verdict` comes first and replaces the advice; it may be NULL. */
void rs_print_summary(const rs_options *options, const rs_terminal *term, const rs_question *question,
                      const rs_summary *summary, const rs_verdict *verdict);
