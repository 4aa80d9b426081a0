#include "collective/backends/nccl_communicator.h"

#include "collective/backends/compose.h"
#include "collective/backends/device.h"
#include "collective/backends/nccl_library.h"

#include <sched.h>
#include <stdio.h>

#define AS_TYPE(name, value, ours, first_version) [ours] = {value, first_version},

static const struct {
    int number, first_version; /* the version is 0 when none has the type */
} types[RS_DATATYPE_COUNT] = {RS_NCCL_TYPES(AS_TYPE)};

static bool has_type(int id, int version)
{
    return types[id].first_version && types[id].first_version <= version;
}

bool rs_nccl_admit_type(const rs_settings *settings, int version, rs_error *err)
{
    if (!settings->collective || !settings->collective->reduces || has_type((int)settings->type->id, version))
        return true;
    char names[256] = "";
    int used = 0;
    for (int id = 0; id < RS_DATATYPE_COUNT; id++)
        if (has_type(id, version))
            used += snprintf(names + used, sizeof names - (size_t)used, "%s%s", used ? ", " : "",
                             rs_datatypes[id].name);
    return rs_fail(err, RS_ERR_USAGE, "this NCCL cannot reduce -d %s; it allows %s", settings->type->name,
                   names);
}

bool rs_nccl_connect(rs_backend *backend, rs_error *err)
{
    rs_nccl_communicator *comm = backend->state;
    const rs_world *world = backend->world;
    int root = backend->settings->root;
    rs_nccl_id id = {0};
    bool ok = world->rank != root || RS_NCCL(ncclGetUniqueId(&id), err);
    if (rs_on_any_rank(world, !ok))
        return ok; /* only the root has an error to report */
    rs_world_broadcast(world, &id, sizeof id, root);

    void *handle = NULL;
    ok = RS_NCCL(ncclCommInitRank(&handle, world->size, id, world->rank), err);
    comm->handle = ok ? handle : NULL;
    return ok;
}

static bool all_reduce(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                       rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    int type = types[call->type->id].number;
    return RS_NCCL(ncclAllReduce(send, recv, count, type, (int)call->op, comm->handle, comm->stream), err);
}

static bool reduce(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                   int root, rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    int type = types[call->type->id].number;
    return RS_NCCL(ncclReduce(send, recv, count, type, (int)call->op, root, comm->handle, comm->stream), err);
}

/* What is only moved goes as bytes, whatever its type, as it does inside NCCL. */
static bool broadcast(rs_backend *backend, const rs_call *call, const char *send, char *recv, uint64_t count,
                      int root, rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    uint64_t bytes = count * call->type->width;
    return RS_NCCL(ncclBroadcast(send, recv, bytes, ncclUint8, root, comm->handle, comm->stream), err);
}

bool rs_nccl_transfer(rs_backend *backend, char *buffer, uint64_t bytes, int peer, bool sends, rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    return sends ? RS_NCCL(ncclSend(buffer, bytes, ncclUint8, peer, comm->handle, comm->stream), err)
                 : RS_NCCL(ncclRecv(buffer, bytes, ncclUint8, peer, comm->handle, comm->stream), err);
}

static bool compose_in_group(rs_backend *backend, const rs_call *call, rs_error *err)
{
    static const rs_primitives primitives = {all_reduce, reduce, broadcast, rs_nccl_transfer};
    if (!RS_NCCL(ncclGroupStart(), err))
        return false;
    if (rs_compose(backend, call, &primitives, UINT64_MAX, err))
        return RS_NCCL(ncclGroupEnd(), err);
    rs_nvidia.ncclGroupEnd(); /* it can only repeat the error */
    return false;
}

bool rs_nccl_call(rs_backend *backend, const rs_call *call, rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    switch (call->collective->id) {
    case RS_ALL_REDUCE:
        return all_reduce(backend, call, call->send, call->recv, call->count, err);
    case RS_REDUCE:
        return reduce(backend, call, call->send, call->recv, call->count, call->root, err);
    case RS_BROADCAST:
        return broadcast(backend, call, call->recv, call->recv, call->count, call->root, err);
    case RS_ALL_GATHER:
        return RS_NCCL(ncclAllGather(call->send, call->recv, call->count * call->type->width, ncclUint8,
                                     comm->handle, comm->stream),
                       err);
    case RS_REDUCE_SCATTER:
        return RS_NCCL(ncclReduceScatter(call->send, call->recv, call->count, types[call->type->id].number,
                                         (int)call->op, comm->handle, comm->stream),
                       err);
    default:
        return compose_in_group(backend, call, err);
    }
}

/* After a failure of the network the stream never ends, and only the communicator tells. */
bool rs_nccl_wait(rs_backend *backend, rs_error *err)
{
    const rs_nccl_communicator *comm = backend->state;
    for (;;) {
        int progress = rs_nvidia.cudaStreamQuery(comm->stream), failure = 0;
        if (!RS_NCCL(ncclCommGetAsyncError(comm->handle, &failure), err) ||
            (failure != ncclInProgress && !rs_nccl_check(failure, "a queued NCCL call", err)))
            return false;
        if (progress != cudaErrorNotReady)
            return rs_cuda_check(progress, "cudaStreamQuery", err);
        sched_yield();
    }
}
