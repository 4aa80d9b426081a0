/* The manual page, in roff, from the tables of commands and options. */
#include "base/version.h"
#include "cli/help.h"

typedef struct {
    const char *name, *meaning;
} entry;

static const entry exit_codes[] = {{"0", "Done, perhaps with warnings."},
                                   {"1", "The input or the run failed, or --strict met a warning."},
                                   {"2", "Wrong usage."},
                                   {"3", "A gate failed."},
                                   {0}};

static const entry variables[] = {
    {"COLUMNS", "The width of the text, in place of the terminal's."},
    {"NO_COLOR", "Turns colour off."},
    {"TMPDIR", "Where temporary folders are made; by default /tmp."},
    {"XDG_STATE_HOME", "Saved strategies are in ringside/strategies below it; by default ~/.local/state."},
    {0}};

/* Hyphens and quotes are escaped too, so that what a reader copies can be typed. */
static void put_text(FILE *file, const char *text)
{
    if (*text == '.')
        fputs("\\&", file);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '~'  ? "\\(ti"
                             : *text == '^'  ? "\\(ha"
                                             : NULL;
        if (escape)
            fputs(escape, file);
        else
            fputc(*text, file);
    }
}

static void put_line(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    put_text(file, text);
    fputc('\n', file);
}

/* What is typed as it stands is bold, and what the user fills in is italic. */
static void put_usage(FILE *file, const char *literal, const char *variable)
{
    fputs("\\fB", file);
    put_text(file, literal);
    if (variable) {
        fputs("\\fR \\fI", file);
        put_text(file, variable);
    }
    fputs("\\fR\n", file);
}

static void put_entry(FILE *file, const char *name, const char *value_name, const char *meaning)
{
    fputs(".TP\n", file);
    put_usage(file, name, value_name);
    put_line(file, "", meaning);
}

static void put_entries(FILE *file, const char *title, const entry *entries)
{
    put_line(file, ".SH ", title);
    for (; entries->name; entries++)
        put_entry(file, entries->name, NULL, entries->meaning);
}

static void put_command(FILE *file, const rs_command *command, rs_arena *arena)
{
    put_line(file, ".SS ", command->name);
    put_usage(file, rs_arena_format(arena, "ringside %s", command->name),
              rs_arena_format(arena, "%s%s[OPTIONS]", command->synopsis, *command->synopsis ? " " : ""));
    put_line(file, ".PP\n", command->purpose);
    if (command->inputs)
        put_line(file, "", command->inputs);
    for (const rs_option *option = rs_help_options(arena, command); option->name; option++)
        put_entry(file, option->name, option->value_name, option->help);
    fputs(".PP\nExamples:\n.RS\n.nf\n", file);
    for (size_t i = 0; i < RS_COUNT(command->examples) && command->examples[i]; i++)
        put_line(file, "ringside ", command->examples[i]);
    fputs(".fi\n.RE\n", file);
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    (void)options, (void)question, (void)err;
    FILE *file = term->file;
    fputs(".TH RINGSIDE 1 \"\" \"ringside " RS_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
          ".SH NAME\nringside \\- find what slows distributed training\n.SH SYNOPSIS\n",
          file);
    put_usage(file, "ringside", "[COMMAND] PATH... [OPTIONS]");
    put_line(file, ".SH DESCRIPTION\n", rs_purpose_help);
    put_line(file, ".PP\n", rs_paths_help);
    put_line(
        file, ".PP\n",
        "Without a command, analyze runs. Options may stand anywhere, as --top 5 or --top=5, and are never "
        "abbreviated. Results go to stdout; progress, warnings and errors go to stderr.");
    fputs(".SH COMMANDS\n", file);
    for (const rs_command *const *command = rs_commands; *command; command++)
        put_command(file, *command, term->arena);
    put_entries(file, "EXIT STATUS", exit_codes);
    put_entries(file, "ENVIRONMENT", variables);
    put_line(file, ".SH SEE ALSO\n",
             "The pages in share/doc/ringside/docs, below where ringside is installed, define every figure.");
    return true;
}

static bool refuse_paths(rs_options *options, rs_error *err)
{
    return !options->request.paths.count ||
           rs_fail(err, RS_ERR_USAGE,
                   "manual takes no argument; for one command, see `ringside COMMAND --help`");
}

const rs_command rs_manual_command = {
    .name = "manual",
    .synopsis = "",
    .purpose = "Write the manual page, in roff.",
    .bit = RS_FOR_MANUALS,
    .examples = {"manual | man -l -"},
    .finish_options = refuse_paths,
    .run_alone = run,
};
