/* backend.h: what a communication library must do for the benchmark. A new one is a table row in backend.c.
 *
 * The steps come in the order of the table's members, and the ranks agree on success after each (world.h).
 * RS_ERR_USAGE gives exit code 255 and any other error 2. A library's failure keeps "retcode: N" in its text.
 */
#pragma once
#include "collective/settings.h"
#include "collective/world.h"

typedef struct rs_backend_ops rs_backend_ops;

typedef struct {
    const rs_backend_ops *ops;
    const rs_world *world;
    rs_settings *settings;
    void *state; /* the back end's own, from `load` to `close` */

    /* `load` sets these. */
    char library[128]; /* such as "NCCL 2.30.7" */
    char hardware[64]; /* the SoC's or card's name; empty when there is none */
    int device_count;  /* 0 for host memory */

    /* These are set before `open`. */
    int device;                      /* -1 for host memory */
    uint64_t send_bytes, recv_bytes; /* the largest buffers of any rank and size */

    /* `allocate` sets these. */
    char *send, *recv;
} rs_backend;

struct rs_backend_ops {
    const char *name;
    /* Whether this host has such an accelerator, usable or not. NULL for host memory. */
    bool (*is_present)(void);
    /* Finds the libraries and counts the devices. */
    bool (*load)(rs_backend *backend, rs_error *err);
    /* Refuses what cannot run. Turns off, with a warning, options that would have no effect. All ranks are
     * in it together, so it may ask the others. */
    bool (*admit)(rs_backend *backend, rs_error *err);
    /* Takes the device, and starts profiling. */
    bool (*open)(rs_backend *backend, rs_error *err);
    /* What this rank can have, and what the library will take of it beside the two buffers. */
    bool (*measure_memory)(rs_backend *backend, uint64_t *free_bytes, uint64_t *library_bytes, rs_error *err);
    /* Makes the communicator. All ranks are in it together, so it may broadcast. May be NULL. */
    bool (*connect)(rs_backend *backend, rs_error *err);
    /* Makes both buffers, zeroed. `send_bytes` may be 0. */
    bool (*allocate)(rs_backend *backend, rs_error *err);

    /* Between the buffers and any host memory; done when they return. NULL for host memory. */
    bool (*upload)(rs_backend *backend, char *to, const void *from, size_t bytes, rs_error *err);
    bool (*download)(rs_backend *backend, void *to, const char *from, size_t bytes, rs_error *err);

    /* Comes before the calls of each size, for what must not be timed. May be NULL. It may clear
     * `*device_time_only` for this size. */
    bool (*prepare)(rs_backend *backend, const rs_call *call, bool *device_time_only, rs_error *err);
    /* These three are queued in order, and `wait` returns when all are done. */
    bool (*call)(rs_backend *backend, const rs_call *call, rs_error *err);
    bool (*transfer)(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err);
    /* Notes the time under `index`. Indexes start at 0, leave no gaps and are used again. */
    bool (*mark)(rs_backend *backend, size_t index, rs_error *err);
    bool (*wait)(rs_backend *backend, rs_error *err);
    bool (*elapsed)(rs_backend *backend, size_t from, size_t to, double *us, rs_error *err);
    /* For -t: nothing that is queued after `hold` runs until `release`. NULL where `admit` turns -t off. */
    bool (*hold)(rs_backend *backend, rs_error *err);
    bool (*release)(rs_backend *backend, int queued_calls, rs_error *err);

    /* Undoes as much as was done, after any step from `load` on, failed or not. All ranks come here together,
     * but may have got differently far; only when `is_sound` did every step pass on all of them. */
    bool (*close)(rs_backend *backend, bool is_sound, rs_error *err);
};

extern const rs_backend_ops rs_hccl_backend, rs_nccl_backend, rs_mpi_backend;

/* The one that --backend names, else the accelerator of any rank's host, else MPI. All ranks call it. */
bool rs_backend_choose(rs_backend *backend, rs_error *err);
/* For `admit`: when `*option` is on, turns it off and warns "<flag> has no effect: <reason>". */
void rs_backend_ignore(const rs_backend *backend, bool *option, const char *flag, const char *reason);
