#include "cli/comm_print.h"
#include "cli/grid.h"

enum { MOST_ROWS = 32, WORST_ROWS = 16, LONGEST_LIST = 30 };

static const char *show_ms(const rs_terminal *term, double ns)
{
    return rs_show_real(term, ns / 1e6, 3);
}

static void add_number_columns(rs_grid *grid, const char *const *headings)
{
    for (; *headings; headings++)
        rs_grid_add_column(grid, RS_NUMBER, *headings);
}

static void add_times(rs_grid *grid, const rs_waiting *figures)
{
    rs_grid_add(grid, show_ms(grid->term, figures->wait_ns));
    rs_grid_add(grid, show_ms(grid->term, figures->transfer_ns));
}

static void add_size(rs_grid *grid, double size_bytes, double transfer_ns)
{
    rs_grid_add(grid, rs_show_bytes(grid->term, rs_whole(size_bytes)));
    rs_grid_add(grid, rs_show_real(grid->term, rs_gb_per_s(size_bytes, transfer_ns), 2));
}

/* A group without a role goes by its name, unless that has a column of its own. */
static void add_group_name(rs_grid *grid, const rs_group *group, bool has_name_column)
{
    rs_arena *arena = grid->term->arena;
    if (!group) {
        rs_grid_add(grid, NULL);
        return;
    }
    const char *word = group->kind || has_name_column ? group->kind : rs_group_title(group, arena);
    rs_grid_add(grid, rs_arena_format(arena, "%s%s[%s]", word ? word : "", word ? " " : "",
                                      rs_rank_list_text(arena, &group->members, LONGEST_LIST)));
}

static void print_groups(const rs_terminal *term, const rs_waiting_view *view, size_t count)
{
    static const char *const headings[] = {"Count",           "Waiting\n(ms)", "Transfer\n(ms)",
                                           "Unmatched\n(ms)", "Data",          "GB/s",
                                           "Latest\nrank",    "Late by\n(ms)", NULL};
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Group");
    rs_grid_add_column(&grid, RS_NAME, "Name");
    add_number_columns(&grid, headings);
    for (const rs_group_waiting *row = view->totals.groups.at; row < view->totals.groups.at + count; row++) {
        add_group_name(&grid, row->group, true);
        rs_grid_add(&grid, row->group ? rs_group_title(row->group, term->arena) : NULL);
        rs_grid_add(&grid, rs_show_int(term, row->mean.call_count));
        add_times(&grid, &row->mean);
        rs_grid_add(&grid, show_ms(term, row->mean.unmatched_ns));
        add_size(&grid, row->size_bytes, row->mean.transfer_ns);
        rs_grid_add(&grid, rs_show_index(term, row->mean.rank));
        rs_grid_add(&grid, show_ms(term, row->mean.rank == RS_NO_RANK ? NAN : row->mean.late_ns));
    }
    rs_grid_finish(&grid);
}

static void print_ranks(const rs_terminal *term, const rs_waiting_view *view, size_t count)
{
    static const char *const headings[] = {
        "Rank",          "Count", "Waiting\n(ms)", "Transfer\n(ms)", "Unmatched\n(ms)", "Times\nlast",
        "Late by\n(ms)", NULL};
    rs_grid grid = {.term = term, .key_count = 1};
    add_number_columns(&grid, headings);
    rs_grid_add_column(&grid, RS_WORD, "");
    for (const rs_waiting *row = view->totals.ranks.at; row < view->totals.ranks.at + count; row++) {
        rs_grid_add(&grid, rs_show_int(term, row->rank));
        rs_grid_add(&grid, rs_show_int(term, row->call_count ? row->call_count : RS_UNKNOWN));
        add_times(&grid, row);
        rs_grid_add(&grid, show_ms(term, row->call_count ? row->unmatched_ns : NAN));
        rs_grid_add(&grid, rs_show_int(term, rs_lateness_is_known(row) ? row->last_count : RS_UNKNOWN));
        rs_grid_add(&grid, show_ms(term, rs_lateness_is_known(row) ? row->late_ns : NAN));
        rs_grid_add(&grid,
                    rs_cluster_rank(view->matching.cluster, row->rank) ? "" : RS_LABEL(term, "not captured"));
    }
    rs_grid_finish(&grid);
}

static void print_operations(const rs_terminal *term, const rs_waiting_view *view, size_t count)
{
    static const char *const headings[] = {"Step", "Start\n(ms)", "Longest\nwait (ms)", "Transfer\n(ms)",
                                           "Data", "GB/s",        "Latest\nrank",       NULL};
    rs_grid grid = {.term = term, .key_count = 2};
    rs_grid_add_column(&grid, RS_NAME, "Group");
    rs_grid_add_column(&grid, RS_WORD, "Type");
    add_number_columns(&grid, headings);
    for (const rs_operation_row *row = view->operations.at; row < view->operations.at + count; row++) {
        add_group_name(&grid, rs_group_at(&view->matching, row->instance->group), false);
        rs_grid_add(&grid, row->kind);
        rs_grid_add(&grid, rs_show_int(term, row->step));
        rs_grid_add(&grid, show_ms(term, row->start_ns));
        add_times(&grid, &row->figures);
        add_size(&grid, row->size_bytes, row->figures.transfer_ns);
        rs_grid_add(&grid, rs_show_index(term, row->figures.rank));
    }
    rs_grid_finish(&grid);
}

void rs_print_waiting(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_waiting_view *view)
{
    const struct {
        const char *title, *title_of_worst;
        size_t count;
        void (*print)(const rs_terminal *term, const rs_waiting_view *view, size_t count);
    } tables[] = {
        {"Groups: the mean over their members", "The groups with the latest members",
         view->totals.groups.count, print_groups},
        {"Ranks", "The latest ranks", view->totals.ranks.count, print_ranks},
        {"Operations", "The operations with the longest waits", view->operations.count, print_operations},
    };
    rs_print_paragraph(
        term, RS_PLAIN, "", RS_BOLD,
        question->selection.one_step
            ? RS_SAY(term, "Waiting and transfer, step %s", rs_show_int(term, question->selection.step))
            : RS_LABEL(term, "Waiting and transfer, sum over all steps"));
    const char *clocks = rs_clocks_line(question, &view->report);
    if (clocks)
        rs_print_hint(term, clocks);
    if (!view->totals.groups.count)
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, RS_LABEL(term, "None."));
    for (size_t t = 0; t < RS_COUNT(tables) && tables[t].count; t++) {
        bool too_many = question->top == RS_TOP_UNSET && tables[t].count > MOST_ROWS,
             worst = too_many && !options->has_order;
        size_t shown = worst      ? WORST_ROWS
                       : too_many ? MOST_ROWS
                                  : rs_question_limit(question, tables[t].count);
        if (!options->has_order)
            rs_waiting_sort(view, worst ? RS_WAITING_BY_LATENESS : RS_WAITING_BY_RANK,
                            !worst && question->reverse);
        rs_print_heading(term, RS_LABEL(term, worst ? tables[t].title_of_worst : tables[t].title));
        tables[t].print(term, view, shown);
        rs_print_top_hint(term, shown, tables[t].count);
    }
    if (!options->group && view->totals.groups.count)
        rs_print_hint(
            term,
            RS_LABEL(term, "A late rank may itself have been held up: `ringside analyze` finds the origin. "
                           "--group lists operations, and --matrix links."));
    if (view->totals.groups.count)
        rs_print_traffic(question, term, &view->traffic);
}
