#include "collective/collective.h"

#include "base/memory.h"

#define ROW(constant, title, passes, ...) {constant, #title, .ring_passes = passes, __VA_ARGS__},

const rs_collective rs_collectives[RS_COLLECTIVE_COUNT] = {RS_COLLECTIVES(ROW)};

double rs_bus_factor(const rs_collective *collective, int rank_count)
{
    return collective->ring_passes ? collective->ring_passes * (rank_count - 1.0) / rank_count : 1;
}

static uint64_t block_count_of(const rs_call *call, uint64_t size_bytes)
{
    enum { PADDED_BLOCK = 128 };
    uint64_t count = rs_divide_up(size_bytes, call->type->width), ranks = (uint64_t)call->rank_count;
    if (!rs_is_split(call->collective))
        return count;
    if (call->collective->splits_input && call->collective->splits_output &&
        (count >= PADDED_BLOCK * ranks || call->always_pads))
        return rs_divide_up(count, PADDED_BLOCK * ranks) * PADDED_BLOCK;
    return rs_divide_up(count, ranks);
}

/* Uneven blocks share the even ones' total, in the proportions 1:3:0:2 again and again. */
static uint64_t weight_before(int block)
{
    static const uint64_t sums[] = {0, 1, 4, 4};
    return (uint64_t)(block / 4) * 6 + sums[block % 4];
}

static uint64_t uneven_offset(const rs_call *call, int block)
{
    uint64_t total = call->count * (uint64_t)call->rank_count, whole = weight_before(call->rank_count);
    return total / whole * weight_before(block) + total % whole * weight_before(block) / whole;
}

uint64_t rs_block_count(const rs_call *call, int from, int to)
{
    const rs_collective *c = call->collective;
    if ((c->senders == RS_ROOT_ONLY && from != call->root) ||
        (c->receivers == RS_ROOT_ONLY && to != call->root))
        return 0;
    if (!call->uneven)
        return call->count;
    /* In an all-to-all every rank then sends and receives the same total, by a matrix that is not symmetric.
     */
    int block = !c->splits_input    ? from
                : !c->splits_output ? to
                                    : (to - from + call->rank_count) % call->rank_count;
    return uneven_offset(call, block + 1) - uneven_offset(call, block);
}

/* Sets the offsets, and returns the buffer's elements. */
static uint64_t place_blocks(const uint64_t *counts, int rank_count, bool is_split, uint64_t *offsets)
{
    uint64_t end = 0;
    for (int peer = 0; peer < rank_count; peer++) {
        offsets[peer] = is_split ? end : 0;
        if (counts[peer])
            end = offsets[peer] + counts[peer];
    }
    return end;
}

void rs_call_lay_out(rs_call *call, uint64_t size_bytes)
{
    const rs_collective *c = call->collective;
    size_t ranks = (size_t)call->rank_count, width = call->type->width;
    if (!call->send_counts) {
        call->send_counts = rs_alloc(4 * ranks, sizeof *call->send_counts);
        call->send_offsets = call->send_counts + ranks;
        call->recv_counts = call->send_offsets + ranks;
        call->recv_offsets = call->recv_counts + ranks;
    }
    call->count = block_count_of(call, size_bytes);
    for (int peer = 0; peer < call->rank_count; peer++) {
        call->send_counts[peer] = rs_block_count(call, call->rank, peer);
        call->recv_counts[peer] = rs_block_count(call, peer, call->rank);
    }
    call->send_bytes =
        width * place_blocks(call->send_counts, call->rank_count, c->splits_input, call->send_offsets);
    call->recv_bytes =
        width * place_blocks(call->recv_counts, call->rank_count, c->splits_output, call->recv_offsets);
    if (rs_works_in_place(c))
        call->send_bytes = 0;
    call->moved_bytes = width * call->count * (rs_is_split(c) ? ranks : 1);
}

void rs_call_free(rs_call *call)
{
    free(call->send_counts);
    call->send_counts = NULL;
}
