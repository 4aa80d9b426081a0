#include "simulate/network.h"

#include "simulate/noise.h"

#include <math.h>

typedef struct {
    double bytes_per_ns;
    int64_t latency_ns;
} link_speed;

static const link_speed inside_host = {25, 2000}, across_hosts = {20, RS_SIM_FABRIC_LATENCY_NS};

rs_sim_group rs_sim_members_of(const rs_sim_job *job, const rs_sim_op *op, int32_t rank)
{
    int32_t stride = rs_sim_stage_size(job);
    if (op->planted)
        return rs_sim_pair(op->from, op->to);
    if (op->role != RS_SIM_PP)
        return rs_sim_group_of(job, op->role, rank);
    return (rs_sim_group){op->neighbour < 0 ? rank - stride : rank, {2, stride}, {1, 1}};
}

rs_sim_route rs_sim_route_of(const rs_sim_job *job, const rs_sim_op *op, rs_sim_group members)
{
    int32_t size = rs_sim_group_size(&members), block = 1;
    if (rs_sim_has_peer(op) || (op->kind == RS_SIM_ALL_TO_ALL && size <= RS_SIM_LARGEST_BLOCK))
        return (rs_sim_route){members, size};
    while (block < size &&
           rs_sim_host_of(job, rs_sim_member(&members, block)) == rs_sim_host_of(job, members.first))
        block++;
    bool even = block <= RS_SIM_LARGEST_BLOCK && size % block == 0;
    for (int32_t i = 0; even && i < size; i += block)
        even = rs_sim_host_of(job, rs_sim_member(&members, i)) ==
               rs_sim_host_of(job, rs_sim_member(&members, i + block - 1));
    return (rs_sim_route){members, even ? block : 1};
}

typedef struct {
    const rs_sim_job *job;
    const rs_sim_conditions *now;
    const rs_sim_route *route;
    const rs_sim_op *op;
    int32_t rank;
    double slowness;
} sender;

static rs_sim_flow flow_to(const sender *from, int32_t peer, int64_t size_bytes)
{
    int32_t to = rs_sim_member(&from->route->members, peer);
    rs_sim_flow flow = {
        peer, rs_sim_host_of(from->job, from->rank) != rs_sim_host_of(from->job, to), false, 0, 0, 0};
    /* Between hosts the sender writes; inside one the receiver reads. */
    if (rs_sim_has_peer(from->op) && !(flow.crosses_hosts ? from->op->sends : from->op->receives))
        return flow;
    const link_speed *link = flow.crosses_hosts ? &across_hosts : &inside_host;
    double slowness = from->slowness;
    RS_EACH (const rs_sim_strength, slow, from->now->slow_links)
        slowness *= rs_sim_link_factor(from->job, slow, from->rank, to);
    /* A smaller payload could not be told from a signal. */
    flow.size_bytes = rs_max(size_bytes, 8);
    flow.duration_ns = link->latency_ns +
                       llround(fmin((double)size_bytes / link->bytes_per_ns * slowness, RS_SIM_LONGEST_NS));
    return flow;
}

size_t rs_sim_flows_of(const rs_sim_job *job, const rs_sim_conditions *now, const rs_sim_route *route,
                       const rs_sim_instruction *instruction, int32_t rank,
                       rs_sim_flow flows[RS_SIM_MOST_FLOWS])
{
    const rs_sim_op *op = &instruction->op;
    rs_sim_draw draw = {RS_SIM_TRANSFER_SPEED, rank, now->step, instruction->place};
    sender from = {job, now,  route,
                   op,  rank, now->ranks[rank].port * rs_sim_scatter(job, draw, job->segment_noise)};
    int32_t size = rs_sim_group_size(&route->members), position = rs_sim_position(&route->members, rank),
            block = route->block, first = position - position % block, hosts = size / block;
    int64_t share = rs_sim_op_elements(op, &now->ranks[rank].load) * RS_SIM_ELEMENT_BYTES *
                    (op->kind == RS_SIM_ALL_REDUCE ? 2 : 1) / (rs_sim_has_peer(op) ? 1 : block);

    size_t count = 0;
    int64_t port_busy_ns =
        0; /* every pair on a host has its own link, but a rank has one port to the others */
    for (int32_t i = 1; i < block; i++) {
        rs_sim_flow *flow = &flows[count++];
        *flow = flow_to(&from, first + (position + i) % block, share);
        flow->delay_ns = flow->crosses_hosts ? port_busy_ns : 0;
        port_busy_ns += flow->crosses_hosts ? flow->duration_ns : 0;
    }
    if (hosts > 1) {
        int64_t leaving = op->kind == RS_SIM_ALL_TO_ALL ? share * block : share;
        flows[count] = flow_to(&from, (position + block) % size, leaving - leaving / hosts);
        flows[count++].in_ring = true;
    }
    return count;
}
