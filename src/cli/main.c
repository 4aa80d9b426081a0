#include "base/clock.h"
#include "base/open_files.h"
#include "base/unfinished.h"
#include "base/version.h"
#include "cli/fabric_options.h"
#include "cli/help.h"
#include "cli/log_print.h"
#include "cli/options.h"
#include "cli/profile_load.h"

#include <errno.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_GATE };

/* A profile of one rank needs no --rank. */
static bool find_only_rank(rs_options *options, rs_log *log, rs_error *err)
{
    rs_cluster cluster;
    rs_request request = options->request;
    request.parts = 0;
    request.only_rank = RS_IDENTITIES_ONLY;
    bool ok = rs_load_profile(request, &cluster, log, err);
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
    question.fabric = &options->fabric;
    if (!rs_load_fabric_inputs(options, log, err))
        return false;
    if (!options->request.paths.count)
        return command->run_alone(options, &question, term, err);
    if (command->reads_for_itself)
        return command->run(options, &question, term, err);
    question.cluster = &cluster;
    rs_strategy given;
    if (!rs_strategy_parse(options->strategy, options->strategy_order, &given, err))
        return false;
    /* `ops` reads one rank, which shows nothing of the rest. */
    double started = rs_seconds_now();
    rs_log reading = {0};
    bool ok = rs_load_profile(options->request, &cluster, &reading, err);
    if (!ok && err->kind == RS_ERR_ABSENT && command == &rs_incast_command &&
        rs_load_paths_as_counters(options, log, err)) {
        rs_log_free(&reading);
        rs_cluster_free(&cluster);
        question.cluster = NULL;
        return command->run_alone(options, &question, term, err);
    }
    rs_log_adopt(log, &reading);
    rs_log_free(&reading);
    double read = rs_seconds_now();
    ok = ok &&
         (command == &rs_ops_command ||
          rs_settle_strategy(&options->request.paths, &given, options->strategy || options->strategy_order,
                             &cluster, log, err)) &&
         command->run(options, &question, term, err);
    if (ok && options->timing)
        fprintf(stderr, "ringside: read in %.3f s, analysed in %.3f s\n", read - started,
                rs_seconds_now() - read);
    if (ok && !options->json)
        rs_print_notes(term, log);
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
        puts("ringside " RS_VERSION);
    else if (ok && options.help)
        rs_print_help(&out, options.command);
    else if (ok)
        ok = rs_claim_open_files(&err) && answer(&options, &out, &log, &err);

    if (fflush(stdout) != 0 || ferror(stdout))
        ok = rs_fail(&err, RS_ERR_INPUT, "cannot write the output: %s", strerror(errno));
    rs_print_warnings(&errors, &log);
    if ((ok || err.kind == RS_ERR_GATE) && options.strict && log.warnings.count)
        ok = rs_fail(&err, RS_ERR_INPUT, "%zu warning%s, and --strict allows none", log.warnings.count,
                     rs_plural(log.warnings.count));
    if (!ok) {
        rs_unfinished_remove_all();
        rs_print_message(&errors, RS_RED, "ringside: ", err.message);
    }
    rs_options_free(&options);
    rs_log_free(&log);
    rs_arena_free(&arena);
    return ok                         ? EXIT_DONE
           : err.kind == RS_ERR_USAGE ? EXIT_USAGE
           : err.kind == RS_ERR_GATE  ? EXIT_GATE
                                      : EXIT_FAILED;
}
