#include "base/sort.h"
#include "cli/experts_plan.h"
#include "cli/grid.h"

enum { USUAL_ROWS = 10 };

static void say(const rs_terminal *term, rs_style style, const char *text)
{
    rs_print_paragraph(term, RS_PLAIN, "", style, text);
}

static const char *ratio_text(const rs_terminal *term, double peak, const rs_layer_plan *layer)
{
    return rs_show_real(term, peak / layer->mean, 3);
}

static int worst_first(const void *a, const void *b, const void *context)
{
    const rs_layer_plan *layers = context, *x = &layers[*(const int32_t *)a],
                        *y = &layers[*(const int32_t *)b];
    return RS_ORDER(y->peak / y->mean, x->peak / x->mean);
}

static void add_copies(const rs_terminal *term, rs_grid *grid, const rs_planned_experts *planned, int32_t row)
{
    int32_t *copies = rs_alloc((size_t)planned->sizes.experts, sizeof *copies), most = 0, copied = 0;
    for (int32_t slot = 0; slot < planned->sizes.slots; slot++) {
        int32_t count = ++copies[planned->experts[row * planned->sizes.slots + slot]];
        copied += count == 2;
        most = (int32_t)rs_max(most, count);
    }
    free(copies);
    rs_grid_add(grid, rs_show_int(term, copied));
    rs_grid_add(grid, rs_show_int(term, most));
}

static void print_layers(const rs_terminal *term, const rs_question *question, const rs_expert_plan *plan)
{
    const rs_planned_experts *planned = &plan->planned;
    RS_VEC(int32_t) rows = {0};
    for (int32_t row = 0; row < planned->row_count; row++)
        if (!isnan(planned->layers[row].mean))
            RS_PUSH(rows, row);
    RS_SORT(rows, worst_first, planned->layers);
    size_t most = question->top == RS_TOP_UNSET ? USUAL_ROWS : question->top, shown = 0;
    static const char *const headings[] = {"Layer",       "Max/mean\nnow", "Max/mean\nplanned",
                                           "With\nEPLB",  "Lower\nbound",  "Experts\ncopied",
                                           "Most\ncopies"};
    rs_grid grid = {.term = term, .key_count = 1};
    for (size_t i = 0; i < RS_COUNT(headings); i++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[i]);
    for (; shown < rows.count && shown < most; shown++) {
        int32_t row = rows.at[shown];
        const rs_layer_plan *layer = &planned->layers[row];
        rs_grid_add(&grid, rs_show_int(term, plan->source->layer_of_row[row]));
        rs_grid_add(&grid, rs_show_real(term, plan->planned.layers_before[row].imbalance, 3));
        rs_grid_add(&grid, ratio_text(term, layer->peak, layer));
        rs_grid_add(&grid, ratio_text(term, layer->eplb_peak, layer));
        rs_grid_add(&grid, ratio_text(term, layer->bound, layer));
        add_copies(term, &grid, planned, row);
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, shown, rows.count);
    RS_FREE(rows);
}

static void print_outcome(const rs_terminal *term, const rs_expert_plan *plan)
{
    const rs_layer_plan *total = &plan->planned.total;
    double before = plan->planned.imbalance_before, gain = rs_expert_plan_gain(plan);
    const char *after = ratio_text(term, total->peak, total), *change = rs_show_percent(term, fabs(gain));
    const char *from = rs_show_real(term, before, 3);
    say(term, RS_BOLD,
        isnan(before) ? RS_SAY(term, "The plan's imbalance is %s.", after)
        : gain >= 0
            ? RS_SAY(term, "The plan takes the imbalance from %s to %s: the busiest devices get %s less.",
                     from, after, change)
            : RS_SAY(term, "The plan takes the imbalance from %s to %s: the busiest devices get %s more.",
                     from, after, change));
    say(term, RS_PLAIN,
        RS_SAY(term, "EPLB's method gives %s, and no placement of these sizes is below %s.",
               ratio_text(term, total->eplb_peak, total), ratio_text(term, total->bound, total)));
    if (plan->table_path)
        say(term, RS_PLAIN, RS_SAY(term, "The deployment table is in %s.", plan->table_path));
    else
        rs_print_hint(term, RS_LABEL(term, "-o FILE writes the deployment table."));
}

void rs_print_expert_plan(const rs_terminal *term, const rs_question *question, const rs_expert_plan *plan)
{
    if (!plan->source)
        return;
    rs_plan_sizes sizes = plan->planned.sizes;
    rs_print_heading(term, RS_LABEL(term, "Plan, with the least even layers first"));
    say(term, RS_DIM,
        RS_SAY(term, "%d experts and %d redundant copies in %d slots: %d devices with %d each.",
               sizes.experts, sizes.slots - sizes.experts, sizes.slots, sizes.devices,
               sizes.slots / sizes.devices));
    if (sizes.nodes > 1)
        say(term, RS_DIM,
            RS_SAY(term, "Each of the %d groups stays on one of the %d nodes.", sizes.groups, sizes.nodes));
    print_layers(term, question, plan);
    fputc('\n', term->file);
    print_outcome(term, plan);
    if (sizes.slots == sizes.experts && sizes.devices > sizes.nodes)
        rs_print_hint(term, RS_SAY(term, "No slot is spare; --slots %d gives each device one for a copy.",
                                   sizes.slots + sizes.devices));
}
