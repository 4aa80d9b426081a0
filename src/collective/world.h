/* world.h: the job's ranks, and how they talk about the benchmark. A failure of MPI itself ends the job. */
#pragma once
#include "base/error.h"
#include "mpi/plugin.h"

#include <stdint.h>

typedef enum {
    RS_EXIT_PASSED = 0,
    RS_EXIT_WRONG_DATA = 1,
    RS_EXIT_BACKEND = 2,
    RS_EXIT_TIMEOUT = 3,
    RS_EXIT_TOO_SLOW = 4,
    RS_EXIT_USAGE = 255
} rs_exit_code;

enum { RS_HOST_NAME_SIZE = 72 };

typedef struct {
    char host[RS_HOST_NAME_SIZE]; /* printable, and different for each node */
    int node;                     /* from 0, in the order of their first ranks */
    int slot;                     /* its place among the node's ranks */
    int process_id;
    uint64_t machine; /* the same for nodes that share cores and memory, as containers do */
} rs_member;

typedef struct {
    const char *program;
    const rs_mpi *mpi;
    rs_mpi_facts facts;
    int rank, size, node_count;
    rs_member *members;
    int machine_ranks; /* that share this rank's memory */
    bool is_crowded;   /* somewhere ranks outnumber cores, so all must yield while they wait */
} rs_world;

/* Loads the launcher's MPI and joins the job. `needs_mail` is for the watchdog's roll call. */
bool rs_world_join(rs_world *world, const char *program, bool needs_mail, rs_error *err);
/* Right after the ranks have agreed. */
void rs_world_leave(rs_world *world);
/* Ends every rank. `world` may be NULL, and then the launcher does it. */
_Noreturn void rs_world_abort(const rs_world *world, rs_exit_code code);
/* Puts an error code of the plug-in into words. */
bool rs_world_mpi_passed(const rs_world *world, int error, rs_error *err);

/* Every rank calls these, in the same order. */

/* A barrier that tells whether all ranks are `ok`. If not, one of those that failed prints its error, and
 * `err->kind` becomes that error's on all. A failed rank that waits in vain for the others ends the job. */
bool rs_world_agree(const rs_world *world, bool ok, rs_error *err);
void rs_world_broadcast(const rs_world *world, void *bytes, size_t size, int root);
/* `all` has room for an item of each rank. */
void rs_world_all_gather(const rs_world *world, const void *item, size_t item_size, void *all);
/* Makes each value the largest that any rank has in its place. */
void rs_world_maximum(const rs_world *world, double *values, size_t count);

typedef struct {
    const char *name;
    double value;
} rs_shared_setting;

/* Fails, on all ranks, when one of them has another value. They would else wait for each other for ever. */
bool rs_world_check_shared(const rs_world *world, const rs_shared_setting *settings, size_t count,
                           rs_error *err);

static inline rs_exit_code rs_exit_code_of(const rs_error *err)
{
    return err->kind == RS_ERR_USAGE ? RS_EXIT_USAGE : RS_EXIT_BACKEND;
}

/* Rank 0 alone prints these, as rs_say does. */
void rs_world_say(const rs_world *world, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define rs_world_warn(world, ...) rs_world_say(world, "Warning: " __VA_ARGS__)
