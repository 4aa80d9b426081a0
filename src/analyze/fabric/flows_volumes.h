/* flows_volumes.h: what the profiler's summaries say that calls sent over RDMA, where tasks do not. */
#pragma once
#include "analyze/fabric/flows_patterns.h"
#include "analyze/matching/matching.h"

typedef struct {
    int64_t key; /* of the step and the group */
    int32_t dst; /* RS_NO_RANK when only its position is known */
    double size_bytes;
} rs_rdma_link;

typedef struct {
    const rs_matching *matching;
    float *sent_bytes;          /* by each call; NaN where nothing tells */
    RS_VEC(rs_rdma_link) links; /* by rank, key and peer */
    size_t *first_link;         /* of each rank, and one past the last */
} rs_volumes;

rs_volumes rs_volumes_of(const rs_matching *matching);
/* Replaces `sends` by the call's bytes, all at once, shared among the peers that the link matrix has for its
 * step and group. False when it has none, too many, or one that is unknown. */
bool rs_recorded_sends(const rs_volumes *volumes, uint32_t call, rs_sends *sends);
void rs_volumes_free(rs_volumes *volumes);
