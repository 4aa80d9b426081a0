#include "base/unfinished.h"
#include "cli/dump_options.h"
#include "cli/log_print.h"
#include "cli/simulate_options.h"
#include "serve/server.h"

#include <unistd.h>

static void print_outcome(const rs_log *log, const rs_error *failure, const void *errors)
{
    rs_print_warnings(errors, log);
    rs_print_message(errors, failure ? RS_RED : RS_DIM, "ringside: ",
                     failure ? failure->message : "the profile is read; Ctrl-C stops the server");
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_terminal errors = rs_terminal_of(stderr, true, RS_ENGLISH, question->arena);
    rs_server *server =
        rs_server_open(&(rs_server_settings){.request = &options->request,
                                             .benchmarks = &options->benchmarks,
                                             .unbalanced = &options->experts.unbalanced,
                                             .balanced = &options->experts.balanced,
                                             .fabric = question->fabric,
                                             .fabric_log = question->log,
                                             .strategy = options->strategy,
                                             .order = options->strategy_order,
                                             .host = options->host,
                                             .port = options->has_port ? options->port : RS_PORT_UNSET,
                                             .wants_token = options->token,
                                             .on_read = print_outcome,
                                             .context = &errors},
                       err);
    if (!server)
        return false;
    fprintf(term->file, "%s\n", rs_server_url(server));
    fflush(term->file);
    bool was_readable = rs_server_run(server);
    if (!rs_server_close(server)) {
        rs_unfinished_remove_all();
        _exit(was_readable ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return was_readable || rs_fail(err, RS_ERR_INPUT, "the profile could not be served");
}

static bool set_port(rs_options *options, const char *value, rs_error *err)
{
    options->has_port = true;
    return rs_parse_number(rs_str_of(value), 0, UINT16_MAX, &options->port, err);
}

/* Dumps of expert load need no profile beside them. */
static bool check_paths(rs_options *options, rs_error *err)
{
    return options->request.paths.count || rs_names_dumps(options) ||
           rs_fail(err, RS_ERR_USAGE,
                   "give a profile's folder or files, as in `ringside %s`; see `ringside --help`",
                   options->command->examples[0]);
}

static const rs_option own_options[] = {
    {"--port", "N", RS_FOR_SERVE,
     "Listen on this port, or with 0 on any free one; by default 7464 if it is free", .set = set_port},
    {"--host", "ADDRESS", RS_FOR_SERVE,
     "Listen on this address instead of 127.0.0.1; off loopback, a token is required",
     .field = offsetof(rs_options, host)},
    {"--token", NULL, RS_FOR_SERVE, "Require a token on loopback too, to keep out the machine's other users",
     .field = offsetof(rs_options, token)},
    {0},
};

const rs_command rs_serve_command = {
    .name = "serve",
    .synopsis = "PATH...",
    .purpose = "The findings and the summary, or benchmark results, as a page in the browser. The first line "
               "of output is its URL.",
    .bit = RS_FOR_SERVE,
    .examples = {"serve ./profiles", "serve ./new --baseline ./old --port 0 --token", "serve ./results",
                 "serve ./profiles --benchmark ./results --expert-load ./dumps"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = check_paths,
    .run = run,
    .run_alone = run,
};
