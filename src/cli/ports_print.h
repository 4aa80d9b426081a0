/* ports_print.h: the ports' counters as text. */
#pragma once
#include "cli/command.h"
#include "view/ports.h"

/* A heading, the table and advice; nothing when there are no ports. */
void rs_print_ports(const rs_question *question, const rs_terminal *term, const rs_ports *ports);
/* The `run_alone` of `incast`: answers from the question's counters, with no profile, and prints the notes.
 */
bool rs_answer_from_counters(const rs_options *options, const rs_question *question, const rs_terminal *term,
                             rs_error *err);
