/* payload.h: what single operations sent over RDMA, as their tasks record it. */
#pragma once
#include "base/memory.h"

/* How a collective runs between hosts. */
typedef enum {
    RS_UNTOLD_SCHEDULE, /* not recorded, or none of the others */
    RS_RING_SCHEDULE,
    RS_HALVING_SCHEDULE,
    RS_PAIRWISE_SCHEDULE,
    RS_MESH_SCHEDULE
} rs_schedule;

/* Adjacent payloads to one peer, from their posting to the end of the wait that follows. */
typedef struct {
    int64_t start_ns, end_ns, size_bytes;
    int32_t src, dst; /* positions in the group */
} rs_payload;

typedef struct {
    int64_t start_ns, end_ns;
    const rs_payload *payloads; /* in the cluster's arena */
    uint32_t payload_count;
    uint8_t schedule;
    bool has_tasks; /* so that without payloads it sent nothing over RDMA */
} rs_sending;

typedef RS_VEC(rs_sending) rs_sendings; /* by start */
