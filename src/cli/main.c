#include "analyze/strategy/strategy.h"
#include "base/names.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/progress_bar.h"
#include "read/load.h"

#include <errno.h>
#include <time.h>

#define VERSION "0.1.0"

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool load(rs_request request, rs_cluster *cluster, rs_log *log, rs_error *err)
{
    rs_progress progress = {0};
    rs_progress_bar *bar = rs_progress_bar_start(&progress);
    request.progress = bar ? &progress : NULL;
    bool ok = rs_load(&request, cluster, log, err);
    rs_progress_bar_stop(bar);
    return ok;
}

/* A profile of one rank needs no --rank. */
static bool find_only_rank(rs_options *options, rs_log *log, rs_error *err)
{
    rs_cluster cluster;
    rs_request request = options->request;
    request.parts = 0;
    request.only_rank = RS_IDENTITIES_ONLY;
    bool ok = load(request, &cluster, log, err);
    if (ok && cluster.ranks.count > 1)
        ok = rs_fail(err, RS_ERR_USAGE, "choose a rank with --rank; the profile has ranks %s",
                     rs_ranks_text(&cluster, &cluster.arena));
    if (ok) {
        options->rank = cluster.ranks.at[0].id;
        rs_log_free(log);
    }
    rs_cluster_free(&cluster);
    return ok;
}

static const char *entry_text(rs_arena *arena, const rs_log_entry *entry)
{
    return entry->path ? rs_arena_format(arena, "%s: %s", entry->path, entry->message) : entry->message;
}

/* A thousand ranks tend to have one thing to say. */
static void print_notes(const rs_terminal *term, const rs_log *log)
{
    if (log->notes.count)
        rs_print_heading(term, RS_LABEL(term, "Notes"));
    rs_names kinds = {.arena = term->arena};
    RS_EACH (const rs_log_entry, note, log->notes) {
        size_t others = 0;
        if (!rs_names_add_new(&kinds, rs_str_of(note->kind)))
            continue;
        RS_EACH (const rs_log_entry, other, log->notes)
            others += other != note && strcmp(other->kind, note->kind) == 0;
        /* Further lines of a note that has no path are settings to paste, and so are never wrapped. */
        rs_str lines = rs_str_of(entry_text(term->arena, note)), line = lines;
        if (note->path || !rs_str_split(&lines, '\n', &line))
            lines.len = 0;
        const char *text = rs_arena_copy(term->arena, line);
        rs_print_paragraph(
            term, RS_PLAIN, "- ", RS_PLAIN,
            others ? rs_arena_format(term->arena, "%s (and %zu more like it; --json lists all)", text, others)
                   : text);
        while (lines.len && rs_str_split(&lines, '\n', &line)) {
            rs_print(term, RS_DIM, rs_arena_format(term->arena, "    %.*s", (int)line.len, line.at));
            fputc('\n', term->file);
        }
    }
    rs_names_free(&kinds);
}

/* One line each, never wrapped, so that paths can be copied and logs searched. */
static void print_message(const rs_terminal *term, rs_style style, const char *lead, const char *text)
{
    rs_print(term, style, lead);
    rs_print(term, RS_PLAIN, text);
    fputc('\n', term->file);
}

static void print_warnings(const rs_terminal *term, const rs_log *log)
{
    enum { MOST_SHOWN = 20 };
    size_t count = log->warnings.count;
    for (size_t i = 0; i < count; i++) {
        /* The last ones are about the whole cluster. */
        if (i < MOST_SHOWN || !log->warnings.at[i].path)
            print_message(term, RS_YELLOW,
                          "ringside: warning: ", entry_text(term->arena, &log->warnings.at[i]));
    }
    if (count > MOST_SHOWN)
        print_message(term, RS_YELLOW, "ringside: ",
                      rs_arena_format(term->arena, "%zu warnings in all; --json lists every one", count));
}

static bool answer(rs_options *options, const rs_terminal *term, rs_log *log, rs_error *err)
{
    const rs_command *command = options->command;
    if (command == &rs_ops_command && options->rank == RS_NO_RANK && !find_only_rank(options, log, err))
        return false;
    options->request.only_rank = command == &rs_ops_command ? options->rank : RS_EVERY_RANK;

    rs_cluster cluster;
    rs_question question = options->question;
    question.arena = term->arena;
    question.log = log;
    if (!options->request.paths.count)
        return command->run_alone(options, &question, term, err);
    question.cluster = &cluster;
    rs_strategy given;
    if (!rs_strategy_parse(options->strategy, options->strategy_order, &given, err))
        return false;
    /* `ops` reads one rank, which shows nothing of the rest. */
    double started = seconds_now();
    bool ok = load(options->request, &cluster, log, err);
    double read = seconds_now();
    ok = ok && (command == &rs_ops_command || rs_apply_strategy(&cluster, &given, log, err)) &&
         command->run(options, &question, term, err);
    if (ok && options->timing)
        fprintf(stderr, "ringside: read in %.3f s, analysed in %.3f s\n", read - started,
                seconds_now() - read);
    if (ok && !options->json)
        print_notes(term, log);
    rs_cluster_free(&cluster);
    return ok;
}

int main(int argc, char **argv)
{
    static char output_buffer[1 << 16];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    rs_arena arena = {0};
    rs_log log = {0};
    rs_error err;
    rs_options options;
    bool ok = rs_options_parse(argc, argv, &options, &err);
    rs_terminal out = rs_terminal_of(stdout, options.wide, options.question.language, &arena);
    rs_terminal errors = rs_terminal_of(stderr, true, RS_ENGLISH, &arena);
    if (ok && options.version)
        puts("ringside " VERSION);
    else if (ok && options.help)
        rs_print_help(&out, options.command);
    else if (ok)
        ok = answer(&options, &out, &log, &err);

    if (fflush(stdout) != 0 || ferror(stdout))
        ok = rs_fail(&err, RS_ERR_INPUT, "cannot write the output: %s", strerror(errno));
    print_warnings(&errors, &log);
    if (ok && options.strict && log.warnings.count)
        ok = rs_fail(&err, RS_ERR_INPUT, "%zu warning%s, and --strict allows none", log.warnings.count,
                     rs_plural(log.warnings.count));
    if (!ok)
        print_message(&errors, RS_RED, "ringside: ", err.message);
    rs_options_free(&options);
    rs_log_free(&log);
    rs_arena_free(&arena);
    return ok ? EXIT_DONE : err.kind == RS_ERR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}
