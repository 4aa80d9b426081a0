#include "analyze/bandwidth/node_links.h"
#include "base/sort.h"
#include "cli/bandwidth_print.h"
#include "cli/grid.h"
#include "view/bandwidth_text.h"

enum { WIDEST_MATRIX = 16, SLOWEST_LINKS = 16 };

static const char *show_link(const rs_terminal *term, const rs_scanned_pair *pair)
{
    return rs_arena_format(term->arena, "%s%s",
                           rs_show_real(term, pair->gb_per_s, pair->gb_per_s >= 1 ? 2 : 3),
                           pair->wrong_data ? "!"
                           : pair->slow     ? "*"
                                            : " ");
}

/* `hosts` names the rows of a matrix of nodes, and is NULL for one of ranks. */
static void print_matrix(const rs_terminal *term, const rs_scanned_pair *pairs, size_t pair_count,
                         size_t side, const char *const *hosts)
{
    const char *cells[WIDEST_MATRIX][WIDEST_MATRIX] = {0};
    for (size_t i = 0; i < pair_count; i++)
        cells[pairs[i].src][pairs[i].dst] = show_link(term, &pairs[i]);
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "From");
    for (size_t dst = 0; dst < side; dst++)
        rs_grid_add_column(&grid, RS_NUMBER, rs_arena_format(term->arena, "%zu ", dst));
    for (size_t src = 0; src < side; src++) {
        rs_grid_add(&grid, rs_arena_format(term->arena, "%zu %s", src, hosts ? hosts[src] : ""));
        for (size_t dst = 0; dst < side; dst++)
            rs_grid_add(&grid, cells[src][dst] ? cells[src][dst] : "- ");
    }
    rs_grid_finish(&grid);
}

static double share_of_reference(const rs_scanned_pair *pair)
{
    double share = pair->gb_per_s / pair->reference_gb_per_s;
    return isnan(share) ? INFINITY : share;
}

static int worst_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const rs_scanned_pair *one = a, *other = b;
    return one->wrong_data != other->wrong_data
               ? other->wrong_data - one->wrong_data
               : RS_ORDER(share_of_reference(one), share_of_reference(other));
}

static void print_slowest(const rs_terminal *term, const rs_bench_scan *scan, rs_node_links *links)
{
    RS_SORT(*links, worst_first, NULL);
    rs_grid grid = {.term = term, .key_count = 2};
    rs_grid_add_column(&grid, RS_NAME, "From");
    rs_grid_add_column(&grid, RS_NAME, "To");
    rs_grid_add_column(&grid, RS_NUMBER, "GB/s");
    rs_grid_add_column(&grid, RS_NUMBER, "Like links\n(GB/s)");
    for (size_t i = 0; i < links->count && i < SLOWEST_LINKS; i++) {
        rs_grid_add(&grid, scan->hosts.at[links->at[i].src]);
        rs_grid_add(&grid, scan->hosts.at[links->at[i].dst]);
        rs_grid_add(&grid, show_link(term, &links->at[i]));
        rs_grid_add(&grid, rs_show_real(term, links->at[i].reference_gb_per_s, 2));
    }
    rs_grid_finish(&grid);
}

static void print_links(const rs_terminal *term, const rs_bench_scan *scan)
{
    rs_node_links links = rs_node_links_of(scan);
    if (scan->node_of_rank.count <= WIDEST_MATRIX) {
        rs_print_heading(term, RS_LABEL(term, "GB/s from rank to rank"));
        print_matrix(term, scan->pairs.at, scan->pairs.count, scan->node_of_rank.count, NULL);
    } else if (scan->hosts.count <= WIDEST_MATRIX) {
        rs_print_heading(term, RS_LABEL(term, "GB/s of the slowest link from node to node"));
        print_matrix(term, links.at, links.count, scan->hosts.count, scan->hosts.at);
    } else {
        rs_print_heading(term,
                         RS_LABEL(term, "The slowest links from node to node; --html FILE draws them all"));
        print_slowest(term, scan, &links);
    }
    rs_print_hint(term, RS_LABEL(term, "* is slow, ! gave wrong data, and - was not measured."));
    RS_FREE(links);
}

void rs_print_link_scan(const rs_terminal *term, const rs_question *question, const rs_bench_scan *scan)
{
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, RS_SAY(term, "Link scan: %s", scan->path));
    rs_print_hint(term, rs_scan_title(question, scan));
    if (!scan->findings.count)
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_scan_verdict_text(question, scan));
    RS_EACH (const rs_scanned_fault, fault, scan->findings) {
        rs_print_paragraph(term, RS_YELLOW,
                           rs_arena_format(term->arena, "%td. ", fault - scan->findings.at + 1), RS_BOLD,
                           rs_scanned_fault_title(question, scan, fault));
        if (fault->message)
            rs_print_paragraph(term, RS_PLAIN, "   ", RS_PLAIN, fault->message);
    }
    RS_EACH (const char *const, note, scan->notes)
        rs_print_paragraph(term, RS_PLAIN, "- ", RS_PLAIN, *note);
    if (scan->pairs.count)
        print_links(term, scan);
}
