/* hccl.c: libhccl.so. With STUB_OLD it has only what early versions had. */
#include "cann.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROOT_INFO_BYTES = 4108, CONFIG_BYTES = 2240 };

static sim_exchange exchange;
static sim_block *shared;

static sim_label label(const char *call, const sim_comm *comm, int type, int op)
{
    static const sim_type types[] = {{'i', 1, 0},  {'i', 2, 0}, {'i', 4, 0}, {'f', 2, 10}, {'f', 4, 23},
                                     {'i', 8, 0},  {'u', 8, 0}, {'u', 1, 0}, {'u', 2, 0},  {'u', 4, 0},
                                     {'f', 8, 52}, {'f', 2, 7}, {0},         {0},          {'h', 1, 0},
                                     {'f', 1, 3},  {'f', 1, 2}, {'e', 1, 0}};
    REQUIRE(comm && comm == exchange.comm && type >= 0 && type < 18 && (op == SIM_MOVE || type < 12));
    sim_note("type=%d", type);
    return (sim_label){call, types[type], op};
}

#define MOVING(type) label(__func__, comm, type, SIM_MOVE)
#define REDUCING(type, op) label(__func__, comm, type, op)

static int launch(const void *send, const void *recv, sim_stream *stream)
{
    REQUIRE(send && recv && stream == cann.checked_stream);
    sim_launch(&exchange, stream);
    return 0;
}

int HcclGetRootInfo(char *info)
{
    ENTER();
    REQUIRE(sim_device >= 0);
    sim_id_fill(info, ROOT_INFO_BYTES);
    return 0;
}

static int join(uint32_t size, const char *info, uint32_t rank, sim_comm **comm)
{
    const char *retry = getenv("HCCL_OP_RETRY_ENABLE");
    sim_note("retry=%s", retry ? retry : "");
    *comm = exchange.comm = sim_comm_new((int)size, (int)rank, info, ROOT_INFO_BYTES);
    return 0;
}

int HcclCommInitRootInfo(uint32_t size, const char *info, uint32_t rank, sim_comm **comm)
{
    ENTER();
    return join(size, info, rank, comm);
}

int HcclCommDestroy(sim_comm *comm)
{
    ENTER();
    REQUIRE(comm && comm == exchange.comm);
    if (shared)
        shared->is_range = shared->is_shared = false;
    sim_comm_free(comm);
    exchange.comm = NULL;
    return 0;
}

int HcclAllReduce(void *send, void *recv, uint64_t count, int type, int op, sim_comm *comm,
                  sim_stream *stream)
{
    ENTER();
    sim_reduce_to(&exchange, REDUCING(type, op), SIM_EVERY_RANK, send, recv, count);
    return launch(send, recv, stream);
}

int HcclReduce(void *send, void *recv, uint64_t count, int type, int op, uint32_t root, sim_comm *comm,
               sim_stream *stream)
{
    ENTER();
    sim_reduce_to(&exchange, REDUCING(type, op), (int)root, send, recv, count);
    return launch(send, recv, stream);
}

int HcclReduceScatter(void *send, void *recv, uint64_t count, int type, int op, sim_comm *comm,
                      sim_stream *stream)
{
    ENTER();
    sim_all_to_all(&exchange, REDUCING(type, op), send, count, recv, count);
    return launch(send, recv, stream);
}

int HcclBroadcast(void *buffer, uint64_t count, int type, uint32_t root, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    sim_broadcast(&exchange, MOVING(type), (int)root, buffer, buffer, count, 0);
    return launch(buffer, buffer, stream);
}

int HcclScatter(void *send, void *recv, uint64_t count, int type, uint32_t root, sim_comm *comm,
                sim_stream *stream)
{
    ENTER();
    sim_broadcast(&exchange, MOVING(type), (int)root, send, recv, count, count);
    return launch(send, recv, stream);
}

int HcclAllGather(void *send, void *recv, uint64_t count, int type, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    sim_all_to_all(&exchange, MOVING(type), send, 0, recv, count);
    return launch(send, recv, stream);
}

int HcclAlltoAll(const void *send, uint64_t send_count, int send_type, const void *recv, uint64_t recv_count,
                 int recv_type, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    REQUIRE(send_count == recv_count && send_type == recv_type);
    sim_all_to_all(&exchange, MOVING(send_type), send, send_count, recv, recv_count);
    return launch(send, recv, stream);
}

typedef void mover(sim_exchange *, sim_label, int, const void *, uint64_t, uint64_t);

static void move_blocks(mover *move, sim_label kind, const char *buffer, const uint64_t *counts,
                        const uint64_t *offsets)
{
    for (int peer = 0; peer < exchange.comm->size; peer++)
        move(&exchange, kind, peer, buffer + offsets[peer] * kind.type.width, counts[peer], 0);
}

int HcclAlltoAllV(const void *send, const uint64_t *send_counts, const uint64_t *send_offsets, int send_type,
                  const void *recv, const uint64_t *recv_counts, const uint64_t *recv_offsets, int recv_type,
                  sim_comm *comm, sim_stream *stream)
{
    ENTER();
    move_blocks(sim_send, MOVING(send_type), send, send_counts, send_offsets);
    move_blocks(sim_receive, MOVING(recv_type), recv, recv_counts, recv_offsets);
    return launch(send, recv, stream);
}

int HcclSend(void *buffer, uint64_t count, int type, uint32_t peer, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    REQUIRE((int)peer != comm->rank);
    sim_send(&exchange, label("a transfer", comm, type, SIM_MOVE), (int)peer, buffer, count, 0);
    return launch(buffer, buffer, stream);
}

int HcclRecv(void *buffer, uint64_t count, int type, uint32_t peer, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    REQUIRE((int)peer != comm->rank);
    sim_receive(&exchange, label("a transfer", comm, type, SIM_MOVE), (int)peer, buffer, count, 0);
    return launch(buffer, buffer, stream);
}

#ifndef STUB_OLD

static uint64_t window_limit_gib;

int HcclAllGatherV(void *send, uint64_t count, void *recv, const uint64_t *counts, const uint64_t *offsets,
                   int type, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    sim_send(&exchange, MOVING(type), SIM_EVERY_RANK, send, count, 0);
    move_blocks(sim_receive, MOVING(type), recv, counts, offsets);
    return launch(send, recv, stream);
}

int HcclReduceScatterV(void *send, const uint64_t *counts, const uint64_t *offsets, void *recv,
                       uint64_t count, int type, int op, sim_comm *comm, sim_stream *stream)
{
    ENTER();
    move_blocks(sim_send, REDUCING(type, op), send, counts, offsets);
    sim_receive(&exchange, REDUCING(type, op), SIM_EVERY_RANK, recv, count, 0);
    return launch(send, recv, stream);
}

/* Blocks lie end to end, in the order of the ranks. */
static void move_packed(mover *move, sim_label kind, const char *buffer, const uint64_t *counts, int stride)
{
    for (int peer = 0; peer < exchange.comm->size; peer++, counts += stride) {
        move(&exchange, kind, peer, buffer, *counts, 0);
        buffer += *counts * kind.type.width;
    }
}

int HcclAlltoAllVC(const void *send, const uint64_t *matrix, int send_type, const void *recv, int recv_type,
                   sim_comm *comm, sim_stream *stream)
{
    ENTER();
    move_packed(sim_send, MOVING(send_type), send, matrix + comm->rank * comm->size, 1);
    move_packed(sim_receive, MOVING(recv_type), recv, matrix + comm->rank, comm->size);
    return launch(send, recv, stream);
}

uint32_t HcclGetCommConfigCapability(void)
{
    return (uint32_t)sim_setting("STUB_CAPABILITY", 12);
}

static uint64_t field(const char *config, size_t offset, size_t bytes)
{
    uint64_t value = 0;
    memcpy(&value, config + offset, bytes);
    return value;
}

int HcclCommInitRootInfoConfig(uint32_t size, const char *info, uint32_t rank, const char *config,
                               sim_comm **comm)
{
    ENTER();
    static const size_t unset_numbers[] = {24, 28, 292, 296, 316, 2228};
    static const size_t empty_bytes[] = {16, 32, 160, 312, 320, 1920, 1970, 2098};
    REQUIRE(field(config, 0, 8) == CONFIG_BYTES && field(config, 8, 4) == 0xf0f0f0f0);
    REQUIRE(field(config, 12, 4) == 10 && field(config, 300, 4) == rank);
    for (size_t i = 0; i < sizeof unset_numbers / sizeof *unset_numbers; i++)
        REQUIRE(field(config, unset_numbers[i], 4) == 0xffffffff);
    for (size_t i = 0; i < sizeof empty_bytes / sizeof *empty_bytes; i++)
        REQUIRE(config[empty_bytes[i]] == 0);
    window_limit_gib = field(config, 2232, 8);
    sim_note("mode=%" PRIu64, field(config, 288, 4));
    sim_note("job=%" PRIx64, field(config, 304, 8));
    sim_note("window_gib=%" PRIu64, window_limit_gib);
    return join(size, info, rank, comm);
}

int HcclCommSetMemoryRange(sim_comm *comm, void *address, size_t bytes, size_t alignment, uint64_t flags)
{
    ENTER();
    shared = sim_block_at(address, bytes);
    REQUIRE(shared->origin == SIM_RESERVED && shared->bytes == bytes && !shared->pages);
    REQUIRE(alignment == 0 && flags == 0);
    sim_comm_meet(comm, __func__, bytes);
    shared->is_range = comm->shares_memory = true;
    return 0;
}

int HcclCommActivateCommMemory(sim_comm *comm, void *address, size_t bytes, size_t offset, void *pages,
                               uint64_t flags)
{
    ENTER();
    REQUIRE(comm == exchange.comm && sim_block_at(address, bytes) == shared && shared->is_range);
    REQUIRE(shared->bytes == bytes && pages && shared->pages == pages && offset == 0 && flags == 0);
    shared->is_shared = true;
    return 0;
}

int HcclCommDeactivateCommMemory(sim_comm *comm, void *address)
{
    ENTER();
    REQUIRE(shared && shared->address == address && shared->is_shared && sim_is_quiet());
    sim_comm_meet(comm, __func__, 0);
    shared->is_shared = false;
    return 0;
}

int HcclCommUnsetMemoryRange(sim_comm *comm, void *address)
{
    ENTER();
    REQUIRE(shared && shared->address == address && shared->is_range && !shared->pages);
    sim_comm_meet(comm, __func__, 0);
    shared->is_range = false;
    shared = NULL;
    return 0;
}

int HcclCommSymWinRegister(sim_comm *comm, void *address, uint64_t bytes, void **window, uint32_t flag)
{
    ENTER();
    REQUIRE(!shared && flag == 1 && bytes > 0 && bytes <= window_limit_gib << 30);
    *window = shared = sim_block_at(address, bytes);
    REQUIRE(shared->contents && shared->origin == (cann_soc_starts("Ascend950") ? SIM_PLAIN : SIM_RESERVED));
    sim_comm_meet(comm, __func__, bytes);
    shared->is_shared = comm->shares_memory = true;
    return 0;
}

int HcclCommSymWinDeregister(void *window)
{
    ENTER();
    REQUIRE(shared && window == shared && sim_is_quiet());
    shared->is_shared = false;
    shared = NULL;
    return 0;
}

#endif
