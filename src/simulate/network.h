/* network.h: which bytes an operation moves over which links, and how long that takes.
 * As in HCCL, the members on one host exchange directly, and then each joins a ring with its like on the
 * other hosts. So a member has few flows, however large its group. */
#pragma once
#include "simulate/conditions.h"

enum { RS_SIM_LARGEST_BLOCK = 16, RS_SIM_MOST_FLOWS = RS_SIM_LARGEST_BLOCK };
enum { RS_SIM_FABRIC_LATENCY_NS = 10000 }; /* in the duration of every flow between hosts */

typedef struct {
    rs_sim_group members; /* for a send or receive, its two ends alone */
    int32_t block;        /* how many members in a row exchange directly */
} rs_sim_route;

typedef struct {
    int32_t peer; /* a position in the route */
    bool crosses_hosts, in_ring;
    int64_t size_bytes; /* 0 when the peer runs the transfer */
    int64_t delay_ns,
        duration_ns; /* the delay counts from the start of the block's exchange, or of the ring */
} rs_sim_flow;

rs_sim_group rs_sim_members_of(const rs_sim_job *job, const rs_sim_op *op, int32_t rank);
rs_sim_route rs_sim_route_of(const rs_sim_job *job, const rs_sim_op *op, rs_sim_group members);
/* The transfers that one member runs, the ring's last. Returns how many. */
size_t rs_sim_flows_of(const rs_sim_job *job, const rs_sim_conditions *now, const rs_sim_route *route,
                       const rs_sim_instruction *instruction, int32_t rank,
                       rs_sim_flow flows[RS_SIM_MOST_FLOWS]);
