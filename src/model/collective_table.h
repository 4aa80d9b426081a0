/* collective_table.h: the benchmark's collectives, for its programs, its Makefile and the reader of its
 * results. It includes nothing, so the benchmark can have it without the rest of the model. */
#pragma once

/* Each row has the constant, the name, and then `ring_passes` and the other members of rs_collective
 * (collective/collective.h). Add rows at the end: RS_HCCL_COLLECTIVE_CALLS follows this order. */
#define RS_COLLECTIVES(X)                                                                            \
    X(RS_ALL_GATHER, all_gather, 1, .splits_output = true)                                           \
    X(RS_ALL_GATHERV, all_gatherv, 1, .splits_output = true, .varies = true)                         \
    X(RS_ALL_REDUCE, all_reduce, 2, .reduces = true)                                                 \
    X(RS_ALLTOALL, alltoall, 1, .splits_input = true, .splits_output = true)                         \
    X(RS_ALLTOALLV, alltoallv, 1, .splits_input = true, .splits_output = true, .varies = true)       \
    X(RS_ALLTOALLVC, alltoallvc, 1, .splits_input = true, .splits_output = true, .varies = true)     \
    X(RS_BROADCAST, broadcast, 0, .senders = RS_ROOT_ONLY)                                           \
    X(RS_REDUCE_SCATTER, reduce_scatter, 1, .splits_input = true, .reduces = true)                   \
    X(RS_REDUCE_SCATTERV, reduce_scatterv, 1, .splits_input = true, .reduces = true, .varies = true) \
    X(RS_REDUCE, reduce, 0, .receivers = RS_ROOT_ONLY, .reduces = true)                              \
    X(RS_SCATTER, scatter, 1, .senders = RS_ROOT_ONLY, .splits_input = true)
