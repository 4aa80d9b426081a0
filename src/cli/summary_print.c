#include "cli/summary_print.h"

#include "base/text.h"
#include "cli/grid.h"
#include "cli/verdict_print.h"
#include "view/strategy.h"

enum { MOST_ROWS = 32, MOST_ADVICE = 9, LONGEST_LIST = 40 };

static const char *const headings[RS_FIGURE_COUNT] = {
    [RS_PREPARING] = "Preparing",
    [RS_COMPUTING] = "Total\ncomputing",
    [RS_PURE_COMPUTING] = "Pure\ncomputing",
    [RS_OVERLAPPED] = "Comm\noverlapped",
    [RS_NOT_OVERLAPPED] = "Comm not\noverlapped",
    [RS_FREE_TIME] = "Free",
    [RS_STAGE] = "Stage\ntime",
    [RS_BUBBLE] = "Bubble\ntime",
    [RS_TOTAL] = "Total\ntime",
};

typedef struct {
    const rs_terminal *term;
    const rs_question *question;
    const rs_summary *summary;
    const char *unit;
    double unit_ns;
    int decimals;
} page;

static const char *show_time(const page *p, int64_t ns)
{
    return rs_show_scaled(p->term, ns, p->unit_ns, p->decimals);
}

static void print_fact(const rs_terminal *term, const char *label, const char *value)
{
    enum { LABEL_WIDTH = 11 };
    label = RS_LABEL(term, label);
    rs_print_paragraph(
        term, RS_DIM,
        rs_arena_format(term->arena, "%s%*s", label, LABEL_WIDTH - (int)rs_text_width(rs_str_of(label)), ""),
        RS_PLAIN, value);
}

static void print_info(const page *p)
{
    const rs_terminal *term = p->term;
    const rs_cluster *cluster = p->question->cluster;
    const char *steps = rs_steps_text(cluster, term->arena),
               *ranks = RS_SAY(term, cluster->ranks.count == 1 ? "rank %s" : "ranks %s",
                               rs_ranks_text(cluster, term->arena));
    print_fact(term, "Format", rs_format_name(cluster->format));
    print_fact(term, "Devices",
               (size_t)cluster->world_size > cluster->ranks.count
                   ? RS_SAY(term, "%zu of %d (%s)", cluster->ranks.count, cluster->world_size, ranks)
                   : RS_SAY(term, "%zu (%s)", cluster->ranks.count, ranks));
    print_fact(term, "Steps",
               *steps ? rs_arena_format(term->arena, "%zu (%s)", cluster->step_ids.count, steps)
                      : RS_LABEL(term, "none marked; the whole capture counts as one"));
    print_fact(term, "Data size", rs_show_bytes(term, cluster->data_bytes));
    print_fact(term, "Duration", rs_show_duration(term, rs_profile_duration_ns(cluster)));
    print_fact(term, "Parallel", rs_strategy_line(p->question));
}

static const char *title(const page *p, const char *subject, bool each_step)
{
    const rs_terminal *term = p->term;
    const rs_question *question = p->question;
    int64_t step =
        question->selection.one_step ? question->selection.step : question->cluster->step_ids.at[0];
    const char *scope = RS_LABEL(term, "mean per step");
    if (each_step)
        scope = RS_LABEL(term, "each step");
    else if (question->selection.one_step || question->cluster->step_ids.count == 1)
        scope = rs_known(step) ? RS_SAY(term, "step %s", rs_show_int(term, step))
                               : RS_LABEL(term, "whole capture");
    return rs_arena_format(term->arena, "%s, %s (%s)", RS_LABEL(term, subject), scope, p->unit);
}

static rs_grid begin_table(const page *p, bool each_step)
{
    rs_grid grid = {.term = p->term};
    rs_grid_add_column(&grid, RS_NUMBER, "Rank");
    if (each_step)
        rs_grid_add_column(&grid, RS_NUMBER, "Step");
    grid.key_count = grid.columns.count;
    for (int figure = 0; figure <= RS_FREE_TIME; figure++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[figure]);
    rs_grid_add_column(&grid, RS_NUMBER, headings[RS_TOTAL]);
    rs_grid_add_column(&grid, RS_NUMBER, "Comp.\nratio");
    rs_grid_add_column(&grid, RS_NUMBER, "Comm\nratio");
    rs_grid_add_column(&grid, RS_NUMBER, headings[RS_STAGE]);
    rs_grid_add_column(&grid, RS_NUMBER, headings[RS_BUBBLE]);
    return grid;
}

static void add_row(const page *p, rs_grid *grid, const rs_breakdown *row)
{
    rs_grid_add(grid, rs_arena_format(p->term->arena, "%s%d", row->incomplete ? "*" : "", row->rank));
    if (grid->key_count > 1)
        rs_grid_add(grid, rs_show_int(p->term, row->step));
    for (int figure = 0; figure <= RS_FREE_TIME; figure++)
        rs_grid_add(grid, show_time(p, row->ns[figure]));
    rs_grid_add(grid, show_time(p, row->ns[RS_TOTAL]));
    rs_grid_add(grid, rs_show_percent(p->term, rs_breakdown_ratio(row, RS_COMPUTING)));
    rs_grid_add(grid, rs_show_percent(p->term, rs_breakdown_ratio(row, RS_NOT_OVERLAPPED)));
    rs_grid_add(grid, show_time(p, row->ns[RS_STAGE]));
    rs_grid_add(grid, show_time(p, row->ns[RS_BUBBLE]));
}

static void print_ranks(const page *p, size_t count, rs_step_display steps)
{
    const rs_summary *summary = p->summary;
    bool each_step =
        summary->rows.count > summary->selected_ranks &&
        (steps == RS_STEPS_EACH || (steps == RS_STEPS_UNSET && summary->rows.count <= MOST_ROWS));
    rs_print_heading(p->term, title(p, "Time breakdown", each_step));
    rs_grid grid = begin_table(p, each_step);
    for (size_t i = 0; i < count; i++) {
        const rs_rank_summary *rank = &summary->ranks.at[i];
        for (size_t row = 0; row < (each_step ? rank->row_count : 1); row++)
            add_row(p, &grid, each_step ? &summary->rows.at[rank->first_row + row] : &rank->mean);
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(p->term, count, summary->selected_ranks);
}

static void print_distribution(const page *p)
{
    static const char *const labels[RS_FIGURE_COUNT] = {
        "Preparing", "Total computing", "Pure computing", "Comm overlapped", "Comm not overlapped",
        "Free",      "Stage time",      "Bubble time",    "Total time"};
    static const char *const columns[] = {"Min", "at rank", "Median", "95%", "Max", "at rank"};
    rs_print_heading(p->term, title(p, "Distribution over the ranks", false));
    rs_grid grid = {.term = p->term, .key_count = 1};
    rs_grid_add_column(&grid, RS_WORD, "");
    for (size_t c = 0; c < RS_COUNT(columns); c++)
        rs_grid_add_column(&grid, RS_NUMBER, columns[c]);
    for (int figure = 0; figure < RS_FIGURE_COUNT; figure++) {
        const rs_distribution *range = &p->summary->distribution[figure];
        rs_grid_add(&grid, RS_LABEL(p->term, labels[figure]));
        rs_grid_add(&grid, show_time(p, range->least_ns));
        rs_grid_add(&grid, rs_show_index(p->term, range->least_rank));
        rs_grid_add(&grid, show_time(p, range->median_ns));
        rs_grid_add(&grid, show_time(p, range->high_ns));
        rs_grid_add(&grid, show_time(p, range->most_ns));
        rs_grid_add(&grid, rs_show_index(p->term, range->most_rank));
    }
    rs_grid_finish(&grid);
}

static void print_extremes(const page *p)
{
    rs_print_heading(p->term, title(p, "Ranks at the extremes", false));
    rs_grid grid = begin_table(p, false);
    RS_EACH (const rs_rank_summary, rank, p->summary->ranks) {
        bool extreme = false;
        for (const rs_distribution *range = p->summary->distribution;
             range < p->summary->distribution + RS_FIGURE_COUNT; range++)
            extreme |= range->least_ns != range->most_ns &&
                       (range->least_rank == rank->mean.rank || range->most_rank == rank->mean.rank);
        if (extreme || (rank == RS_LAST(p->summary->ranks) && !grid.cells.count))
            add_row(p, &grid, &rank->mean);
    }
    rs_grid_finish(&grid);
    rs_print_hint(
        p->term,
        RS_LABEL(p->term, "For other ranks: --order-by computing --top 10, --ranks 0-7, or --top all."));
}

static void print_stages(const page *p)
{
    static const rs_figure figures[] = {RS_COMPUTING, RS_NOT_OVERLAPPED, RS_FREE_TIME, RS_STAGE, RS_BUBBLE};
    rs_print_heading(p->term, title(p, "Pipeline stages", false));
    rs_grid grid = {.term = p->term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NUMBER, "Stage");
    rs_grid_add_column(&grid, RS_NAME, "Ranks");
    for (size_t f = 0; f < RS_COUNT(figures); f++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[figures[f]]);
    RS_EACH (const rs_stage_summary, stage, p->summary->stages) {
        rs_grid_add(&grid, rs_show_int(p->term, stage->mean.stage));
        rs_grid_add(&grid, rs_rank_list_text(p->term->arena, &stage->ranks, LONGEST_LIST));
        for (size_t f = 0; f < RS_COUNT(figures); f++)
            rs_grid_add(&grid, show_time(p, stage->mean.ns[figures[f]]));
    }
    rs_grid_finish(&grid);
}

static void print_advice(const page *p)
{
    const rs_terminal *term = p->term;
    const rs_advice_list *advice = &p->summary->advice;
    size_t shown = p->question->top == RS_TOP_ALL || advice->items.count < MOST_ADVICE ? advice->items.count
                                                                                       : MOST_ADVICE;
    rs_print_heading(term, RS_LABEL(term, "Advice"));
    for (size_t i = 0; i < shown; i++)
        rs_print_paragraph(term, RS_YELLOW, "! ", RS_PLAIN,
                           rs_advice_message(p->question, &advice->items.at[i]));
    if (shown < advice->items.count)
        rs_print_hint(
            term, RS_SAY(term, "%zu of %zu shown; --top all shows the rest.", shown, advice->items.count));
    if (shown)
        return;
    rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_no_advice_message(p->question, advice));
}

void rs_print_summary(const rs_options *options, const rs_terminal *term, const rs_question *question,
                      const rs_summary *summary, const rs_verdict *verdict)
{
    page *p = &(page){term, question, summary, "us", 1e3, 1};
    if (summary->distribution[RS_TOTAL].most_ns >= 10000000 ||
        summary->distribution[RS_BUBBLE].most_ns >= 10000000)
        *p = (page){term, question, summary, "ms", 1e6, 2};
    bool wants_rows = p->question->top != RS_TOP_UNSET || p->question->selection.ranks.count ||
                      options->steps == RS_STEPS_EACH;
    if (verdict)
        rs_print_verdict(p->term, p->question, verdict);
    print_info(p);
    if (wants_rows || options->has_order || summary->ranks.count <= MOST_ROWS) {
        print_ranks(p, wants_rows || summary->ranks.count < MOST_ROWS ? summary->ranks.count : MOST_ROWS,
                    options->steps);
    } else {
        print_distribution(p);
        print_extremes(p);
    }
    if (summary->stages.count)
        print_stages(p);
    /* The 5% rule alarms on noise, and would only contradict the verdict. */
    if (!verdict)
        print_advice(p);
}
