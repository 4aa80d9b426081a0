/* traffic.h: what each call moved, and how long that took. */
#pragma once
#include "analyze/matching/matching.h"

#define RS_TRAFFIC_PARTS (RS_MATCHING_PARTS | RS_PART_KERNELS | RS_PART_TRANSITS)

typedef struct {
    const rs_matching *matching;
    const rs_cluster *transits; /* has the ranks' transits: the matching's own, or one that was read later */
} rs_traffic;

/* Equal packets of a call or, on a rank that records none, its whole message with its transfer time. */
typedef struct {
    const char *transport; /* NULL for a whole message */
    int64_t size_bytes;    /* of each */
    double count, time_ns;
} rs_piece;

typedef RS_VEC(rs_piece) rs_pieces;

/* NULL when it is not recorded. */
const rs_transit *rs_transit_of(const rs_traffic *traffic, const rs_call *call);
/* The size of all the call's packets; NaN when they are not recorded. */
double rs_moved_bytes(const rs_traffic *traffic, const rs_call *call);
/* Replaces `pieces`. */
void rs_pieces_of(const rs_traffic *traffic, const rs_call *call, rs_pieces *pieces);

/* Pieces of nearly one size, over one transport or, for whole messages, of one kind of operation. */
typedef struct {
    const char *transport, *kind;
    double size_bytes; /* in all */
    double count, time_ns;
} rs_size_class;

typedef RS_VEC(rs_size_class) rs_size_classes;

/* Of these instances' calls; by transport, kind and size. */
rs_size_classes rs_sum_by_size(const rs_traffic *traffic, const rs_indexes *instances);
