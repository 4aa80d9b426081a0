/* verdict_print.h: the verdict as text. */
#pragma once
#include "cli/terminal.h"
#include "view/verdict.h"

void rs_print_verdict(const rs_terminal *term, const rs_question *question, const rs_verdict *verdict);
