/* nccl_communicator.h: makes an NCCL communicator, and queues collectives on it. */
#pragma once
#include "collective/backend.h"

/* The back end's state begins with this. */
typedef struct {
    void *handle, *stream;
} rs_nccl_communicator;

/* Refuses to reduce a type that this version lacks. Any type can be moved. */
bool rs_nccl_admit_type(const rs_settings *settings, int version, rs_error *err);

/* These are steps of rs_backend_ops. */
bool rs_nccl_connect(rs_backend *backend, rs_error *err);
bool rs_nccl_call(rs_backend *backend, const rs_call *call, rs_error *err);
bool rs_nccl_transfer(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err);
bool rs_nccl_wait(rs_backend *backend, rs_error *err);
