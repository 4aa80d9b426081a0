/* compare_print.h: a comparison of two runs on the terminal. */
#pragma once
#include "cli/terminal.h"
#include "view/compare.h"

void rs_print_comparison(const rs_terminal *term, const rs_run_comparison *comparison);
