/* sim.h: the made-up accelerator behind the test libraries, which use none of the product's declarations.
 *
 * Ranks exchange real data through files. Device memory faults when the host touches it. Each stream has a
 * thread, and a clock that only its work moves on, so times are exact. A misuse ends the process with
 * code 70.
 *
 * STUB_DIR      the job's folder; calls.<rank> there lists the calls made
 * STUB_DEVICES  how many there are (8)           STUB_MEMORY  free bytes on each (64 GiB)
 * STUB_FAIL     "call code [rank]"               STUB_HANG    "call rank"
 * STUB_SLOW     "rank rank": their link is slow  STUB_FLIP    "rank": it receives one wrong bit
 * STUB_QUEUE    how many tasks a stream takes before the host has to wait (4096)
 * For STUB_FAIL and STUB_HANG, the call "stream" is the work that was queued. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* control.c */

int64_t sim_setting(const char *name, int64_t otherwise);
const char *sim_folder(void);
void sim_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void sim_refuse(const char *call, const char *rule);
/* Hangs, or gives the code that `call` is to fail with, as the environment asks. */
int sim_fault(const char *call);

#define REQUIRE(rule) ((rule) ? (void)0 : sim_refuse(__func__, #rule))
/* Begins each call of a library. */
#define ENTER()                          \
    do {                                 \
        sim_note("%s", __func__);        \
        int fault = sim_fault(__func__); \
        if (fault)                       \
            return fault;                \
    } while (0)

/* memory.c */

typedef enum { SIM_PLAIN, SIM_RESERVED, SIM_FROM_NCCL } sim_origin;

typedef struct sim_block {
    struct sim_block *next;
    char *address, *contents; /* `contents` is NULL while nothing is mapped */
    size_t bytes;
    sim_origin origin;
    void *pages;
    bool is_range, is_shared; /* known to the communicator, and in use by it */
} sim_block;

extern int sim_device;    /* -1 until one is set */
extern int sim_resources; /* made and not yet destroyed */

uint64_t sim_free_bytes(void);
/* NULL when it does not fit. */
void *sim_allocate(size_t bytes, sim_origin origin);
void sim_free(void *address, sim_origin origin);
/* The block that holds all of these bytes. */
sim_block *sim_block_at(const void *address, size_t bytes);
char *sim_view(const void *address, size_t bytes);
void sim_copy(void *to, const void *from, size_t bytes, int direction);

/* stream.c */

typedef struct sim_stream sim_stream;
typedef struct sim_event sim_event;

sim_stream *sim_stream_new(void);
/* `work` gives the microseconds that it took. `argument` comes from malloc, and is freed after it. */
void sim_stream_call(sim_stream *stream, double (*work)(sim_stream *stream, void *argument), void *argument);
void sim_stream_host_function(sim_stream *stream, void (*function)(void *), void *argument);
/* Sleeps a moment. False when the work is to be given up. */
bool sim_stream_pause(const sim_stream *stream);
bool sim_stream_is_done(sim_stream *stream);
/* The code that the stream's work failed with; it then stands still. */
int sim_stream_failure(const sim_stream *stream);
void sim_stream_abandon(sim_stream *stream);
void sim_stream_free(sim_stream *stream);
/* Whether the host has seen every queued call end. */
bool sim_is_quiet(void);

sim_event *sim_event_new(bool tells_time, bool synchronises);
void sim_event_record(sim_event *event, sim_stream *stream);
void sim_event_await(sim_event *event, sim_stream *stream);
void sim_event_reset(sim_event *event, sim_stream *stream);
float sim_event_elapsed_ms(const sim_event *start, const sim_event *end);
void sim_event_free(sim_event *event);

/* numbers.c */

typedef struct {
    char kind; /* 'i', 'u' or 'f' */
    uint8_t width;
    int fraction_bits;
} sim_type;

enum { SIM_MOVE = -1, SIM_SUM, SIM_PROD, SIM_MAX, SIM_MIN };

void sim_reduce(sim_type type, int op, const char *from, char *into, size_t bytes);

/* exchange.c */

enum { SIM_MOST_RANKS = 8, SIM_MOST_MESSAGES = 64, SIM_EVERY_RANK = -1 };

typedef struct {
    int rank, size;
    uint64_t sent[SIM_MOST_RANKS], received[SIM_MOST_RANKS];
    bool shares_memory; /* then every buffer must be in what it shares */
    sim_stream *stream;
} sim_comm;

/* Both ends of a message must agree on this, and on its length. */
typedef struct {
    const char *call;
    sim_type type;
    int op;
} sim_label;

typedef struct {
    sim_label label;
    char *contents;
    size_t bytes;
    int peer;
    bool sends, combines;
} sim_message;

/* The messages of one call, or of a group. */
typedef struct {
    sim_comm *comm;
    size_t count;
    sim_message messages[SIM_MOST_MESSAGES];
} sim_exchange;

/* An ID is text, then a pattern to its last byte. */
void sim_id_fill(char *id, size_t bytes);
/* Returns when all ranks have joined. */
sim_comm *sim_comm_new(int size, int rank, const char *id, size_t id_bytes);
void sim_comm_free(sim_comm *comm);
/* Returns when all ranks have come to it, each with the same `value`. */
void sim_comm_meet(const sim_comm *comm, const char *place, uint64_t value);

/* With SIM_EVERY_RANK for `peer`, each peer's block follows the last one's by `stride` elements. What is
 * received from several under a reducing label is combined. */
void sim_send(sim_exchange *exchange, sim_label label, int peer, const void *buffer, uint64_t count,
              uint64_t stride);
void sim_receive(sim_exchange *exchange, sim_label label, int peer, const void *buffer, uint64_t count,
                 uint64_t stride);
/* What both libraries have. `root` may be SIM_EVERY_RANK in sim_reduce_to. */
void sim_reduce_to(sim_exchange *exchange, sim_label label, int root, const void *send, void *recv,
                   uint64_t count);
void sim_broadcast(sim_exchange *exchange, sim_label label, int root, const void *send, void *recv,
                   uint64_t count, uint64_t stride);
void sim_all_to_all(sim_exchange *exchange, sim_label label, const void *send, uint64_t send_stride,
                    const void *recv, uint64_t count);
/* Queues the messages, and empties `exchange`. */
void sim_launch(sim_exchange *exchange, sim_stream *stream);
