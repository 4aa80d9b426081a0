#include "base/text.h"
#include "cli/command.h"
#include "cli/grid.h"
#include "view/ops.h"

#include <inttypes.h>

enum { DEFAULT_ROWS = 15 };

static const char *show_us(const rs_terminal *term, int64_t ns)
{
    return rs_show_scaled(term, ns, 1e3, 3);
}

static void print_totals(const rs_terminal *term, const rs_question *question, const rs_ops *ops)
{
    const char *rank = rs_show_int(term, ops->rank->id);
    const char *subject = question->selection.one_step ? RS_SAY(term, "Rank %s, step %s", rank,
                                                                rs_show_int(term, question->selection.step))
                                                       : RS_SAY(term, "Rank %s, sum over all steps", rank);
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, subject);
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Accelerator core");
    rs_grid_add_column(&grid, RS_NUMBER, "Count");
    rs_grid_add_column(&grid, RS_NUMBER, "Duration (us)");
    rs_grid_add_column(&grid, RS_NUMBER, "Utilization");
    RS_EACH (const rs_operator_row, core, ops->cores) {
        rs_grid_add(&grid, core->shared.core ? core->shared.core : RS_LABEL(term, "not recorded"));
        rs_grid_add(&grid, rs_show_int(term, core->count));
        rs_grid_add(&grid, show_us(term, core->duration_ns));
        rs_grid_add(&grid, rs_show_percent(term, rs_ops_utilization(ops, core)));
    }
    if (!ops->cores.count)
        for (size_t c = 0; c < grid.columns.count; c++)
            rs_grid_add(&grid, NULL);
    rs_grid_finish(&grid);
    fputc('\n', term->file);
    rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN,
                       RS_SAY(term, "Communication: %s us not overlapped, %s us overlapped",
                              show_us(term, ops->not_overlapped_ns), show_us(term, ops->overlapped_ns)));
}

/* Shapes, types and formats are too long for columns, and go on a line of their own. */
static void add_tensors(rs_grid *grid, const char *label, const char *shapes, const char *types,
                        const char *formats)
{
    rs_arena *arena = grid->term->arena;
    if (shapes || types || formats)
        rs_grid_add_detail(grid, rs_arena_format(arena, "    %s ", RS_LABEL(grid->term, label)),
                           rs_arena_format(arena, "%s  %s  %s", shapes ? shapes : "-", types ? types : "-",
                                           formats ? formats : "-"));
}

/* The start of "void at::native::gemm<float>(...)" is the same for most GPU kernels. */
static const char *short_name(const rs_terminal *term, const char *name)
{
    if (!name || !rs_str_starts(rs_str_of(name), "void ") ||
        rs_text_width(rs_str_of(name)) <= term->width / 3)
        return name;
    for (const char *c = name += strlen("void "); *c && *c != '<' && (*c != '(' || c == name); c++)
        name = c[0] == ':' && c[1] == ':' ? c + 2 : name;
    return name;
}

static void add_operator(rs_grid *grid, const rs_ops *ops, const rs_operator_row *row, const char *first_cell)
{
    const rs_terminal *term = grid->term;
    const rs_operator *shared = &row->shared;
    rs_grid_add(grid, short_name(term, first_cell));
    rs_grid_add(grid, shared->type);
    if (!shared->communicates)
        rs_grid_add(grid, shared->core);
    rs_grid_add(grid, ops->grouped
                          ? rs_show_int(term, row->count)
                          : rs_show_scaled(term, rs_subtract(shared->start_ns, ops->origin_ns), 1e6, 3));
    rs_grid_add(grid, show_us(term, row->duration_ns));
    if (ops->grouped) {
        rs_grid_add(grid, show_us(term, rs_operator_mean_ns(row)));
        rs_grid_add(grid, show_us(term, row->longest_ns));
    }
    rs_grid_add(grid, show_us(term, row->wait_ns));
    if (!shared->communicates && !ops->grouped)
        rs_grid_add(grid, rs_show_int(term, shared->block_dim));
    add_tensors(grid, "in ", shared->input_shapes, shared->input_types, shared->input_formats);
    add_tensors(grid, "out", shared->output_shapes, shared->output_types, shared->output_formats);
}

static void print_list(const rs_terminal *term, const rs_ops *ops, bool communication)
{
    const rs_operator_list *list = communication ? &ops->communication : &ops->computing;
    rs_print_heading(term, RS_LABEL(term, communication ? "Communication operators" : "Computing operators"));
    if (!list->matching) {
        rs_print_hint(term, RS_LABEL(term, "None."));
        return;
    }
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Name");
    rs_grid_add_column(&grid, RS_NAME, "Type");
    if (!communication)
        rs_grid_add_column(&grid, RS_WORD, "Core");
    rs_grid_add_column(&grid, RS_NUMBER, ops->grouped ? "Count" : "Start\n(ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "Duration\n(us)");
    if (ops->grouped) {
        rs_grid_add_column(&grid, RS_NUMBER, "Mean\n(us)");
        rs_grid_add_column(&grid, RS_NUMBER, "Max\n(us)");
    }
    rs_grid_add_column(&grid, RS_NUMBER, "Wait\n(us)");
    if (!communication && !ops->grouped)
        rs_grid_add_column(&grid, RS_NUMBER, "Block\ndim");
    RS_EACH (const rs_operator_row, row, list->rows)
        add_operator(&grid, ops, row,
                     row->shared.name || !ops->grouped ? row->shared.name : RS_LABEL(term, "(several)"));
    rs_grid_finish(&grid);
    rs_print_top_hint(term, list->rows.count, list->matching);
}

/* Only this rank was read, so the others may well have the step. */
static bool check_step(const rs_question *question, const rs_rank *rank, rs_error *err)
{
    if (rs_question_check_step(question, err))
        return true;
    const char *steps = rs_steps_text(question->cluster, question->arena);
    return *steps && rs_fail(err, RS_ERR_USAGE, "rank %d has no step %" PRId64 "; it has steps %s", rank->id,
                             question->selection.step, steps);
}

static bool run(const rs_options *options, const rs_question *asked, const rs_terminal *term, rs_error *err)
{
    rs_question question = *asked;
    if (question.top == RS_TOP_UNSET && !options->json)
        question.top = DEFAULT_ROWS;
    rs_ops_choice choice = {(rs_operator_kinds)options->kinds,
                            {options->filter, options->core},
                            (rs_operator_grouping)options->grouping,
                            (rs_operator_order)options->order};
    rs_ops ops;
    bool ok =
        rs_view_ops(&question, options->rank, &choice, &ops, err) && check_step(&question, ops.rank, err);
    if (ok && options->json) {
        rs_ops_json(&question, &ops, term->file);
    } else if (ok) {
        print_totals(term, &question, &ops);
        if (choice.kinds != RS_COMMUNICATION_ONLY)
            print_list(term, &ops, false);
        if (choice.kinds != RS_COMPUTING_ONLY)
            print_list(term, &ops, true);
    }
    rs_ops_free(&ops);
    return ok;
}

static const rs_choice orders[] = {
    {RS_ORDER_DURATION, {"duration"}}, {RS_ORDER_START, {"start"}}, {RS_ORDER_WAIT, {"wait"}},
    {RS_ORDER_NAME, {"name"}},         {RS_ORDER_COUNT, {"count"}}, {0},
};

const rs_command rs_ops_command = {
    .name = "ops",
    .synopsis = "PATH... --rank N",
    .purpose = "One rank's totals per accelerator core, and its computing and communication operators.",
    .bit = RS_FOR_OPS,
    .parts = RS_OPS_PARTS,
    .orders = orders,
    .examples = {"ops ./profiles --rank 2 --group-by type",
                 "ops ./profiles --rank 2 --filter matmul --group-by shape",
                 "ops ./profiles --rank 2 --kind communication --order-by start --top all"},
    .run = run,
};
