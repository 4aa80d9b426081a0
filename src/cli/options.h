/* options.h: the command line. A table serves both parsing and help.
 * Options are never abbreviated, since each new one would break somebody's abbreviation. */
#pragma once
#include "cli/command.h"

struct rs_option {
    const char *name, *value_name; /* no value name: a flag */
    unsigned commands;
    const char *help;
    bool (*set)(rs_options *options, const char *value, rs_error *err);
    size_t field;             /* without `set`: the offset of its bool or, with a value, of its string */
    const rs_choice *choices; /* for completion, where the value name does not spell them out */
};

/* Ends in an entry without a name. */
extern const rs_option rs_option_table[];

/* Free the options even on failure. Their strings are those of `argv`. */
bool rs_options_parse(int argc, char **argv, rs_options *options, rs_error *err);
void rs_options_free(rs_options *options);
/* "first, second, third", in `arena`. */
const char *rs_choices_text(rs_arena *arena, const rs_choice *choices);

/* For the options that a command has in a table of its own. */
bool rs_choose(const rs_choice *choices, const char *name, int *value, rs_error *err);
/* Refuses the file of --html before the reading, which can take minutes. */
bool rs_check_html_option(rs_options *options, rs_error *err);
bool rs_set_threads(rs_options *options, const char *value, rs_error *err);
