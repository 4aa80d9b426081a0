/* exchange.c: communicators. A message is a file, which appears whole and which its receiver removes. */
#include "sim.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LATENCY_US = 10, BYTES_PER_US = 1000, SLOW_LINK_FACTOR = 20, PATH_SIZE = 4096, HEAD_SIZE = 96 };

static void post(const char *path, const char *head, const char *contents, size_t bytes)
{
    char draft[PATH_SIZE + 8];
    snprintf(draft, sizeof draft, "%s.draft", path);
    FILE *file = fopen(draft, "w");
    REQUIRE(file && fwrite(head, 1, HEAD_SIZE, file) == HEAD_SIZE &&
            fwrite(contents, 1, bytes, file) == bytes);
    REQUIRE(fclose(file) == 0 && rename(draft, path) == 0);
}

/* False when the file is not there yet. */
static bool fetch(const char *path, const char *expected_head, char *contents, size_t bytes)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char head[HEAD_SIZE];
    REQUIRE(fread(head, 1, HEAD_SIZE, file) == HEAD_SIZE);
    if (strcmp(head, expected_head) != 0)
        sim_refuse(expected_head, head);
    REQUIRE(fread(contents, 1, bytes, file) == bytes);
    fclose(file);
    return true;
}

void sim_id_fill(char *id, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        id[i] = (char)(i * 7 + 1);
    snprintf(id, bytes, "192.0.2.7");
}

void sim_comm_meet(const sim_comm *comm, const char *place, uint64_t value)
{
    char path[PATH_SIZE], head[HEAD_SIZE] = {0}, nothing[1] = {0};
    snprintf(head, sizeof head, "%s with %" PRIu64, place, value);
    snprintf(path, sizeof path, "%s/%s.%d", sim_folder(), place, comm->rank);
    REQUIRE(access(path, F_OK) != 0);
    post(path, head, nothing, 0);
    for (int peer = 0; peer < comm->size; peer++) {
        snprintf(path, sizeof path, "%s/%s.%d", sim_folder(), place, peer);
        while (!fetch(path, head, nothing, 0))
            usleep(500);
    }
}

sim_comm *sim_comm_new(int size, int rank, const char *id, size_t id_bytes)
{
    char expected[8192];
    sim_id_fill(expected, id_bytes);
    REQUIRE(memcmp(id, expected, id_bytes) == 0);
    REQUIRE(sim_device >= 0 && rank >= 0 && rank < size && size <= SIM_MOST_RANKS);
    sim_comm *comm = calloc(1, sizeof *comm);
    REQUIRE(comm);
    comm->rank = rank;
    comm->size = size;
    sim_comm_meet(comm, "joined", (uint64_t)size);
    sim_resources++;
    return comm;
}

void sim_comm_free(sim_comm *comm)
{
    REQUIRE(sim_is_quiet());
    free(comm);
    sim_resources--;
}

static void add(sim_exchange *exchange, sim_label label, bool sends, int peer, const char *buffer,
                uint64_t count, uint64_t stride)
{
    const sim_comm *comm = exchange->comm;
    REQUIRE(comm && peer >= SIM_EVERY_RANK && peer < comm->size && label.type.width > 0);
    for (int i = 0; i < (peer == SIM_EVERY_RANK ? comm->size : 1); i++) {
        const char *address = buffer + (uint64_t)i * stride * label.type.width;
        size_t bytes = count * label.type.width;
        REQUIRE(exchange->count < SIM_MOST_MESSAGES && (uintptr_t)address % label.type.width == 0);
        REQUIRE(!comm->shares_memory || sim_block_at(address, bytes)->is_shared);
        exchange->messages[exchange->count++] = (sim_message){.label = label,
                                                              .contents = sim_view(address, bytes),
                                                              .bytes = bytes,
                                                              .peer = peer == SIM_EVERY_RANK ? i : peer,
                                                              .sends = sends,
                                                              .combines = label.op != SIM_MOVE && i > 0};
    }
}

void sim_send(sim_exchange *exchange, sim_label label, int peer, const void *buffer, uint64_t count,
              uint64_t stride)
{
    add(exchange, label, true, peer, buffer, count, stride);
}

void sim_receive(sim_exchange *exchange, sim_label label, int peer, const void *buffer, uint64_t count,
                 uint64_t stride)
{
    add(exchange, label, false, peer, buffer, count, stride);
}

void sim_reduce_to(sim_exchange *exchange, sim_label label, int root, const void *send, void *recv,
                   uint64_t count)
{
    sim_send(exchange, label, root, send, count, 0);
    if (root == SIM_EVERY_RANK || root == exchange->comm->rank)
        sim_receive(exchange, label, SIM_EVERY_RANK, recv, count, 0);
}

void sim_broadcast(sim_exchange *exchange, sim_label label, int root, const void *send, void *recv,
                   uint64_t count, uint64_t stride)
{
    REQUIRE(root >= 0);
    if (root == exchange->comm->rank)
        sim_send(exchange, label, SIM_EVERY_RANK, send, count, stride);
    sim_receive(exchange, label, root, recv, count, 0);
}

void sim_all_to_all(sim_exchange *exchange, sim_label label, const void *send, uint64_t send_stride,
                    const void *recv, uint64_t count)
{
    sim_send(exchange, label, SIM_EVERY_RANK, send, count, send_stride);
    sim_receive(exchange, label, SIM_EVERY_RANK, recv, count, label.op == SIM_MOVE ? count : 0);
}

static void name_message(char *path, int from, int to, uint64_t number)
{
    snprintf(path, PATH_SIZE, "%s/%d-to-%d.%" PRIu64, sim_folder(), from, to, number);
}

static void describe(const sim_message *message, char *head)
{
    const sim_label *label = &message->label;
    snprintf(head, HEAD_SIZE, "%s of %zu bytes, type %c%d.%d, op %d", label->call, message->bytes,
             label->type.kind, label->type.width, label->type.fraction_bits, label->op);
}

static void send_message(sim_comm *comm, const sim_message *message)
{
    char path[PATH_SIZE], head[HEAD_SIZE] = {0};
    name_message(path, comm->rank, message->peer, ++comm->sent[message->peer]);
    describe(message, head);
    post(path, head, message->contents, message->bytes);
}

static void receive_message(sim_comm *comm, const sim_message *message, const sim_stream *stream)
{
    char path[PATH_SIZE], head[HEAD_SIZE], *arrived = malloc(message->bytes + 1);
    REQUIRE(arrived);
    name_message(path, message->peer, comm->rank, ++comm->received[message->peer]);
    describe(message, head);
    while (!fetch(path, head, arrived, message->bytes))
        if (!sim_stream_pause(stream)) {
            free(arrived);
            return;
        }
    unlink(path);
    if (message->combines)
        sim_reduce(message->label.type, message->label.op, arrived, message->contents, message->bytes);
    else
        memcpy(message->contents, arrived, message->bytes);
    if (message->bytes && message->peer == comm->size - 1 && sim_setting("STUB_FLIP", -1) == comm->rank)
        message->contents[message->bytes - 1] ^= 1;
    free(arrived);
}

/* As on a device, a send ends only when it is received, so two ranks that both send first hang. */
static void await_receivers(const sim_comm *comm, const sim_stream *stream)
{
    for (int peer = 0; peer < comm->size; peer++) {
        char path[PATH_SIZE];
        name_message(path, comm->rank, peer, comm->sent[peer]);
        while (access(path, F_OK) == 0 && sim_stream_pause(stream))
            continue;
    }
}

static double transfer_us(int rank, const sim_message *message)
{
    char forth[32], back[32];
    snprintf(forth, sizeof forth, "%d %d", rank, message->peer);
    snprintf(back, sizeof back, "%d %d", message->peer, rank);
    const char *slow = getenv("STUB_SLOW");
    bool is_slow = slow && (strcmp(slow, forth) == 0 || strcmp(slow, back) == 0);
    return (double)message->bytes / BYTES_PER_US * (is_slow ? SLOW_LINK_FACTOR : 1);
}

/* It takes as long as its slowest message. */
static double run(sim_stream *stream, void *argument)
{
    const sim_exchange *exchange = argument;
    const sim_message *end = exchange->messages + exchange->count;
    double longest_us = 0;
    for (const sim_message *message = exchange->messages; message < end; message++) {
        longest_us = fmax(longest_us, transfer_us(exchange->comm->rank, message));
        if (message->sends)
            send_message(exchange->comm, message);
    }
    for (const sim_message *message = exchange->messages; message < end; message++)
        if (!message->sends)
            receive_message(exchange->comm, message, stream);
    await_receivers(exchange->comm, stream);
    return LATENCY_US + longest_us;
}

void sim_launch(sim_exchange *exchange, sim_stream *stream)
{
    sim_exchange *copy = malloc(sizeof *copy);
    REQUIRE(copy && stream);
    *copy = *exchange;
    exchange->comm->stream = stream;
    exchange->count = 0;
    sim_stream_call(stream, run, copy);
}
