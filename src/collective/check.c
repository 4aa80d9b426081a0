#include "collective/check.h"

#include "collective/watchdog.h"

#include <string.h>

enum { CHUNK_BYTES = 8 << 20, GUARD_SENDER = -2 };

/* A block in its place. */
typedef struct {
    rs_block block;
    int64_t offset; /* in bytes, from the start of its buffer */
    uint64_t bytes;
    int from;
} placed_block;

static size_t chunk_at(uint64_t offset, uint64_t bytes)
{
    return bytes - offset < CHUNK_BYTES ? (size_t)(bytes - offset) : CHUNK_BYTES;
}

static char *staging(rs_checker *checker)
{
    if (!checker->staging)
        checker->staging = rs_alloc(CHUNK_BYTES, 1);
    return checker->staging;
}

bool rs_check_fill(rs_checker *checker, const rs_block *block, bool inverted, char *buffer, uint64_t bytes,
                   rs_error *err)
{
    const rs_backend_ops *ops = checker->backend->ops;
    for (uint64_t offset = 0; offset < bytes; offset += CHUNK_BYTES) {
        size_t size = chunk_at(offset, bytes);
        rs_block_write(block, offset, size, inverted, ops->upload ? staging(checker) : buffer + offset);
        if (ops->upload && !ops->upload(checker->backend, buffer + offset, checker->staging, size, err))
            return false;
        rs_watch_progress();
    }
    return true;
}

/* Unlike memcmp, it asks for the next page while it reads this one. */
static bool are_equal(const char *expected, const char *actual, size_t bytes)
{
    if (bytes < RS_PAGE_BYTES)
        return memcmp(expected, actual, bytes) == 0;
    rs_word_pair difference = {0}, a, b;
    for (size_t line = 0; line < RS_PAGE_BYTES; line += RS_LINE_BYTES) {
        rs_fetch_next_page(actual + line);
#pragma GCC unroll 4
        for (size_t at = line; at < line + RS_LINE_BYTES; at += sizeof a) {
            memcpy(&a, expected + at, sizeof a);
            memcpy(&b, actual + at, sizeof b);
            difference |= a ^ b;
        }
    }
    return !(difference[0] | difference[1]);
}

/* `offset` is from the start of the block. */
static void compare_chunk(const placed_block *placed, uint64_t offset, const char *actual, size_t bytes,
                          size_t width, rs_verdict *verdict)
{
    _Alignas(64) char expected[RS_PAGE_BYTES];
    for (size_t page = 0; page < bytes; page += RS_PAGE_BYTES) {
        size_t size = bytes - page < RS_PAGE_BYTES ? bytes - page : RS_PAGE_BYTES;
        rs_block_write(&placed->block, offset + page, size, false, expected);
        if (are_equal(expected, actual + page, size))
            continue;
        for (size_t at = 0; at < size; at += width) {
            if (memcmp(expected + at, actual + page + at, width) == 0 || verdict->wrong_count++)
                continue;
            verdict->index = (placed->offset + (int64_t)(offset + page + at)) / (int64_t)width;
            verdict->from = (int)rs_max(placed->from, -1);
            verdict->is_outside = placed->from == GUARD_SENDER;
            memcpy(verdict->expected, expected + at, width);
            memcpy(verdict->actual, actual + page + at, width);
        }
    }
}

static bool compare(rs_checker *checker, const placed_block *placed, const char *buffer, size_t width,
                    rs_verdict *verdict, rs_error *err)
{
    const rs_backend_ops *ops = checker->backend->ops;
    for (uint64_t offset = 0; offset < placed->bytes; offset += CHUNK_BYTES) {
        size_t size = chunk_at(offset, placed->bytes);
        const char *chunk = buffer + placed->offset + offset;
        if (ops->download && !ops->download(checker->backend, staging(checker), chunk, size, err))
            return false;
        compare_chunk(placed, offset, ops->download ? checker->staging : chunk, size, width, verdict);
        rs_watch_progress();
    }
    return true;
}

bool rs_check_compare(rs_checker *checker, const rs_block *block, const char *buffer, uint64_t bytes,
                      rs_verdict *verdict, rs_error *err)
{
    return compare(checker, &(placed_block){*block, 0, bytes, -1}, buffer, 1, verdict, err);
}

static rs_block block_between(const rs_checker *checker, const rs_call *call, int from, int to,
                              bool is_output)
{
    to = call->collective->splits_input ? to : -1;
    return call->collective->reduces ? rs_reduced_block(&checker->table, is_output, to)
                                     : rs_moved_block(checker->seed, from, to);
}

/* The output's blocks, then the guard after it and the one before. False past the last. */
static bool output_block(const rs_checker *checker, const rs_call *call, int number, placed_block *placed)
{
    const rs_collective *c = call->collective;
    int count = c->splits_output ? call->rank_count : 1, from = c->splits_output ? number : call->root;
    size_t width = call->type->width;
    if (number < count)
        *placed = (placed_block){block_between(checker, call, from, call->rank, true),
                                 (int64_t)(call->recv_offsets[from] * width), call->recv_counts[from] * width,
                                 c->reduces ? -1 : from};
    else
        *placed = (placed_block){rs_moved_block(checker->seed, GUARD_SENDER, call->rank),
                                 number == count ? (int64_t)call->recv_bytes : -RS_GUARD_BYTES,
                                 RS_GUARD_BYTES, GUARD_SENDER};
    /* A reduce may use the other ranks' output as scratch space. */
    return number < count + 2 && (c->receivers == RS_EVERY_RANK || call->rank == call->root);
}

static bool fill_input(rs_checker *checker, const rs_call *call, rs_error *err)
{
    size_t width = call->type->width;
    bool splits = call->collective->splits_input;
    for (int number = 0; number < (splits ? call->rank_count : 1); number++) {
        int to = splits ? number : call->root;
        rs_block block = block_between(checker, call, call->rank, to, false);
        if (!rs_check_fill(checker, &block, false, call->send + call->send_offsets[to] * width,
                           call->send_counts[to] * width, err))
            return false;
    }
    return true;
}

bool rs_check_prepare(rs_checker *checker, const rs_call *call, uint64_t seed, rs_error *err)
{
    checker->seed = seed;
    rs_reduction_table_free(&checker->table);
    if (call->collective->reduces)
        checker->table = rs_reduction_table_make(call->type, call->op, call->rank, call->rank_count, seed);
    placed_block placed;
    for (int number = 0; output_block(checker, call, number, &placed); number++) {
        bool is_input = rs_works_in_place(call->collective) && placed.from == call->rank;
        if (!is_input && !rs_check_fill(checker, &placed.block, placed.from != GUARD_SENDER,
                                        call->recv + placed.offset, placed.bytes, err))
            return false;
    }
    return fill_input(checker, call, err);
}

bool rs_check_output(rs_checker *checker, const rs_call *call, rs_verdict *verdict, rs_error *err)
{
    placed_block placed;
    for (int number = 0; output_block(checker, call, number, &placed); number++)
        if (!compare(checker, &placed, call->recv, call->type->width, verdict, err))
            return false;
    return true;
}

void rs_checker_free(rs_checker *checker)
{
    free(checker->staging);
    rs_reduction_table_free(&checker->table);
}
