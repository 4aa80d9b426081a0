/* hccl_memory.h: the two buffers on an NPU: plain, for zero copy (-z), or in a symmetric window (-m). */
#pragma once
#include "collective/backend.h"
#include "collective/backends/library.h"

/* Zero-initialised, it holds nothing. Each member notes a step that must be undone. */
typedef struct {
    void *plain[2];
    void *range, *pages; /* reserved addresses, and the memory for them */
    size_t recv_offset, range_bytes;
    bool is_range_set, is_mapped, is_active;
    void *window;
} rs_hccl_memory;

/* Comes before the communicator is made. */
bool rs_hccl_memory_reserve(rs_hccl_memory *memory, const rs_backend *backend, rs_error *err);
/* The address space that -m needs for each rank. */
uint64_t rs_hccl_symmetric_gib(const rs_backend *backend);
/* Sets the back end's `send` and `recv`. With `maps_window`, a symmetric window needs mapped memory. */
bool rs_hccl_memory_allocate(rs_hccl_memory *memory, rs_backend *backend, void *comm, bool maps_window,
                             rs_error *err);

/* Takes the buffers from the communicator. It waits for the other ranks, so all must have allocated. */
void rs_hccl_memory_withdraw(rs_hccl_memory *memory, const rs_backend *backend, void *comm,
                             rs_closing *closing);
/* Frees all that is left, once the communicator is destroyed. */
void rs_hccl_memory_free(rs_hccl_memory *memory, rs_closing *closing);
