/* The matrix as columns, which stay small at thousands of ranks. */
#include "view/communication.h"
#include "view/matrix.h"

typedef enum { SRC, DST, TRANSPORT, BYTES, TIME, BANDWIDTH, COLUMNS } column;

static int64_t transport_index(const rs_matrix *matrix, const char *transport)
{
    int64_t index = 0;
    RS_EACH (const rs_transport_summary, sum, matrix->transports) {
        if (sum->transport && transport ? strcmp(sum->transport, transport) == 0
                                        : sum->transport == transport)
            break;
        index++;
    }
    return index;
}

static void put_cell(rs_json_writer *out, const rs_matrix *matrix, const rs_link_total *link, column which)
{
    if (which == TIME)
        rs_put_us(out, NULL, link->time_ns);
    else if (which == BANDWIDTH)
        rs_put_real(out, NULL, rs_link_gb_per_s(link));
    else if (which == TRANSPORT)
        rs_put_int(out, NULL, transport_index(matrix, link->transport));
    else
        rs_put_int(out, NULL, which == SRC ? link->src : which == DST ? link->dst : link->size_bytes);
}

void rs_comm_links_json(const rs_question *question, const rs_comm_query *query, FILE *file)
{
    static const char *const names[COLUMNS] = {"src", "dst", "transport", "bytes", "time_us", "gb_per_s"};
    rs_matrix matrix;
    rs_view_links(question, rs_comm_groups(question, query), RS_LINKS_BY_RANK, &matrix);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_object(out, "links");
    for (column which = 0; which < COLUMNS; which++) {
        rs_put_array(out, names[which]);
        RS_EACH (const rs_link_total, link, matrix.links)
            if (link->dst != RS_NO_RANK)
                put_cell(out, &matrix, link, which);
        rs_put_array_end(out);
    }
    rs_put_object_end(out);

    rs_ranks ends = {0};
    RS_EACH (const rs_link_total, link, matrix.links) {
        if (link->dst == RS_NO_RANK)
            continue;
        RS_PUSH(ends, link->src);
        RS_PUSH(ends, link->dst);
    }
    rs_ranks_make_set(&ends);
    rs_rank_list ranks = rs_rank_list_of(question->arena, &ends);
    rs_put_ranks(out, "ranks", &ranks);
    rs_put_array(out, "unrecorded_ranks");
    RS_EACH (const int32_t, id, ends) {
        const rs_rank *rank = rs_cluster_rank(question->cluster, *id);
        if (!rank || (rank->format != RS_FORMAT_KINETO && !(rank->parts & RS_PART_LINKS)))
            rs_put_int(out, NULL, *id);
    }
    rs_put_array_end(out);
    rs_put_transports(out, &matrix);
    rs_document_end(out, question->log);
    RS_FREE(ends);
    rs_matrix_free(&matrix);
}
