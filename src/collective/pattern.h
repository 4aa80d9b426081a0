/* pattern.h: the data that ranks send, and what must arrive. Any part of it can be made without the rest.
 *
 * Moved data is a hash of the seed, both ranks and the offset. Reduced data comes from a table of lines,
 * worked out once for each size so that every partial result is exact in any order; the same hash shuffles
 * the lines. */
#pragma once
#include "collective/datatype.h"

enum { RS_PAGE_BYTES = 4096, RS_LINE_BYTES = 64 };

typedef uint64_t rs_word_pair __attribute__((vector_size(16)));

/* The processor's own fetching ahead stops at the end of each page. The address need not be valid. */
static inline void rs_fetch_next_page(const char *line)
{
    __builtin_prefetch(line + RS_PAGE_BYTES, 0, 2);
}

/* One stretch of data: a whole buffer, or one peer's share of it. */
typedef struct {
    uint64_t key;
    const char *lines; /* NULL for moved data */
    size_t line_count;
} rs_block;

/* `from` or `to` is -1 where the block is the same for all. */
rs_block rs_moved_block(uint64_t seed, int from, int to);
/* Writes `bytes` from `offset`, which is a multiple of RS_PAGE_BYTES. `inverted` makes every bit wrong. */
void rs_block_write(const rs_block *block, uint64_t offset, size_t bytes, bool inverted, char *to);

typedef struct {
    uint64_t seed;
    size_t line_count;
    char *inputs, *results; /* the inputs are one rank's */
} rs_reduction_table;

rs_reduction_table rs_reduction_table_make(const rs_datatype *type, rs_reduction op, int rank, int rank_count,
                                           uint64_t seed);
rs_block rs_reduced_block(const rs_reduction_table *table, bool is_result, int to);
void rs_reduction_table_free(rs_reduction_table *table);
