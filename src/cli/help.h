/* help.h: --help, and what the manual page and the completions share with it. */
#pragma once
#include "cli/options.h"

/* What the program is for, and what a PATH is unless a command has `inputs`. */
extern const char rs_purpose_help[], rs_paths_help[];

/* The options of one command, or with NULL those of every command that reads a profile. They are in `arena`
 * and end in an entry without a name. */
const rs_option *rs_help_options(rs_arena *arena, const rs_command *command);
/* The help of one command, or with NULL of the whole program. */
void rs_print_help(const rs_terminal *term, const rs_command *command);
