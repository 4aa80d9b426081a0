/* Completion scripts for bash, zsh and fish, from the tables of commands and options. */
#include "cli/help.h"

enum { BASH, ZSH, FISH };

static const rs_choice shells[] = {{BASH, {"bash"}}, {ZSH, {"zsh"}}, {FISH, {"fish"}}, {0}};

static const char *join(rs_arena *arena, const char *list, const char *separator, const char *item)
{
    return rs_arena_format(arena, "%s%s%s", list, *list ? separator : "", item);
}

static const char *command_names(rs_arena *arena, const char *separator, const rs_command *left_out)
{
    const char *names = "";
    for (const rs_command *const *command = rs_commands; *command; command++)
        if (*command != left_out)
            names = join(arena, names, separator, (*command)->name);
    return names;
}

static const char *choice_words(rs_arena *arena, const rs_choice *choices)
{
    const char *words = "";
    for (; choices && choices->names[0]; choices++)
        words = join(arena, words, " ", choices->names[0]);
    return words;
}

/* The choices, and the literal parts of a value name such as "N|all". */
static const char *value_words(rs_arena *arena, const rs_option *option)
{
    const char *words = choice_words(arena, option->choices);
    rs_str rest = rs_str_of(option->value_name), part;
    while (!option->choices && rs_str_split(&rest, '|', &part))
        if (part.len && *part.at == rs_lower(*part.at))
            words = join(arena, words, " ", rs_arena_copy(arena, part));
    return words;
}

static bool takes_file(const rs_option *option)
{
    return strstr(option->value_name, "PATH") || strstr(option->value_name, "FILE") ||
           strstr(option->value_name, "DIR");
}

/* What a command takes in place of paths, or NULL. */
static const char *argument_words(rs_arena *arena, const rs_command *command)
{
    return command == &rs_completion_command ? choice_words(arena, shells) : command->run ? NULL : "";
}

/* The first sentence, between single quotes, with a backslash before each character of `special`. */
static void put_description(FILE *file, const char *text, const char *special)
{
    for (; *text && !(text[0] == '.' && (!text[1] || text[1] == ' ')); text++) {
        if (*text == '\'')
            fputs("'\\''", file);
        else
            fprintf(file, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void put_bash_command(FILE *file, const rs_command *command, rs_arena *arena)
{
    const char *names = "", *arguments = argument_words(arena, command);
    fprintf(file, "    %s)\n        case $previous in\n", command->name);
    for (const rs_option *option = rs_help_options(arena, command); option->name; option++) {
        names = join(arena, names, " ", option->name);
        if (option->value_name && takes_file(option))
            fprintf(file, "        %s) files=yes ;;\n", option->name);
        else if (option->value_name)
            fprintf(file, "        %s) words='%s' ;;\n", option->name, value_words(arena, option));
    }
    fprintf(file, "        *) options='%s' %s ;;\n        esac\n        ;;\n", names,
            arguments ? rs_arena_format(arena, "words='%s'", arguments) : "files=yes");
}

static void put_bash(FILE *file, rs_arena *arena)
{
    fprintf(file,
            "_ringside() {\n"
            "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
            "    local command= word words= options= files=\n"
            "    # Bash makes three words of --option=value.\n"
            "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
            "    [[ $current != = ]] || current=\n"
            "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
            "        case $word in %s) command=$word && break ;; esac\n"
            "    done\n"
            "    case ${command:-analyze} in\n",
            command_names(arena, " | ", NULL));
    for (const rs_command *const *command = rs_commands; *command; command++)
        put_bash_command(file, *command, arena);
    fprintf(file,
            "    esac\n"
            "    [[ $COMP_CWORD != 1 ]] || words='%s'\n"
            "    [[ $options && $current == -* ]] && words=$options files=\n"
            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
            "    [[ $files ]] || return 0\n"
            "    compopt -o default -o filenames 2>/dev/null\n"
            "    # Bash offers files by itself only when nothing else matches.\n"
            "    ((${#COMPREPLY[@]})) && mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "
            "\"$current\")\n"
            "    return 0\n"
            "}\n"
            "complete -F _ringside ringside\n",
            command_names(arena, " ", NULL));
}

static void put_zsh_command(FILE *file, const rs_command *command, rs_arena *arena)
{
    fprintf(file, "    %s)\n        _arguments -S \\\n", command->name);
    for (const rs_option *option = rs_help_options(arena, command); option->name; option++) {
        fprintf(file, "            '%s%s%s[", option->value_name ? "*" : "", option->name,
                option->value_name ? "=" : "");
        put_description(file, option->help, "[]:\\");
        if (!option->value_name) {
            fputs("]' \\\n", file);
            continue;
        }
        const char *words = value_words(arena, option);
        fputs("]:", file);
        put_description(file, option->value_name, ":\\");
        fprintf(file, ":%s' \\\n",
                takes_file(option) ? "_files"
                : *words           ? rs_arena_format(arena, "(%s)", words)
                                   : " ");
    }
    const char *arguments = argument_words(arena, command);
    fprintf(file, "            '%s'\n        ;;\n",
            arguments ? rs_arena_format(arena, "1:argument:(%s)", arguments) : "*:path:_files");
}

static void put_zsh(FILE *file, rs_arena *arena)
{
    fputs("#compdef ringside\n_ringside() {\n"
          "    if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n        local -a names=(\n",
          file);
    for (const rs_command *const *command = rs_commands; *command; command++) {
        fprintf(file, "            '%s:", (*command)->name);
        put_description(file, (*command)->purpose, "\\");
        fputs("'\n", file);
    }
    fprintf(file,
            "        )\n"
            "        _alternative 'commands:command:{_describe command names}' 'files:path:_files'\n"
            "        return\n"
            "    fi\n"
            "    local command=analyze\n"
            "    case $words[2] in %s) command=$words[2] && shift words && ((CURRENT--)) ;; esac\n"
            "    case $command in\n",
            command_names(arena, " | ", NULL));
    for (const rs_command *const *command = rs_commands; *command; command++)
        put_zsh_command(file, *command, arena);
    fputs("    esac\n}\n"
          "# It may be loaded from $fpath or sourced.\n"
          "if [[ $funcstack[1] == _ringside ]]; then _ringside \"$@\"; else compdef _ringside ringside; fi\n",
          file);
}

static void put_fish_command(FILE *file, const rs_command *command, rs_arena *arena)
{
    fprintf(file, "complete -c ringside -n __fish_use_subcommand -a %s -d '", command->name);
    put_description(file, command->purpose, "\\");
    fputs("'\n", file);
    bool is_default = command == &rs_analyze_command;
    const char *start = rs_arena_format(arena, "complete -c ringside -n '%s__fish_seen_subcommand_from %s'",
                                        is_default ? "not " : "",
                                        is_default ? command_names(arena, " ", command) : command->name);
    const char *arguments = argument_words(arena, command);
    if (arguments)
        fprintf(file, "%s -f -a '%s'\n", start, arguments);
    for (const rs_option *option = rs_help_options(arena, command); option->name; option++) {
        bool is_long = option->name[1] == '-';
        fprintf(file, "%s -%c %s", start, is_long ? 'l' : 's', option->name + 1 + is_long);
        if (option->value_name && takes_file(option))
            fputs(" -r -F", file);
        else if (option->value_name)
            fprintf(file, " -x -a '%s'", value_words(arena, option));
        fputs(" -d '", file);
        put_description(file, option->help, "\\");
        fputs("'\n", file);
    }
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    (void)question;
    int shell = BASH;
    if (options->request.paths.count != 1)
        return rs_fail(err, RS_ERR_USAGE, "name one shell: %s", rs_choices_text(term->arena, shells));
    if (!rs_choose(shells, options->request.paths.at[0], &shell, err))
        return false;
    if (shell == BASH)
        put_bash(term->file, term->arena);
    if (shell == ZSH)
        put_zsh(term->file, term->arena);
    for (const rs_command *const *command = rs_commands; shell == FISH && *command; command++)
        put_fish_command(term->file, *command, term->arena);
    return true;
}

const rs_command rs_completion_command = {
    .name = "completion",
    .synopsis = "SHELL",
    .purpose = "Write the script that completes commands and options in a shell.",
    .inputs = "SHELL is bash, zsh or fish.",
    .bit = RS_FOR_MANUALS,
    .examples = {"completion bash >> ~/.bash_completion",
                 "completion fish > ~/.config/fish/completions/ringside.fish"},
    .reads_for_itself = true,
    .run = run,
    .run_alone = run,
};
