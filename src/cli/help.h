/* help.h: --help. */
#pragma once
#include "cli/command.h"

/* The help of one command, or with NULL of the whole program. */
void rs_print_help(const rs_terminal *term, const rs_command *command);
