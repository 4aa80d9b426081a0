/* pfc_print.h: the answer of `ringside pfc` as text. */
#pragma once
#include "cli/terminal.h"
#include "view/pfc.h"

/* Without `all`, only the first rows of each table. */
void rs_print_pfc(const rs_terminal *term, const rs_question *question, const rs_pfc_answer *answer,
                  bool all);
