/* The back end on host memory. Its calls are done when they return. */
#include "base/clock.h"
#include "collective/backends/compose.h"
#include "collective/backends/mpi_combine.h"
#include "collective/backends/mpi_profile.h"
#include "collective/host.h"
#include "collective/option_values.h"
#include "collective/watchdog.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

typedef struct {
    uint64_t most_bytes; /* of one MPI call, whose counts and offsets are ints */
    rs_combiner combiner;
    rs_mpi_call plain;  /* the type and operation */
    rs_mpi_call native; /* the whole call of the current size, where it fits */
    bool composes;
    int *counts;
    RS_VEC(int64_t) marks_ns;
    rs_mpi_profile profile;
} mpi_state;

static bool load(rs_backend *backend, rs_error *err)
{
    enum { MOST_BYTES = 1 << 30, WIDEST_ELEMENT = 8 };
    mpi_state *state = backend->state = rs_alloc(1, sizeof *state);
    /* MPICH says "MPICH Version:\t4.0.2". */
    const char *library = backend->world->facts.library, *label = strstr(library, "Version:");
    const char *version = label ? label + strlen("Version:") : "";
    snprintf(backend->library, sizeof backend->library, "%.*s%s", label ? (int)(label - library) : 100,
             library, version + strspn(version, " \t"));
    const char *limit = getenv("RINGSIDE_MPI_CHUNK");
    state->most_bytes = MOST_BYTES;
    bool is_valid = !limit || (rs_parse_size(limit, WIDEST_ELEMENT, &state->most_bytes, err) &&
                               state->most_bytes <= MOST_BYTES);
    bool is_shared = rs_world_check_shared(
        backend->world, &(rs_shared_setting){"RINGSIDE_MPI_CHUNK", (double)state->most_bytes}, 1, err);
    return is_valid ? is_shared
                    : rs_fail(err, RS_ERR_USAGE,
                              "RINGSIDE_MPI_CHUNK takes a size from 8 to 1G, not \"%.100s\"", limit);
}

static bool admit(rs_backend *backend, rs_error *err)
{
    (void)err;
    static const char reason[] = "the mpi back end has no device";
    rs_settings *s = backend->settings;
    rs_backend_ignore(backend, &s->zero_copy, "-z 1", reason);
    rs_backend_ignore(backend, &s->symmetric_memory, "-m 1", reason);
    rs_backend_ignore(backend, &s->nslb, "-s 1", reason);
    rs_backend_ignore(backend, &s->device_time_only, "-t 1", reason);
    rs_backend_ignore(backend, &(bool){s->mode != RS_MODE_UNSET}, "-a", reason);
    rs_backend_ignore(backend, &(bool){s->devices.count > 0}, "HCCL_TEST_USE_DEVS", reason);
    if (backend->world->is_crowded)
        rs_world_warn(backend->world,
                      "ranks outnumber cores, so they yield while they wait, and the times mostly "
                      "measure the scheduler");
    return true;
}

static bool open_backend(rs_backend *backend, rs_error *err)
{
    mpi_state *state = backend->state;
    const rs_settings *s = backend->settings;
    bool reduces = s->collective && s->collective->reduces;
    rs_mpi_combine_fn *own = reduces ? rs_combiner_make(&state->combiner, s->type, s->op) : NULL;
    backend->world->mpi->set_own_op(own, &state->combiner);
    state->plain = (rs_mpi_call){.number = s->type->id == RS_FP32 || s->type->id == RS_FP64 ? RS_MPI_REAL
                                           : s->type->id < RS_UINT8                         ? RS_MPI_SIGNED
                                                                                            : RS_MPI_UNSIGNED,
                                 .width = s->type->width,
                                 .op = own ? RS_MPI_OWN_OP : (rs_mpi_op)s->op};
    state->counts = rs_alloc(4 * (size_t)backend->world->size, sizeof *state->counts);
    return rs_mpi_profile_open(&state->profile, backend, err);
}

static bool measure_memory(rs_backend *backend, uint64_t *free_bytes, uint64_t *library_bytes, rs_error *err)
{
    (void)err;
    const mpi_state *state = backend->state;
    const rs_collective *c = backend->settings->collective;
    /* A reduction's scratch space is up to twice its input. */
    *library_bytes =
        c && c->reduces ? 2 * (uint64_t)rs_min((int64_t)backend->send_bytes, (int64_t)state->most_bytes) : 0;
    *free_bytes = rs_host_free_memory() / (uint64_t)backend->world->machine_ranks;
    return true;
}

static bool map(uint64_t bytes, char **buffer, rs_error *err)
{
    enum { CHUNK_BYTES = 64 << 20 };
    char *mapped = mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return rs_fail(err, RS_ERR_INPUT, "cannot allocate %llu bytes: %s; lower -e, or raise ulimit -v",
                       (unsigned long long)bytes, strerror(errno));
    *buffer = mapped;
    /* Until it is written, every page is the same one, which is always in the cache. */
    for (uint64_t done = 0; done < bytes; done += CHUNK_BYTES, rs_watch_progress())
        memset(mapped + done, 0, bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES);
    return true;
}

static bool allocate(rs_backend *backend, rs_error *err)
{
    return map(backend->send_bytes, &backend->send, err) && map(backend->recv_bytes, &backend->recv, err);
}

static bool prepare(rs_backend *backend, const rs_call *call, bool *device_time_only, rs_error *err)
{
    (void)device_time_only;
    (void)err;
    /* Any collective after these is composed. */
    static const rs_mpi_kind kinds[] = {
        [RS_ALL_GATHER] = RS_MPI_ALL_GATHER,
        [RS_ALL_GATHERV] = RS_MPI_ALL_GATHERV,
        [RS_ALL_REDUCE] = RS_MPI_ALL_REDUCE,
        [RS_ALLTOALL] = RS_MPI_ALLTOALL,
        [RS_ALLTOALLV] = RS_MPI_ALLTOALLV,
        [RS_ALLTOALLVC] = RS_MPI_ALLTOALLV,
        [RS_BROADCAST] = RS_MPI_BROADCAST,
        [RS_REDUCE_SCATTER] = RS_MPI_REDUCE_SCATTER,
        [RS_REDUCE_SCATTERV] = RS_MPI_REDUCE_SCATTERV,
        [RS_REDUCE] = RS_MPI_REDUCE,
        [RS_SCATTER] = RS_MPI_SCATTER,
    };
    mpi_state *state = backend->state;
    rs_mpi_profile_end_step(&state->profile);
    state->composes = call->collective->id >= RS_COUNT(kinds) || call->moved_bytes > state->most_bytes;
    if (state->composes)
        return true;
    rs_mpi_call *native = &state->native;
    *native = state->plain;
    native->kind = kinds[call->collective->id];
    native->send = call->send;
    native->recv = call->recv;
    native->count = (int)call->count;
    native->root = call->root;
    const uint64_t *wide[] = {call->send_counts, call->send_offsets, call->recv_counts, call->recv_offsets};
    const int **narrow[] = {&native->send_counts, &native->send_offsets, &native->recv_counts,
                            &native->recv_offsets};
    for (size_t i = 0; i < RS_COUNT(wide); i++) {
        int *list = state->counts + i * (size_t)call->rank_count;
        for (int peer = 0; peer < call->rank_count; peer++)
            list[peer] = (int)wide[i][peer];
        *narrow[i] = list;
    }
    return true;
}

static bool finish(const rs_world *world, rs_error *err)
{
    for (;;) {
        bool is_done;
        if (!rs_world_mpi_passed(world, world->mpi->test(RS_MPI_DATA, &is_done), err))
            return false;
        if (is_done)
            return true;
        if (world->is_crowded)
            sched_yield();
    }
}

/* A blocking call polls, and so would keep the rank that it waits for off the core. */
static bool run(const rs_world *world, const rs_mpi_call *call, rs_error *err)
{
    if (!world->is_crowded)
        return rs_world_mpi_passed(world, world->mpi->run(RS_MPI_DATA, call), err);
    return rs_world_mpi_passed(world, world->mpi->begin(RS_MPI_DATA, call), err) && finish(world, err);
}

static bool run_piece(rs_backend *backend, rs_mpi_kind kind, const char *send, char *recv, uint64_t count,
                      int root, rs_error *err)
{
    rs_mpi_call piece = ((const mpi_state *)backend->state)->plain;
    piece.kind = kind;
    piece.send = send;
    piece.recv = recv;
    piece.count = (int)count;
    piece.root = root;
    rs_watch_progress();
    return run(backend->world, &piece, err);
}

static bool all_reduce_piece(rs_backend *backend, const rs_call *call, const char *send, char *recv,
                             uint64_t count, rs_error *err)
{
    return run_piece(backend, RS_MPI_ALL_REDUCE, send, recv, count, call->root, err);
}

static bool reduce_piece(rs_backend *backend, const rs_call *call, const char *send, char *recv,
                         uint64_t count, int root, rs_error *err)
{
    (void)call;
    return run_piece(backend, RS_MPI_REDUCE, send, recv, count, root, err);
}

static bool broadcast_piece(rs_backend *backend, const rs_call *call, const char *send, char *recv,
                            uint64_t count, int root, rs_error *err)
{
    if (send && send != recv)
        memcpy(recv, send, count * call->type->width);
    return run_piece(backend, RS_MPI_BROADCAST, NULL, recv, count, root, err);
}

static bool begin_transfer(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends,
                           rs_error *err)
{
    const rs_world *world = backend->world;
    return rs_world_mpi_passed(world,
                               world->mpi->begin_transfer(RS_MPI_DATA, buffer, (int)bytes, peer, sends), err);
}

static int64_t trace_start(const mpi_state *state)
{
    return rs_mpi_profile_is_on(&state->profile) ? rs_clock_ns(CLOCK_MONOTONIC) : 0;
}

static void trace_end(mpi_state *state, const char *operation, int64_t start_ns, uint64_t bytes)
{
    if (rs_mpi_profile_is_on(&state->profile))
        RS_PUSH(state->profile.calls,
                (rs_traced_call){operation, start_ns, rs_clock_ns(CLOCK_MONOTONIC), bytes});
}

static bool run_call(rs_backend *backend, const rs_call *call, rs_error *err)
{
    static const rs_primitives pieces = {all_reduce_piece, reduce_piece, broadcast_piece, begin_transfer};
    mpi_state *state = backend->state;
    int64_t start_ns = trace_start(state);
    bool ok = state->composes
                  ? rs_compose(backend, call, &pieces, state->most_bytes, err) && finish(backend->world, err)
                  : run(backend->world, &state->native, err);
    trace_end(state, call->collective->name, start_ns, call->moved_bytes);
    return ok;
}

static bool transfer(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err)
{
    mpi_state *state = backend->state;
    int64_t start_ns = trace_start(state);
    bool ok = true;
    for (uint64_t done = 0; ok && done < bytes; done += state->most_bytes)
        ok = begin_transfer(backend, buffer + done,
                            bytes - done < state->most_bytes ? bytes - done : state->most_bytes, peer, sends,
                            err);
    ok = ok && finish(backend->world, err);
    trace_end(state, sends ? "send" : "recv", start_ns, bytes);
    return ok;
}

static bool mark(rs_backend *backend, size_t index, rs_error *err)
{
    (void)err;
    mpi_state *state = backend->state;
    if (index == state->marks_ns.count)
        RS_PUSH(state->marks_ns, 0);
    state->marks_ns.at[index] = rs_clock_ns(CLOCK_MONOTONIC);
    return true;
}

static bool wait_for_calls(rs_backend *backend, rs_error *err)
{
    return finish(backend->world, err);
}

static bool elapsed(rs_backend *backend, size_t from, size_t to, double *us, rs_error *err)
{
    (void)err;
    const mpi_state *state = backend->state;
    *us = (double)(state->marks_ns.at[to] - state->marks_ns.at[from]) / 1000;
    return true;
}

static bool close_backend(rs_backend *backend, bool is_sound, rs_error *err)
{
    (void)is_sound;
    mpi_state *state = backend->state;
    bool ok = rs_mpi_profile_close(&state->profile, err);
    if (backend->send)
        munmap(backend->send, backend->send_bytes + 1);
    if (backend->recv)
        munmap(backend->recv, backend->recv_bytes + 1);
    rs_combiner_free(&state->combiner);
    RS_FREE(state->marks_ns);
    free(state->counts);
    free(state);
    return ok;
}

const rs_backend_ops rs_mpi_backend = {
    .name = "mpi",
    .load = load,
    .admit = admit,
    .open = open_backend,
    .measure_memory = measure_memory,
    .allocate = allocate,
    .prepare = prepare,
    .call = run_call,
    .transfer = transfer,
    .mark = mark,
    .wait = wait_for_calls,
    .elapsed = elapsed,
    .close = close_backend,
};
