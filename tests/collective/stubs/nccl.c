/* nccl.c: libnccl.so.2. With STUB_OLD it is version 2.8.4, and has only what that had. */
#include "sim.h"

#ifdef STUB_OLD
enum { VERSION = 2804, TYPE_COUNT = 9 };
#else
enum { VERSION = 23007, TYPE_COUNT = 12 };
#endif

typedef struct {
    char internal[128];
} unique_id;

static sim_exchange exchange;
static sim_stream *group_stream;
static int group_depth;
static sim_block *shared;

static sim_label label(const char *call, const sim_comm *comm, int type, int op)
{
    static const sim_type types[] = {{'i', 1, 0},  {'u', 1, 0}, {'i', 4, 0},  {'u', 4, 0},
                                     {'i', 8, 0},  {'u', 8, 0}, {'f', 2, 10}, {'f', 4, 23},
                                     {'f', 8, 52}, {'f', 2, 7}, {'f', 1, 3},  {'f', 1, 2}};
    REQUIRE(comm && comm == exchange.comm && type >= 0 && type < TYPE_COUNT);
    return (sim_label){call, types[type], op};
}

static int launch(sim_stream *stream)
{
    REQUIRE(stream && (!group_stream || stream == group_stream));
    if (group_depth)
        group_stream = stream;
    else
        sim_launch(&exchange, stream);
    return 0;
}

const char *ncclGetErrorString(int code)
{
    return code == 6 ? "a remote process exited" : "some NCCL error";
}

int ncclGetVersion(int *version)
{
    ENTER();
    *version = VERSION;
    return 0;
}

int ncclGetUniqueId(unique_id *id)
{
    ENTER();
    sim_id_fill(id->internal, sizeof id->internal);
    return 0;
}

int ncclCommInitRank(sim_comm **comm, int size, unique_id id, int rank)
{
    ENTER();
    *comm = exchange.comm = sim_comm_new(size, rank, id.internal, sizeof id.internal);
    return 0;
}

static int leave(sim_comm *comm)
{
    REQUIRE(comm && comm == exchange.comm && group_depth == 0);
    sim_comm_free(comm);
    exchange.comm = NULL;
    return 0;
}

int ncclCommDestroy(sim_comm *comm)
{
    ENTER();
    REQUIRE(!shared);
    return leave(comm);
}

int ncclCommAbort(sim_comm *comm)
{
    ENTER();
    if (comm->stream)
        sim_stream_abandon(comm->stream);
    if (shared)
        shared->is_shared = false;
    return leave(comm);
}

/* It is polled, so it is not noted. */
int ncclCommGetAsyncError(sim_comm *comm, int *code)
{
    *code = comm->stream ? sim_stream_failure(comm->stream) : 0;
    return 0;
}

int ncclGroupStart(void)
{
    ENTER();
    group_depth++;
    return 0;
}

int ncclGroupEnd(void)
{
    REQUIRE(group_depth > 0);
    group_depth--;
    ENTER();
    if (group_depth == 0 && group_stream) {
        sim_launch(&exchange, group_stream);
        group_stream = NULL;
    }
    return 0;
}

int ncclAllReduce(const void *send, void *recv, size_t count, int type, int op, sim_comm *comm,
                  sim_stream *stream)
{
    ENTER();
    sim_reduce_to(&exchange, label(__func__, comm, type, op), SIM_EVERY_RANK, send, recv, count);
    return launch(stream);
}

int ncclReduce(const void *send, void *recv, size_t count, int type, int op, int root, sim_comm *comm,
               sim_stream *stream)
{
    ENTER();
    sim_reduce_to(&exchange, label(__func__, comm, type, op), root, send, recv, count);
    return launch(stream);
}

int ncclReduceScatter(const void *send, void *recv, size_t count, int type, int op, sim_comm *comm,
                      sim_stream *stream)
{
    ENTER();
    sim_all_to_all(&exchange, label(__func__, comm, type, op), send, count, recv, count);
    return launch(stream);
}

int ncclBroadcast(const void *send, void *recv, size_t count, int type, int root, sim_comm *comm,
                  sim_stream *stream)
{
    ENTER();
    sim_broadcast(&exchange, label(__func__, comm, type, SIM_MOVE), root, send, recv, count, 0);
    return launch(stream);
}

int ncclAllGather(const void *send, void *recv, size_t count, int type, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    sim_all_to_all(&exchange, label(__func__, comm, type, SIM_MOVE), send, 0, recv, count);
    return launch(stream);
}

int ncclSend(const void *buffer, size_t count, int type, int peer, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    REQUIRE(peer >= 0 && (group_depth || peer != comm->rank));
    sim_send(&exchange, label("a transfer", comm, type, SIM_MOVE), peer, buffer, count, 0);
    return launch(stream);
}

int ncclRecv(void *buffer, size_t count, int type, int peer, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    REQUIRE(peer >= 0 && (group_depth || peer != comm->rank));
    sim_receive(&exchange, label("a transfer", comm, type, SIM_MOVE), peer, buffer, count, 0);
    return launch(stream);
}

#ifndef STUB_OLD

const char *ncclGetLastError(sim_comm *comm)
{
    (void)comm;
    return "NET/IB: made up";
}

int ncclMemAlloc(void **address, size_t bytes)
{
    ENTER();
    *address = sim_allocate(bytes, SIM_FROM_NCCL);
    return *address ? 0 : 1;
}

int ncclMemFree(void *address)
{
    ENTER();
    sim_free(address, SIM_FROM_NCCL);
    return 0;
}

static int share(sim_comm *comm, void *address, size_t bytes, void **handle)
{
    REQUIRE(comm == exchange.comm && !shared);
    *handle = shared = sim_block_at(address, bytes);
    REQUIRE(shared->origin == SIM_FROM_NCCL && shared->bytes == bytes);
    shared->is_shared = comm->shares_memory = true;
    return 0;
}

static int unshare(const sim_comm *comm, const void *handle)
{
    REQUIRE(comm == exchange.comm && shared && handle == shared && sim_is_quiet());
    shared->is_shared = false;
    shared = NULL;
    return 0;
}

int ncclCommRegister(sim_comm *comm, void *address, size_t bytes, void **handle)
{
    ENTER();
    return share(comm, address, bytes, handle);
}

int ncclCommDeregister(sim_comm *comm, void *handle)
{
    ENTER();
    return unshare(comm, handle);
}

int ncclCommWindowRegister(sim_comm *comm, void *address, size_t bytes, void **window, int flags)
{
    ENTER();
    REQUIRE(flags == 1 && (uintptr_t)address % 4096 == 0);
    sim_comm_meet(comm, __func__, bytes);
    return share(comm, address, bytes, window);
}

int ncclCommWindowDeregister(sim_comm *comm, void *window)
{
    ENTER();
    return unshare(comm, window);
}

#endif
