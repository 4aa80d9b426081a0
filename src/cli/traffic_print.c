#include "cli/comm_print.h"
#include "cli/grid.h"

enum { MOST_ROWS = 16 };

static void print_check(const rs_question *question, const rs_terminal *term, const rs_check *check)
{
    rs_check_text text = rs_word_check(question, check);
    const char *stake = check->state == RS_CHECK_CLEAR ? RS_LABEL(term, "none")
                        : isnan(check->stake_ns)
                            ? RS_LABEL(term, "cannot tell")
                            : RS_SAY(term, "%s per step (%s)", rs_time_text(term->arena, check->stake_ns),
                                     rs_show_percent(term, check->step_share));
    if (check->state == RS_CHECK_MINOR)
        stake = RS_SAY(term, "minor, %s", stake);
    rs_print_paragraph(term, RS_YELLOW, text.advice ? "! " : "- ", text.advice ? RS_PLAIN : RS_DIM,
                       RS_SAY(term, "%s: %s. %s", text.title, stake, text.message));
    if (text.advice)
        rs_print_paragraph(term, RS_PLAIN, "  ", RS_PLAIN, text.advice);
}

static void print_achievements(const rs_question *question, const rs_terminal *term,
                               const rs_achievements *rows)
{
    static const char *const headings[] = {"Ranks", "Count", "Data", "Achieved\n(GB/s)", "Benchmark\n(GB/s)",
                                           "Share"};
    size_t count = question->top == RS_TOP_UNSET && rows->count > MOST_ROWS
                       ? MOST_ROWS
                       : rs_question_limit(question, rows->count);
    rs_grid grid = {.term = term, .key_count = 2};
    rs_grid_add_column(&grid, RS_WORD, "Type");
    rs_grid_add_column(&grid, RS_WORD, "Group");
    for (size_t c = 0; c < RS_COUNT(headings); c++)
        rs_grid_add_column(&grid, RS_NUMBER, headings[c]);
    rs_grid_add_column(&grid, RS_WORD, "");
    for (const rs_achieved *row = rows->at; row < rows->at + count; row++) {
        const char *misfit = rs_word_misfit(question, row);
        rs_grid_add(&grid, rs_comm_kind_name(row->kind));
        rs_grid_add(&grid, row->role);
        rs_grid_add(&grid, rs_show_int(term, row->rank_count));
        rs_grid_add(&grid, rs_show_int(term, row->count));
        rs_grid_add(&grid, rs_show_bytes(term, rs_whole(row->size_bytes)));
        rs_grid_add(&grid, rs_show_real(term, row->gb_per_s, 2));
        rs_grid_add(&grid, rs_show_real(term, row->benchmark_gb_per_s, 2));
        rs_grid_add(&grid, rs_show_percent(term, row->gb_per_s / row->benchmark_gb_per_s));
        rs_grid_add(&grid, misfit ? misfit : "");
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, count, rows->count);
}

void rs_print_traffic(const rs_question *question, const rs_terminal *term, const rs_traffic_view *view)
{
    rs_print_heading(term, RS_LABEL(term, "Causes of slow transfers, by the time at stake"));
    for (size_t i = 0; i < RS_CHECK_KINDS; i++)
        print_check(question, term, &view->checks.at[i]);
    if (!view->has_benchmarks)
        return;
    rs_print_heading(term, RS_LABEL(term, "Algorithm bandwidth against the benchmark"));
    if (view->achievements.count)
        print_achievements(question, term, &view->achievements);
    else
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN,
                           RS_LABEL(term, "No collective has a known size and transfer."));
}
