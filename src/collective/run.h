/* run.h: what every benchmark program does around its measuring: options, MPI, the back end and the exit
 * code. */
#pragma once
#include "base/clock.h"
#include "collective/backend.h"
#include "collective/watchdog.h"

typedef struct {
    rs_settings settings;
    rs_world world;
    rs_backend backend;
    int *devices; /* of each rank */
    rs_date started;
    rs_error err;
} rs_run;

/* A program's own steps. All ranks take them together. */
typedef struct {
    /* Checks the options against the job, and sets the back end's `send_bytes` and `recv_bytes`. */
    bool (*plan)(rs_run *run);
    /* Comes before the communicator is made. May be NULL. */
    void (*announce)(const rs_run *run);
    /* Gives the same on all ranks. False when an error has been agreed on. */
    bool (*measure)(rs_run *run, rs_exit_code *code);
} rs_program;

/* `collective` is NULL for link_scan. */
int rs_run_main(const rs_program *program, const char *name, const rs_collective *collective, int argc,
                char **argv);

static inline bool rs_run_agree(rs_run *run, bool ok)
{
    return rs_world_agree(&run->world, ok, &run->err);
}

extern const rs_program rs_sweep_program, rs_scan_program;
