/* hccl_communicator.h: makes an HCCL communicator, and queues collectives on it. */
#pragma once
#include "collective/backends/hccl_memory.h"

/* Zero-initialised, it is not connected. */
typedef struct {
    void *handle;
    uint64_t *matrix; /* alltoallvc's counts */
} rs_hccl_communicator;

/* All ranks call it. If one fails before the ranks meet, the others return true, unconnected, so that its
 * error is the one reported. */
bool rs_hccl_connect(rs_hccl_communicator *comm, const rs_backend *backend, rs_hccl_memory *memory,
                     rs_error *err);
/* Comes before rs_hccl_call, whenever the counts have changed. */
void rs_hccl_prepare(rs_hccl_communicator *comm, const rs_call *call);
bool rs_hccl_call(const rs_hccl_communicator *comm, const rs_call *call, void *stream, rs_error *err);
bool rs_hccl_transfer(const rs_hccl_communicator *comm, char *buffer, uint64_t bytes, int peer, bool sends,
                      void *stream, rs_error *err);
void rs_hccl_disconnect(rs_hccl_communicator *comm, rs_closing *closing);
