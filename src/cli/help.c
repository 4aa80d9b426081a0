#include "cli/help.h"

const char rs_purpose_help[] =
    "ringside shows where the time goes in distributed training and inference on Ascend NPUs and GPUs.";
const char rs_paths_help[] =
    "A PATH is a folder, searched to any depth, or a file: Ascend profiler output (TEXT "
    "or DB), cluster_analysis_output, PyTorch traces, gzipped or not, a zip or tar archive of these, or a "
    "pack.";

static bool is_taken(const rs_option *option, const rs_command *command)
{
    return command ? option->commands & command->bit : (option->commands & RS_FOR_ALL) == RS_FOR_ALL;
}

static size_t count_options(const rs_option *table)
{
    size_t count = 0;
    while (table && table[count].name)
        count++;
    return count;
}

const rs_option *rs_help_options(rs_arena *arena, const rs_command *command)
{
    const rs_option *tables[] = {command ? command->own_options : NULL, rs_option_table};
    rs_option *taken =
        rs_arena_alloc(arena, count_options(tables[0]) + count_options(tables[1]) + 1, sizeof *taken);
    rs_option *next = taken;
    for (size_t i = 0; i < RS_COUNT(tables); i++) {
        for (const rs_option *option = tables[i]; option && option->name; option++) {
            if (!is_taken(option, command))
                continue;
            *next = *option;
            if (command && strcmp(option->name, "--order-by") == 0) {
                next->choices = command->orders;
                next->help = rs_arena_format(arena, "%s %s; the first is the default", option->help,
                                             rs_choices_text(arena, command->orders));
            }
            next++;
        }
    }
    *next = (rs_option){0};
    return taken;
}

static void print_entry(const rs_terminal *term, int name_width, const char *name, const char *text)
{
    if (strlen(name) >= (size_t)name_width) {
        fprintf(term->file, "  %s\n", name);
        name = "";
    }
    rs_print_paragraph(term, RS_PLAIN, rs_arena_format(term->arena, "  %-*s ", name_width - 1, name),
                       RS_PLAIN, text);
}

static void print_options(const rs_terminal *term, const rs_command *command)
{
    enum { NAME_WIDTH = 25 };
    for (const rs_option *option = rs_help_options(term->arena, command); option->name; option++)
        print_entry(
            term, NAME_WIDTH,
            rs_arena_format(term->arena, "%s %s", option->name, option->value_name ? option->value_name : ""),
            option->help);
}

static void print_examples(const rs_terminal *term, const rs_command *command, size_t most)
{
    for (size_t i = 0; i < most && i < RS_COUNT(command->examples) && command->examples[i]; i++)
        fprintf(term->file, "  ringside %s\n", command->examples[i]);
}

void rs_print_help(const rs_terminal *term, const rs_command *command)
{
    enum { NAME_WIDTH = 11 };
    rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, command ? command->purpose : rs_purpose_help);
    rs_print_heading(term, "Usage");
    const char *synopsis = command ? command->synopsis : "PATH...";
    fprintf(term->file, "  ringside %s %s%s[OPTIONS]\n", command ? command->name : "[COMMAND]", synopsis,
            *synopsis ? " " : "");
    if (!command || command->run) {
        fputc('\n', term->file);
        rs_print_paragraph(term, RS_PLAIN, "  ", RS_PLAIN,
                           command && command->inputs ? command->inputs : rs_paths_help);
    }
    if (!command) {
        rs_print_heading(term, "Commands");
        for (const rs_command *const *each = rs_commands; *each; each++)
            print_entry(term, NAME_WIDTH, (*each)->name, (*each)->purpose);
    }
    rs_print_heading(term, command ? "Options" : "Options of every command that reads a profile");
    print_options(term, command);
    rs_print_heading(term, "Examples");
    if (command) {
        print_examples(term, command, SIZE_MAX);
        return;
    }
    for (const rs_command *const *each = rs_commands; *each; each++)
        print_examples(term, *each, 1);
    fputc('\n', term->file);
    rs_print_paragraph(
        term, RS_PLAIN, "", RS_PLAIN,
        "`ringside COMMAND --help` has each command's own options. The exit code is 0 when "
        "done, 1 when the input or the run failed, 2 on wrong usage, and 3 when a gate failed.");
}
