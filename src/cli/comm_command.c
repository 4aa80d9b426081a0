#include "cli/comm_print.h"

static bool run_matrix(const rs_options *options, const rs_question *question, const rs_terminal *term,
                       rs_error *err)
{
    static const rs_link_order link_orders[] = {[RS_WAITING_BY_RANK] = RS_LINKS_BY_RANK,
                                                [RS_WAITING_BY_BANDWIDTH] = RS_LINKS_BY_BANDWIDTH,
                                                [RS_WAITING_BY_SIZE] = RS_LINKS_BY_SIZE,
                                                [RS_WAITING_BY_TIME] = RS_LINKS_BY_TIME};
    rs_matrix matrix;
    bool ok = rs_view_matrix(question, options->group, link_orders[options->order], &matrix, err);
    if (ok && options->json)
        rs_matrix_json(question, &matrix, term->file);
    else if (ok)
        rs_print_matrix(options, question, term, &matrix);
    rs_matrix_free(&matrix);
    return ok;
}

static bool run_waiting(const rs_options *options, const rs_question *question, const rs_terminal *term,
                        rs_error *err)
{
    rs_waiting_view view = {0};
    rs_benchmarks benchmarks = {0};
    bool compares = options->benchmarks.paths.count;
    bool ok = !compares || rs_load_benchmarks(&options->benchmarks, &benchmarks, question->log, err) ||
              rs_wrap(err, "--benchmark");
    ok = ok && rs_view_waiting(question, options->group, (rs_waiting_order)options->order,
                               compares ? &benchmarks : NULL, &view, err);
    if (ok && options->json)
        rs_waiting_json(question, &view, term->file);
    else if (ok)
        rs_print_waiting(options, question, term, &view);
    rs_waiting_view_free(&view);
    rs_benchmarks_free(&benchmarks);
    return ok;
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    return rs_question_check_step(question, err) &&
           (options->matrix ? run_matrix : run_waiting)(options, question, term, err);
}

static bool finish_options(rs_options *options, rs_error *err)
{
    options->request.parts = options->matrix ? RS_MATRIX_PARTS : RS_TRAFFIC_PARTS;
    if (options->matrix && options->benchmarks.paths.count)
        return rs_fail(err, RS_ERR_USAGE,
                       "--benchmark compares collectives, not links, so leave out --matrix");
    return !options->matrix || options->order <= RS_WAITING_BY_TIME ||
           rs_fail(err, RS_ERR_USAGE, "--order-by: links are ordered by rank, bandwidth, size or time");
}

static const rs_choice orders[] = {
    {RS_WAITING_BY_RANK, {"rank", "start"}},   {RS_WAITING_BY_BANDWIDTH, {"bandwidth", "gb_per_s"}},
    {RS_WAITING_BY_SIZE, {"size", "bytes"}},   {RS_WAITING_BY_TIME, {"time"}},
    {RS_WAITING_BY_WAIT, {"wait", "waiting"}}, {RS_WAITING_BY_TRANSFER, {"transfer"}},
    {RS_WAITING_BY_LATENESS, {"late"}},        {0},
};

const rs_command rs_comm_command = {
    .name = "comm",
    .synopsis = "PATH...",
    .purpose = "Waiting against transfer for each group, rank and operation, and why transfers are slow; "
               "with --matrix, the links from "
               "rank to rank.",
    .bit = RS_FOR_COMM,
    .orders = orders,
    .examples = {"comm ./profiles", "comm ./profiles --group dp --order-by wait --top 10",
                 "comm ./profiles --matrix --order-by bandwidth --top 10",
                 "comm ./profiles --matrix --ranks 5 --json"},
    .finish_options = finish_options,
    .run = run,
};
