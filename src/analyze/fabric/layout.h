/* layout.h: the ranks' cards and the switches as one tree. The hash that chooses among parallel cables and
 * among spines cannot be seen, so those are pooled: each node has one pooled cable, to its parent. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"
#include "model/fabric_inputs.h"

#define RS_NO_NODE UINT32_MAX
enum { RS_MOST_HOPS = 2 * (RS_MOST_SWITCH_LEVELS + 1) };

typedef struct {
    const char *name;    /* of a switch; NULL for a card */
    uint32_t parent;     /* RS_NO_NODE for the top */
    uint32_t depth;      /* 0 for the top */
    double bytes_per_ns; /* to its parent, in each direction; INFINITY for an uplink of unknown speed */
    int32_t cables;      /* that are pooled in it; 0 when unknown */
    rs_placed_by source;
    /* Of a card: */
    const char *host_name, *port; /* may be NULL; the port is the switch's */
    int32_t host;                 /* equal for the cards of one host; RS_NO_RANK when unknown */
    int32_t device, super_pod;    /* may be RS_NO_RANK */
} rs_fabric_node;

typedef struct {
    /* Node i below `card_count` is the card of the rank with id i, captured or not; the switches follow. */
    RS_VEC(rs_fabric_node) nodes;
    uint32_t card_count;
    rs_assumed_layout assumed;
    rs_rank_list unplaced; /* although files were given; they hang where the assumed layout puts them */
    bool is_assumed;       /* no file names any switch */
    bool speed_is_assumed; /* of the cards' ports */
} rs_layout;

/* `carried_bytes_per_ns` is the best that a port was seen to carry, or NaN; where nothing gives the ports'
 * speed, it is the next usual speed above that. Conflicts and unplaced ranks go to `log`. */
void rs_lay_out(const rs_cluster *cluster, const rs_fabric_inputs *inputs, double carried_bytes_per_ns,
                rs_arena *arena, rs_log *log, rs_layout *layout);
void rs_layout_free(rs_layout *layout);
/* Whether traffic between two ranks leaves their host and their super-pod. Any numbers may be given. */
rs_answer rs_crosses_switch(const rs_layout *layout, int32_t from, int32_t to);

/* A *hop* is a cable in one direction. There are two for each node. */
static inline uint32_t rs_hop_up(uint32_t node)
{
    return 2 * node;
}

static inline uint32_t rs_hop_down(uint32_t node)
{
    return 2 * node + 1;
}

/* The hops from one rank's card to another's, in order. Returns how many. */
size_t rs_route(const rs_layout *layout, int32_t from, int32_t to, uint32_t hops[RS_MOST_HOPS]);
