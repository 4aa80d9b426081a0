/* blocks.h: one rank's file of a MindIE dump: blocks of cumulative counts, each with a row for each MoE layer
 * and a column for each slot. The file is streamed. */
#pragma once
#include "base/error.h"

#include <stdint.h>

typedef struct {
    int32_t layers, slots; /* `layers` is less than a block's when the file holds no whole one */
    int64_t *totals;       /* row after row; the caller frees them, even on failure */
    int64_t blocks;        /* whole ones */
    int64_t restarts;      /* of those, the ones in which a count fell */
    int64_t cut_line;      /* where a last block begins that is not whole, or 0 */
    bool falls_in_cut;
} rs_block_totals;

/* Reads up to `most_blocks` blocks of `layers` rows. With 0 for `layers`, all rows are one block. Errors do
 * not name the file. */
bool rs_read_blocks(const char *path, int32_t layers, int64_t most_blocks, rs_block_totals *out,
                    rs_error *err);
