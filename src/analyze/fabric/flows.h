/* flows.h: who sent how much to whom through a switch, and when. Times are the matching's. */
#pragma once
#include "analyze/fabric/layout.h"
#include "analyze/matching/matching.h"

/* Without the last two, flows are only modelled, and from less. */
#define RS_FLOW_PARTS (RS_MATCHING_PARTS | RS_PART_TRANSITS | RS_PART_FLOWS)

/* One transfer from card to card, without the waiting before it. */
typedef struct {
    double start_ns, end_ns; /* as observed, so with whatever slowed it */
    float size_bytes;
    float error_ns;   /* by how much its start may be off */
    int32_t src, dst; /* the ids of the sender and the receiver, below the layout's `card_count` */
    uint32_t call;    /* the sender's, or a partner's where the sender was not captured */
    bool measured;    /* by tasks; else modelled from the operation and its algorithm */
} rs_flow;

typedef struct {
    RS_VEC(rs_flow) all; /* by start */
    size_t measured_count;
    size_t unsized_calls;   /* that may have crossed a switch, but whose size is unknown */
    size_t unplaced_calls;  /* the same, where the partners or their hosts are unknown */
    bool assumes_algorithm; /* of some modelled flows */
} rs_flows;

/* The most bytes per nanosecond that a port was seen to carry, or NaN. */
typedef struct {
    double alone;    /* for one link or operation */
    double together; /* for all at once, which is for rs_lay_out */
} rs_carried;

rs_carried rs_carried_by_ports(const rs_cluster *cluster);
void rs_find_flows(const rs_matching *matching, const rs_layout *layout, rs_flows *flows);
void rs_flows_free(rs_flows *flows);
