/* compose.h: builds a collective from simpler calls, where a library lacks it or its counts are too small. */
#pragma once
#include "collective/backend.h"

/* Each gets `count` elements of the call's type, and never none. */
typedef struct {
    bool (*all_reduce)(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                       rs_error *err);
    /* `recv` is NULL but on the root. */
    bool (*reduce)(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                   int root, rs_error *err);
    /* `send` is NULL but on the root, where it may be `recv`. */
    bool (*broadcast)(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                      int root, rs_error *err);
    /* It must not wait for the peer, which may be this rank: the caller completes all of them together. */
    bool (*transfer)(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err);
} rs_primitives;

/* No simpler call gets more than `most_bytes`, which is at least one element. */
bool rs_compose(rs_backend *backend, const rs_call *call, const rs_primitives *primitives,
                uint64_t most_bytes, rs_error *err);
