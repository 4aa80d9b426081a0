#include "cli/comm_print.h"
#include "cli/grid.h"

enum { MOST_ROWS = 64, SLOWEST_ROWS = 20 };

static void print_transports(const rs_terminal *term, const rs_matrix *matrix)
{
    static const char *const columns[] = {"Links", "Data", "Min\n(GB/s)", "Median\n(GB/s)", "Max\n(GB/s)"};
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Transport");
    for (size_t c = 0; c < RS_COUNT(columns); c++)
        rs_grid_add_column(&grid, RS_NUMBER, columns[c]);
    RS_EACH (const rs_transport_summary, sum, matrix->transports) {
        rs_grid_add(&grid, sum->transport);
        rs_grid_add(&grid, rs_show_int(term, (int64_t)sum->link_count));
        rs_grid_add(&grid, rs_show_bytes(term, sum->size_bytes));
        rs_grid_add(&grid, rs_show_real(term, sum->least_gb_per_s, 2));
        rs_grid_add(&grid, rs_show_real(term, sum->median_gb_per_s, 2));
        rs_grid_add(&grid, rs_show_real(term, sum->most_gb_per_s, 2));
    }
    rs_grid_finish(&grid);
}

static const char *show_peer(const rs_terminal *term, const rs_link_total *link)
{
    if (link->dst != RS_NO_RANK)
        return rs_show_int(term, link->dst);
    return RS_SAY(term, "#%d of %s", link->position,
                  link->group ? rs_group_title(link->group, term->arena) : "?");
}

static void print_links(const rs_terminal *term, const rs_cluster *cluster, const rs_matrix *matrix,
                        size_t count)
{
    rs_grid grid = {.term = term, .key_count = 2};
    rs_grid_add_column(&grid, RS_NUMBER, "Rank");
    rs_grid_add_column(&grid, RS_NUMBER, "Peer");
    rs_grid_add_column(&grid, RS_NAME, "Transport");
    rs_grid_add_column(&grid, RS_NUMBER, "Data");
    rs_grid_add_column(&grid, RS_NUMBER, "Time (ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "GB/s");
    rs_grid_add_column(&grid, RS_WORD, "");
    for (size_t i = 0; i < count; i++) {
        const rs_link_total *link = &matrix->links.at[i];
        rs_grid_add(&grid, rs_show_int(term, link->src));
        rs_grid_add(&grid, show_peer(term, link));
        rs_grid_add(&grid, link->transport);
        rs_grid_add(&grid, rs_show_bytes(term, link->size_bytes));
        rs_grid_add(&grid, rs_show_scaled(term, link->time_ns, 1e6, 3));
        rs_grid_add(&grid, rs_show_real(term, rs_link_gb_per_s(link), 2));
        rs_grid_add(&grid, RS_LABEL(term, link->inferred ? "peer inferred"
                                          : link->dst == RS_NO_RANK || rs_cluster_rank(cluster, link->dst)
                                              ? ""
                                              : "peer not captured"));
    }
    rs_grid_finish(&grid);
    rs_print_top_hint(term, count, matrix->links.count);
}

void rs_print_matrix(const rs_options *options, const rs_question *question, const rs_terminal *term,
                     rs_matrix *matrix)
{
    size_t count = rs_question_limit(question, matrix->links.count);
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, RS_SAY(term, "Links: %zu", matrix->links.count));
    if (!count)
        return;
    print_transports(term, matrix);
    bool too_many = question->top == RS_TOP_UNSET && count > MOST_ROWS,
         slowest = too_many && !options->has_order;
    if (slowest)
        rs_matrix_sort_suspects_first(matrix);
    rs_print_heading(term, RS_LABEL(term, slowest ? "The slowest links; those that moved under 1 MB come last"
                                                  : "Each link, by the rank that ran the transfer"));
    print_links(term, question->cluster, matrix, slowest ? SLOWEST_ROWS : too_many ? MOST_ROWS : count);
}
