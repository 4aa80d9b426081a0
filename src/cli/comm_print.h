/* comm_print.h: the answers of `ringside comm` as text. The first two may reorder their view. */
#pragma once
#include "cli/command.h"
#include "view/matrix.h"
#include "view/waiting.h"

void rs_print_matrix(const rs_options *options, const rs_question *question, const rs_terminal *term,
                     rs_matrix *matrix);
void rs_print_waiting(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_waiting_view *view);
void rs_print_traffic(const rs_question *question, const rs_terminal *term, const rs_traffic_view *view);
