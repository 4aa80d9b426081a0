/* collective.h: what each collective does, and where its blocks lie in its buffers. */
#pragma once
#include "collective/datatype.h"
#include "model/collective_table.h"

#define RS_COLLECTIVE_CONSTANT(constant, ...) constant,
typedef enum { RS_COLLECTIVES(RS_COLLECTIVE_CONSTANT) RS_COLLECTIVE_COUNT } rs_collective_id;

typedef enum { RS_EVERY_RANK, RS_ROOT_ONLY } rs_party;

typedef struct {
    rs_collective_id id;
    const char *name;
    rs_party senders, receivers;
    bool splits_input;  /* the input has a block for each receiver */
    bool splits_output; /* the output has a block from each sender */
    bool reduces;
    bool varies;     /* blocks may differ in length */
    int ring_passes; /* bus bandwidth = algorithm bandwidth * ring_passes * (n - 1) / n; 0 when they are equal
                      */
} rs_collective;

extern const rs_collective rs_collectives[RS_COLLECTIVE_COUNT];

static inline bool rs_is_split(const rs_collective *collective)
{
    return collective->splits_input || collective->splits_output;
}

static inline bool rs_has_root(const rs_collective *collective)
{
    return collective->senders == RS_ROOT_ONLY || collective->receivers == RS_ROOT_ONLY;
}

static inline bool rs_works_in_place(const rs_collective *collective)
{
    return collective->id == RS_BROADCAST;
}

double rs_bus_factor(const rs_collective *collective, int rank_count);

/* One rank's part in one collective call. Counts and offsets are in elements. */
typedef struct {
    /* What the caller sets before rs_call_lay_out. */
    const rs_collective *collective;
    const rs_datatype *type;
    rs_reduction op;
    int rank, rank_count, root;
    bool uneven;      /* blocks differ in length, and some are empty */
    bool always_pads; /* alltoall with zero copy */

    uint64_t count; /* the vector's, or one even block's: what the calls without a v take */
    /* For each peer: what goes to it, and what comes from it. A buffer that is not split gives every peer the
     * same block at offset 0, and a peer that takes no part has a count of 0. */
    uint64_t *send_counts, *send_offsets, *recv_counts, *recv_offsets;
    uint64_t send_bytes, recv_bytes; /* of this rank's buffers; a broadcast has only `recv` */
    uint64_t moved_bytes;            /* what bandwidth counts; the same on all ranks */

    char *send, *recv; /* in the back end's memory; the same for a broadcast */
} rs_call;

/* Works out the counts for one size of the sweep. It may be called again with another. */
void rs_call_lay_out(rs_call *call, uint64_t size_bytes);
/* The elements that go from any rank to any other: an entry of alltoallvc's matrix. */
uint64_t rs_block_count(const rs_call *call, int from, int to);
void rs_call_free(rs_call *call);
