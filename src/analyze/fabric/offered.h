/* offered.h: the load that the senders offer. Observed rates were already throttled, and never add up to more
 * than a link carries; so each flow is sent again from its start, held up only by its sender's port. */
#pragma once
#include "analyze/fabric/flows.h"

/* A time in which a flow's rate is constant. Whole nanoseconds let ends meet starts exactly. */
typedef struct {
    int64_t start_ns, end_ns;
    float bytes_per_ns;
    uint32_t earlier; /* the flow's span before this one, or RS_NONE */
} rs_offered_span;

/* A flow on a hop. */
typedef struct {
    uint32_t flow;
    uint32_t ingress; /* the hop before; RS_NONE at its sender's port */
    double reach_ns;  /* the latest offered end of this flow and of those before it */
} rs_passage;

typedef struct {
    const rs_layout *layout;
    const rs_flows *flows;
    RS_VEC(rs_offered_span) spans;
    uint32_t *last_span;   /* of each flow; RS_NONE for one that takes under a nanosecond */
    rs_passage *passages;  /* by hop and start */
    size_t *first_passage; /* of each hop, and one past the last */
    uint32_t hop_count;
} rs_offered;

/* The layout and the flows must outlive it. */
void rs_offer(const rs_layout *layout, const rs_flows *flows, rs_offered *offered);
void rs_offered_free(rs_offered *offered);
/* Its hops, of which it has none unless its start and size are sound. */
size_t rs_flow_route(const rs_layout *layout, const rs_flow *flow, uint32_t hops[RS_MOST_HOPS]);
double rs_offered_end(const rs_offered *offered, uint32_t flow);
double rs_offered_bytes_after(const rs_offered *offered, uint32_t flow, double time_ns);
/* Appends the flows that are offered to a hop at some time between the two. */
void rs_offered_between(const rs_offered *offered, uint32_t hop, double start_ns, double end_ns,
                        rs_indexes *flows);

static inline const rs_fabric_node *rs_hop_node(const rs_layout *layout, uint32_t hop)
{
    return &layout->nodes.at[hop / 2];
}

static inline bool rs_hop_is_down(uint32_t hop)
{
    return hop % 2;
}

/* The node that a hop leaves. */
static inline uint32_t rs_hop_source(const rs_layout *layout, uint32_t hop)
{
    return rs_hop_is_down(hop) ? rs_hop_node(layout, hop)->parent : hop / 2;
}

/* A flow keeps to one of a pool's cables. An uplink of which nothing is known has as many as are needed. */
static inline int32_t rs_cables_used(const rs_layout *layout, uint32_t hop, int32_t flows)
{
    int32_t cables = rs_hop_node(layout, hop)->cables;
    return (int32_t)rs_min(flows, cables ? cables : hop / 2 < layout->card_count ? 1 : flows);
}
