/* incast_print.h: the answers of `ringside incast` as text. */
#pragma once
#include "cli/terminal.h"
#include "view/incast_text.h"

void rs_print_incast(const rs_question *question, const rs_terminal *term, const rs_incast *incast, bool all);
bool rs_print_episode(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                      int64_t id, rs_error *err);
/* A title and labelled lines. `series` may be NULL. */
void rs_describe_episode(const rs_question *question, const rs_terminal *term, const rs_incast *incast,
                         const rs_episode *episode, int64_t id, const rs_series *series);
