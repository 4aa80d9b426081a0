/* experts_print.h: maps of expert load as text. */
#pragma once
#include "cli/terminal.h"
#include "view/experts.h"

void rs_print_experts(const rs_terminal *term, const rs_question *question, const rs_expert_layouts *layouts);
