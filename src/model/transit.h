/* transit.h: what Ascend's profiler says of single operations: its own times, and the packets that moved. */
#pragma once
#include "base/memory.h"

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

typedef struct {
    int64_t start_ns, end_ns;
    int64_t vendor_ns[RS_VENDOR_TIMES]; /* of one plane only; unknown where tasks gave the packets */
    const rs_packets *packets;          /* in the cluster's arena; without on-chip copies */
    size_t packets_count;
} rs_transit;

typedef RS_VEC(rs_transit) rs_transits; /* by start */
