/* transit.h: what Ascend's profiler says of single operations: its own times, and the packets that moved. */
#pragma once
#include "model/comm.h"

/* Transfers of one size over one kind of link. Their time is summed over planes that run side by side. */
typedef struct {
    const char *transport;
    int64_t size_bytes; /* of each */
    int64_t count, time_ns;
} rs_packets;

typedef enum {
    RS_VENDOR_TRANSIT,
    RS_VENDOR_WAIT,
    RS_VENDOR_SYNCHRONIZATION,
    RS_VENDOR_IDLE,
    RS_VENDOR_TIMES
} rs_vendor_time;

/* "hcom_allReduce__586_0_1" as its stem and its two numbers, so that a rank holds few distinct strings.
 * A name that does not end in two numbers is all stem, with -1 for both. */
typedef struct {
    const char *stem; /* NULL when there is no name */
    int32_t sequence, iteration;
} rs_op_name;

typedef struct {
    int64_t start_ns, end_ns;
    int64_t vendor_ns[RS_VENDOR_TIMES]; /* of one plane only; unknown where tasks gave the packets */
    const rs_packets *packets;          /* in the cluster's arena; without on-chip copies */
    size_t packets_count;
    rs_op_name name; /* none where tasks gave the packets; the next two then say nothing */
    int64_t step;
    uint64_t group_id;
} rs_transit;

typedef RS_VEC(rs_transit) rs_transits; /* by start */

/* All that the model of flows takes from a transit, in a fraction of its memory. */
typedef struct {
    int64_t start_ns, end_ns;
    float rdma_bytes;
    bool has_packets;
} rs_transit_volume;

typedef RS_VEC(rs_transit_volume) rs_transit_volumes; /* by start */

static inline rs_transit_volume rs_volume_of(const rs_transit *transit)
{
    rs_transit_volume volume = {transit->start_ns, transit->end_ns, 0, transit->packets_count > 0};
    for (size_t p = 0; p < transit->packets_count; p++)
        if (rs_is_rdma(transit->packets[p].transport))
            volume.rdma_bytes += (float)transit->packets[p].size_bytes * (float)transit->packets[p].count;
    return volume;
}

/* A cell of the profiler's matrix as it stands there, on-chip copies included. */
typedef struct {
    rs_link link;
    const char *entry; /* such as "allreduce-top1" or "allreduce-total" */
    rs_op_name op;     /* the operation that the entry picks; none for a total */
} rs_matrix_cell;

typedef RS_VEC(rs_matrix_cell) rs_matrix_cells;
