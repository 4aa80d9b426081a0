/* comm_print.h: the two answers of `ringside comm` as text. Both may reorder their view. */
#pragma once
#include "cli/command.h"
#include "view/matrix.h"
#include "view/waiting.h"

void rs_print_matrix(const rs_options *options, const rs_question *question, const rs_terminal *term,
                     rs_matrix *matrix);
void rs_print_waiting(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_waiting_view *view);
