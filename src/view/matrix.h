/* matrix.h: traffic from rank to rank. */
#pragma once
#include "analyze/communication/links.h"
#include "view/document.h"

#define RS_MATRIX_PARTS RS_PART_LINKS

typedef enum { RS_LINKS_BY_RANK, RS_LINKS_BY_BANDWIDTH, RS_LINKS_BY_SIZE, RS_LINKS_BY_TIME } rs_link_order;

typedef struct {
    const char *transport;
    size_t link_count;
    int64_t size_bytes;
    double least_gb_per_s, median_gb_per_s, most_gb_per_s; /* NaN when no link has one */
} rs_transport_summary;

typedef struct {
    rs_link_totals links; /* not yet cut to the top */
    RS_VEC(rs_transport_summary) transports;
} rs_matrix;

/* `group` is a choice as for rs_choose_groups, or NULL. Free `matrix` even on failure. */
bool rs_view_matrix(const rs_question *question, const char *group, rs_link_order order, rs_matrix *matrix,
                    rs_error *err);
/* The same with flags as for rs_sum_links. */
void rs_view_links(const rs_question *question, const bool *groups, rs_link_order order, rs_matrix *matrix);
/* Ranks and bandwidths ascend, sizes and times descend; `reverse` turns that round. */
void rs_matrix_sort(rs_matrix *matrix, rs_link_order order, bool reverse);
/* The slowest first, but links that moved too little to be fast come after all others. */
void rs_matrix_sort_suspects_first(rs_matrix *matrix);
/* The member "transports". */
void rs_put_transports(rs_json_writer *out, const rs_matrix *matrix);
void rs_matrix_json(const rs_question *question, const rs_matrix *matrix, FILE *file);
void rs_matrix_free(rs_matrix *matrix);
