#include "collective/backends/hccl_communicator.h"

#include "collective/backends/device.h"
#include "collective/backends/hccl_library.h"

#include <arpa/inet.h>
#include <string.h>

#define AS_TYPE(name, value, ours) [ours] = (value),
static const int types[RS_DATATYPE_COUNT] = {RS_HCCL_TYPES(AS_TYPE)};

/* HCCL Test's own: 11, then the root's address, with which the root info begins as text. */
static uint64_t nslb_job_id(const rs_hccl_root_info *info)
{
    char address[64] = {0};
    memcpy(address, info->internal, sizeof address - 1);
    return UINT64_C(11) << 32 | inet_addr(address);
}

static rs_hccl_config config_of(const rs_backend *backend, const rs_hccl_root_info *info)
{
    const rs_settings *settings = backend->settings;
    return (rs_hccl_config){
        .size = sizeof(rs_hccl_config),
        .magic = RS_HCCL_CONFIG_MAGIC,
        .version = HCCL_COMM_CONFIG_VERSION,
        .buffer_mb = RS_HCCL_NOT_SET,
        .deterministic = RS_HCCL_NOT_SET,
        .expansion_mode = settings->mode > RS_MODE_DEFAULT ? (uint32_t)settings->mode : 0,
        .traffic_class = RS_HCCL_NOT_SET,
        .service_level = RS_HCCL_NOT_SET,
        .world_rank = (uint32_t)backend->world->rank,
        .job_id = settings->nslb ? nslb_job_id(info) : 0,
        .timeout_s = RS_HCCL_NOT_SET,
        .qos = RS_HCCL_NOT_SET,
        .symmetric_gib = settings->symmetric_memory ? rs_hccl_symmetric_gib(backend)
                                                    : HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE,
    };
}

bool rs_hccl_connect(rs_hccl_communicator *comm, const rs_backend *backend, rs_hccl_memory *memory,
                     rs_error *err)
{
    const rs_world *world = backend->world;
    const rs_settings *settings = backend->settings;
    rs_hccl_root_info info = {0};
    bool ok = rs_hccl_memory_reserve(memory, backend, err) &&
              (world->rank != settings->root || RS_CANN(HcclGetRootInfo(&info), err));
    if (rs_on_any_rank(world, !ok))
        return ok;
    rs_world_broadcast(world, &info, sizeof info, settings->root);

    uint32_t ranks = (uint32_t)world->size, rank = (uint32_t)world->rank;
    void *handle = NULL;
    if (settings->mode > RS_MODE_DEFAULT || settings->symmetric_memory || settings->nslb) {
        rs_hccl_config config = config_of(backend, &info);
        ok = RS_CANN(HcclCommInitRootInfoConfig(ranks, &info, rank, &config, &handle), err);
    } else {
        ok = RS_CANN(HcclCommInitRootInfo(ranks, &info, rank, &handle), err);
    }
    comm->handle = ok ? handle : NULL;
    return ok;
}

void rs_hccl_prepare(rs_hccl_communicator *comm, const rs_call *call)
{
    if (call->collective->id != RS_ALLTOALLVC)
        return;
    size_t ranks = (size_t)call->rank_count;
    uint64_t *entry = comm->matrix = rs_resize(comm->matrix, ranks * ranks, sizeof *entry);
    for (int from = 0; from < call->rank_count; from++)
        for (int to = 0; to < call->rank_count; to++)
            *entry++ = rs_block_count(call, from, to);
}

bool rs_hccl_call(const rs_hccl_communicator *comm, const rs_call *call, void *stream, rs_error *err)
{
    void *send = call->send, *recv = call->recv, *handle = comm->handle;
    int type = types[call->type->id], op = (int)call->op;
    uint32_t root = (uint32_t)call->root;
    uint64_t count = call->count;

    switch (call->collective->id) {
    case RS_ALL_GATHER:
        return RS_CANN(HcclAllGather(send, recv, count, type, handle, stream), err);
    case RS_ALL_GATHERV:
        return RS_CANN(HcclAllGatherV(send, call->send_counts[call->rank], recv, call->recv_counts,
                                      call->recv_offsets, type, handle, stream),
                       err);
    case RS_ALL_REDUCE:
        return RS_CANN(HcclAllReduce(send, recv, count, type, op, handle, stream), err);
    case RS_ALLTOALL:
        return RS_CANN(HcclAlltoAll(send, count, type, recv, count, type, handle, stream), err);
    case RS_ALLTOALLV:
        return RS_CANN(HcclAlltoAllV(send, call->send_counts, call->send_offsets, type, recv,
                                     call->recv_counts, call->recv_offsets, type, handle, stream),
                       err);
    case RS_ALLTOALLVC:
        return RS_CANN(HcclAlltoAllVC(send, comm->matrix, type, recv, type, handle, stream), err);
    case RS_BROADCAST:
        return RS_CANN(HcclBroadcast(recv, count, type, root, handle, stream), err);
    case RS_REDUCE_SCATTER:
        return RS_CANN(HcclReduceScatter(send, recv, count, type, op, handle, stream), err);
    case RS_REDUCE_SCATTERV:
        return RS_CANN(HcclReduceScatterV(send, call->send_counts, call->send_offsets, recv,
                                          call->recv_counts[call->rank], type, op, handle, stream),
                       err);
    case RS_REDUCE:
        return RS_CANN(HcclReduce(send, recv, count, type, op, root, handle, stream), err);
    case RS_SCATTER:
        return RS_CANN(HcclScatter(send, recv, count, type, root, handle, stream), err);
    default:
        return rs_fail(err, RS_ERR_USAGE, "HCCL has no %s; use another --backend", call->collective->name);
    }
}

bool rs_hccl_transfer(const rs_hccl_communicator *comm, char *buffer, uint64_t bytes, int peer, bool sends,
                      void *stream, rs_error *err)
{
    int type = types[RS_INT8];
    return sends ? RS_CANN(HcclSend(buffer, bytes, type, (uint32_t)peer, comm->handle, stream), err)
                 : RS_CANN(HcclRecv(buffer, bytes, type, (uint32_t)peer, comm->handle, stream), err);
}

void rs_hccl_disconnect(rs_hccl_communicator *comm, rs_closing *closing)
{
    if (comm->handle)
        RS_CANN_UNDO(HcclCommDestroy(comm->handle), closing);
    free(comm->matrix);
}
