#include "view/matrix.h"

#include "analyze/communication/speeds.h"
#include "base/sort.h"
#include "view/groups.h"

#include <math.h>

enum { LONGEST_LIST = 60 };

typedef struct {
    rs_link_order order;
    int direction;
} link_order;

static double sort_key(const rs_link_total *link, rs_link_order order)
{
    if (order == RS_LINKS_BY_RANK)
        return (double)link->src * 2 * RS_MOST_RANKS +
               (link->dst == RS_NO_RANK ? RS_MOST_RANKS + link->position : link->dst);
    if (order == RS_LINKS_BY_BANDWIDTH)
        return rs_link_gb_per_s(link);
    int64_t amount = order == RS_LINKS_BY_SIZE ? link->size_bytes : link->time_ns;
    return rs_known(amount) ? -(double)amount : NAN;
}

static int in_order(const void *a, const void *b, const void *context)
{
    const link_order *by = context;
    double x = sort_key(a, by->order), y = sort_key(b, by->order);
    return isnan(x) || isnan(y) ? (isnan(x) != 0) - (isnan(y) != 0) : by->direction * RS_ORDER(x, y);
}

void rs_matrix_sort(rs_matrix *matrix, rs_link_order order, bool reverse)
{
    RS_SORT(matrix->links, in_order, &((link_order){order, reverse ? -1 : 1}));
}

/* Small messages are slow on any link. */
static bool has_telling_bandwidth(const rs_link_total *link)
{
    return link->size_bytes >= RS_LARGE_BYTES && !isnan(rs_link_gb_per_s(link));
}

static int telling_first(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return has_telling_bandwidth(b) - has_telling_bandwidth(a);
}

void rs_matrix_sort_suspects_first(rs_matrix *matrix)
{
    rs_matrix_sort(matrix, RS_LINKS_BY_BANDWIDTH, false);
    RS_SORT(matrix->links, telling_first, NULL);
}

static int by_transport(const void *a, const void *b, const void *unused)
{
    (void)unused;
    const char *x = ((const rs_link_total *)a)->transport, *y = ((const rs_link_total *)b)->transport;
    return x == y ? 0 : strcmp(x ? x : "~", y ? y : "~");
}

static void sum_transports(rs_matrix *matrix)
{
    rs_matrix sorted = {0};
    RS_EACH (const rs_link_total, link, matrix->links)
        RS_PUSH(sorted.links, *link);
    rs_matrix_sort_suspects_first(&sorted);
    RS_SORT(sorted.links, by_transport, NULL);
    for (size_t first = 0; first < sorted.links.count; first += RS_LAST(matrix->transports)->link_count) {
        const rs_link_total *links = sorted.links.at + first;
        rs_transport_summary sum = {links->transport, 0, 0, NAN, NAN, NAN};
        size_t measured = 0;
        for (; first + sum.link_count < sorted.links.count &&
               !by_transport(links, &links[sum.link_count], NULL);
             sum.link_count++) {
            sum.size_bytes = rs_add(sum.size_bytes, links[sum.link_count].size_bytes);
            bool counts = has_telling_bandwidth(links) ? has_telling_bandwidth(&links[sum.link_count])
                                                       : !isnan(rs_link_gb_per_s(&links[sum.link_count]));
            measured += counts;
        }
        if (measured) {
            sum.least_gb_per_s = rs_link_gb_per_s(links);
            sum.median_gb_per_s =
                (rs_link_gb_per_s(&links[(measured - 1) / 2]) + rs_link_gb_per_s(&links[measured / 2])) / 2;
            sum.most_gb_per_s = rs_link_gb_per_s(&links[measured - 1]);
        }
        RS_PUSH(matrix->transports, sum);
    }
    rs_matrix_free(&sorted);
}

static void add_notes(const rs_question *question, const rs_matrix *matrix)
{
    bool inferred = false, unplaced = false, has_traces = false;
    rs_ranks without = {0};
    RS_EACH (const rs_link_total, link, matrix->links) {
        inferred |= link->inferred;
        unplaced |= link->dst == RS_NO_RANK;
    }
    RS_EACH (const rs_rank, rank, question->cluster->ranks) {
        has_traces |= rank->format == RS_FORMAT_KINETO;
        if (rank->format != RS_FORMAT_KINETO && !(rank->parts & RS_PART_LINKS))
            RS_PUSH(without, rank->id);
    }
    rs_rank_list list = rs_rank_list_of(question->arena, &without);
    RS_FREE(without);
    if (list.count)
        rs_note(question->log, "no_links", NULL,
                "no links are known of rank%s %s; they need a capture at Level1 or above, with its "
                "communication_matrix.json, trace or databases",
                rs_plural((size_t)list.count), rs_rank_list_text(question->arena, &list, LONGEST_LIST));
    if (has_traces)
        rs_note(question->log, "sends_only", NULL,
                "PyTorch traces show links only for sends that name their peer, and a send's time includes "
                "waiting for that peer");
    if (inferred)
        rs_note_inferred_members(question->log);
    if (unplaced)
        rs_note(question->log, "unplaced_peers", NULL,
                "some peers are known only by their position in a group; add more ranks, or "
                "profiler_metadata.json, to name them");
}

void rs_view_links(const rs_question *question, const bool *groups, rs_link_order order, rs_matrix *matrix)
{
    *matrix = (rs_matrix){0};
    rs_sum_links(question->cluster, &question->selection, groups, &matrix->links);
    sum_transports(matrix);
    add_notes(question, matrix);
    rs_matrix_sort(matrix, order, question->reverse);
}

bool rs_view_matrix(const rs_question *question, const char *group, rs_link_order order, rs_matrix *matrix,
                    rs_error *err)
{
    *matrix = (rs_matrix){0};
    const bool *chosen = group ? rs_choose_groups(question, group, err) : NULL;
    if (group && !chosen)
        return false;
    rs_view_links(question, chosen, order, matrix);
    return true;
}

void rs_put_transports(rs_json_writer *out, const rs_matrix *matrix)
{
    rs_put_array(out, "transports");
    RS_EACH (const rs_transport_summary, sum, matrix->transports) {
        rs_put_object(out, NULL);
        rs_put_string(out, "transport", sum->transport);
        rs_put_int(out, "link_count", (int64_t)sum->link_count);
        rs_put_int(out, "bytes", sum->size_bytes);
        rs_put_real(out, "min_gb_per_s", sum->least_gb_per_s);
        rs_put_real(out, "median_gb_per_s", sum->median_gb_per_s);
        rs_put_real(out, "max_gb_per_s", sum->most_gb_per_s);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_matrix_json(const rs_question *question, const rs_matrix *matrix, FILE *file)
{
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "links");
    for (size_t i = 0; i < rs_question_limit(question, matrix->links.count); i++) {
        const rs_link_total *link = &matrix->links.at[i];
        rs_put_object(out, NULL);
        rs_put_int(out, "src", link->src);
        rs_put_index(out, "dst", link->dst);
        rs_put_string(out, "transport", link->transport);
        rs_put_int(out, "bytes", link->size_bytes);
        rs_put_us(out, "time_us", link->time_ns);
        rs_put_real(out, "gb_per_s", rs_link_gb_per_s(link));
        rs_put_bool(out, "inferred", link->inferred);
        if (link->dst == RS_NO_RANK) {
            rs_put_string(out, "group", link->group ? rs_group_title(link->group, question->arena) : NULL);
            rs_put_int(out, "dst_position", link->position);
        }
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_transports(out, matrix);
    rs_document_end(out, question->log);
}

void rs_matrix_free(rs_matrix *matrix)
{
    RS_FREE(matrix->links);
    RS_FREE(matrix->transports);
}
