#include "simulate/write/hccl.h"

#include "model/comm.h"
#include "simulate/traffic.h"

enum { INVALID = 65535, TIMED_PLANE = 1, SIGNAL_BYTES = 4, POST_NS = 1000, SHORTEST_WAIT_NS = 20 };

const rs_sim_task_names rs_sim_task_names_of[RS_SIM_TASK_TYPES] = {
    [RS_SIM_WAIT] = {"Notify_Wait", "LOCAL", "INVALID_TYPE", 2, INVALID, INVALID},
    [RS_SIM_LOCAL_COPY] = {"Memcpy", "SDMA", "ON_CHIP", 0, 0, INVALID},
    [RS_SIM_COPY] = {"Memcpy", "SDMA", "HCCS", 0, 1, INVALID},
    [RS_SIM_REDUCING_COPY] = {"Reduce_Inline", "SDMA", "HCCS", 0, 1, INVALID},
    [RS_SIM_RDMA_PAYLOAD] = {"RDMASend", "RDMA", "ROCE", 1, 3, 1},
    [RS_SIM_RDMA_SIGNAL] = {"RDMASend", "RDMA", "ROCE", 1, 3, 0},
};
const char *const rs_sim_hccl_kinds[RS_SIM_OP_KINDS] = {"allReduce", "allGather", "reduceScatter", "alltoall",
                                                        "send",      "receive",   "batchSendRecv"};
const char *const rs_sim_transport_names[RS_SIM_TRANSPORTS] = {"LOCAL", "HCCS", "RDMA"};

typedef struct {
    rs_sim_hccl *hccl;
    rs_sim_hccl_op *op;
    const rs_sim_route *route;
    int32_t plane;
} expansion;

static int32_t position_in_group(const expansion *x, int32_t route_position)
{
    return rs_sim_position(&x->hccl->capture->groups[rs_sim_op_of(x->op)->role].members,
                           rs_sim_member(&x->route->members, route_position));
}

static void add_task(expansion *x, rs_sim_task_type type, int32_t peer, int64_t start_ns, int64_t end_ns,
                     int64_t size_bytes)
{
    RS_PUSH(x->hccl->tasks,
            (rs_sim_task){type, x->plane, position_in_group(x, peer), start_ns, end_ns, size_bytes});
}

static void add_wait(expansion *x, int32_t peer, int64_t start_ns, int64_t end_ns)
{
    end_ns = rs_max(end_ns, start_ns + SHORTEST_WAIT_NS);
    add_task(x, RS_SIM_WAIT, peer, start_ns, end_ns, 0);
    if (x->plane != TIMED_PLANE)
        return;
    x->op->wait_ns += end_ns - start_ns;
    x->op->synchronization_ns += x->op->transit_ns ? 0 : end_ns - start_ns;
}

/* Posting takes no time; the transfer lies in the signals and waits that follow, one pair for each round. */
static void add_rdma_tasks(expansion *x, const rs_sim_flow *flow, int64_t start_ns)
{
    int rounds = rs_sim_has_peer(rs_sim_op_of(x->op)) ? 1 : 2;
    int64_t end_ns = start_ns + flow->duration_ns, now_ns = start_ns + POST_NS;
    add_task(x, RS_SIM_RDMA_PAYLOAD, flow->peer, start_ns, now_ns, flow->size_bytes);
    for (int left = rounds - 1; left >= 0; left--) {
        add_task(x, RS_SIM_RDMA_SIGNAL, flow->peer, now_ns, now_ns + POST_NS, SIGNAL_BYTES);
        add_task(x, RS_SIM_WAIT, flow->peer, now_ns + POST_NS, end_ns - 2 * POST_NS * left, 0);
        now_ns = end_ns - 2 * POST_NS * left;
    }
}

static void add_transfer(expansion *x, const rs_sim_flow *flow, int64_t start_ns)
{
    rs_sim_op_kind kind = rs_sim_op_of(x->op)->kind;
    if (flow->crosses_hosts)
        add_rdma_tasks(x, flow, start_ns);
    else
        add_task(x,
                 kind == RS_SIM_ALL_REDUCE || kind == RS_SIM_REDUCE_SCATTER ? RS_SIM_REDUCING_COPY
                                                                            : RS_SIM_COPY,
                 flow->peer, start_ns, start_ns + flow->duration_ns, flow->size_bytes);
    RS_PUSH(x->hccl->transfers,
            (rs_sim_transfer){flow->crosses_hosts ? RS_SIM_RDMA : RS_SIM_HCCS,
                              position_in_group(x, flow->peer), flow->size_bytes, flow->duration_ns});
    x->op->transit_ns += x->plane == TIMED_PLANE ? flow->duration_ns : 0;
}

/* The copy into HCCL's buffer. Readers learn a rank's own position from it. */
static void add_local_copy(expansion *x, int32_t position)
{
    enum { BYTES_PER_NS = 600, MOST_BYTES = 2064384, LATENCY_NS = 600 };
    int64_t size_bytes = rs_min(rs_sim_hccl_count(x->hccl, x->op) * RS_SIM_ELEMENT_BYTES, MOST_BYTES),
            time_ns = LATENCY_NS + size_bytes / BYTES_PER_NS, start_ns = x->op->record->start_ns;
    add_task(x, RS_SIM_LOCAL_COPY, position, start_ns, start_ns + time_ns, size_bytes);
    RS_PUSH(x->hccl->transfers,
            (rs_sim_transfer){RS_SIM_ON_CHIP, position_in_group(x, position), size_bytes, time_ns});
}

/* Each peer has a plane. A rank can wait only for those that it talks to: its block, and the one before it in
 * the ring. */
static void expand(rs_sim_hccl *hccl, rs_sim_hccl_op *op)
{
    const rs_sim_capture *capture = hccl->capture;
    const rs_sim_record *record = op->record;
    const rs_sim_meeting *meeting = record->meeting;
    const rs_sim_route *route = &meeting->route;
    const int64_t *arrivals = &capture->timeline->arrivals.at[meeting->first_arrival];
    int32_t size = rs_sim_group_size(&route->members),
            position = rs_sim_position(&route->members, capture->rank), block = position / route->block,
            before = (position + size - route->block) % size;
    int64_t done_ns = record->start_ns;

    expansion x = {hccl, op, route, 0};
    add_local_copy(&x, position);
    rs_sim_flow flows[RS_SIM_MOST_FLOWS];
    size_t count = rs_sim_flows_as_run(capture->timeline, record->step, meeting, record->instruction,
                                       capture->rank, flows);
    for (const rs_sim_flow *flow = flows; flow < flows + count; flow++) {
        int64_t start_ns = flow->delay_ns + capture->clock_ns;
        x.plane++;
        if (flow->in_ring)
            add_wait(&x, before, done_ns, start_ns - POST_NS);
        else
            add_wait(&x, flow->peer, record->start_ns, arrivals[flow->peer] + capture->clock_ns);
        start_ns = rs_max(start_ns, RS_LAST(hccl->tasks)->end_ns);
        if (flow->size_bytes)
            add_transfer(&x, flow, start_ns);
        done_ns = rs_max(done_ns, start_ns + flow->duration_ns);
    }
    int32_t awaited = meeting->last_done / route->block == block ? meeting->last_done : before;
    if (awaited != position && done_ns + POST_NS < record->end_ns)
        add_wait(&x, awaited, done_ns, record->end_ns);
}

rs_sim_hccl rs_sim_hccl_of(const rs_sim_capture *capture)
{
    rs_sim_hccl hccl = {.capture = capture};
    for (int role = 0; role < RS_SIM_ROLES; role++) {
        snprintf(hccl.group_names[role], sizeof hccl.group_names[role], "group_name_%d",
                 capture->groups[role].number);
        hccl.group_ids[role] = rs_group_id(rs_str_of(hccl.group_names[role]));
    }
    RS_EACH (const rs_sim_record, record, capture->records) {
        if (!record->instruction->communicates)
            continue;
        rs_sim_hccl_op op = {
            .record = record, .first_task = hccl.tasks.count, .first_transfer = hccl.transfers.count};
        snprintf(op.name, sizeof op.name, "hcom_%s__%03d_%d_1",
                 rs_sim_hccl_kinds[record->instruction->op.kind],
                 (int)(hccl.group_ids[record->instruction->op.role] % 1000), record->sequence);
        expand(&hccl, &op);
        op.task_count = hccl.tasks.count - op.first_task;
        op.transfer_count = hccl.transfers.count - op.first_transfer;
        RS_PUSH(hccl.ops, op);
    }
    return hccl;
}

void rs_sim_hccl_free(rs_sim_hccl *hccl)
{
    RS_FREE(hccl->ops);
    RS_FREE(hccl->tasks);
    RS_FREE(hccl->transfers);
}

int64_t rs_sim_hccl_count(const rs_sim_hccl *hccl, const rs_sim_hccl_op *op)
{
    const rs_sim_op *what = rs_sim_op_of(op);
    bool whole = what->kind == RS_SIM_ALL_REDUCE || rs_sim_has_peer(what);
    return rs_sim_op_elements(what, &op->record->load) /
           (whole ? 1 : rs_sim_group_size(&hccl->capture->groups[what->role].members));
}
