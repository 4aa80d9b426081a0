/* hccl.h: a rank's operations as HCCL runs them, and the figures that Ascend's profiler derives from that. */
#pragma once
#include "simulate/write/capture.h"

typedef enum { RS_SIM_ON_CHIP, RS_SIM_HCCS, RS_SIM_RDMA, RS_SIM_TRANSPORTS } rs_sim_transport;

typedef enum {
    RS_SIM_WAIT,
    RS_SIM_LOCAL_COPY,
    RS_SIM_COPY,
    RS_SIM_REDUCING_COPY,
    RS_SIM_RDMA_PAYLOAD,
    RS_SIM_RDMA_SIGNAL,
    RS_SIM_TASK_TYPES
} rs_sim_task_type;

/* How the profiler spells a type of task, and the ids of its enumerations. */
typedef struct {
    const char *name, *transport, *link;
    int transport_id, link_id, rdma_id;
} rs_sim_task_names;

typedef struct {
    rs_sim_task_type type;
    int32_t plane, peer; /* peers are positions in the group */
    int64_t start_ns, end_ns, size_bytes;
} rs_sim_task;

typedef struct {
    rs_sim_transport transport;
    int32_t peer;
    int64_t size_bytes, time_ns;
} rs_sim_transfer;

typedef struct {
    const rs_sim_record *record;
    char name[64];
    size_t first_task, task_count, first_transfer, transfer_count;
    int64_t transit_ns, wait_ns, synchronization_ns; /* of plane 1 alone, as the profiler has it */
} rs_sim_hccl_op;

typedef struct {
    const rs_sim_capture *capture;
    char group_names[RS_SIM_ROLES][24];
    uint64_t group_ids[RS_SIM_ROLES];
    RS_VEC(rs_sim_hccl_op) ops; /* in the order of the capture's records */
    RS_VEC(rs_sim_task) tasks;
    RS_VEC(rs_sim_transfer) transfers;
} rs_sim_hccl;

extern const rs_sim_task_names rs_sim_task_names_of[RS_SIM_TASK_TYPES];
/* As in "hcom_allReduce__123_0_1". */
extern const char *const rs_sim_hccl_kinds[RS_SIM_OP_KINDS];
/* As in the communication matrix. */
extern const char *const rs_sim_transport_names[RS_SIM_TRANSPORTS];

rs_sim_hccl rs_sim_hccl_of(const rs_sim_capture *capture);
void rs_sim_hccl_free(rs_sim_hccl *hccl);
/* The operation's `count`, which for some kinds is one member's share. */
int64_t rs_sim_hccl_count(const rs_sim_hccl *hccl, const rs_sim_hccl_op *op);

static inline const rs_sim_op *rs_sim_op_of(const rs_sim_hccl_op *op)
{
    return &op->record->instruction->op;
}
