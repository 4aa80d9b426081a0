/* rank_files.h: the totals of all rank files of one stage of a MindIE dump, over the same passes. */
#pragma once
#include "read/experts/blocks.h"
#include "read/experts/files.h"

typedef struct {
    int64_t rank;
    const char *path; /* of the file that was read */
    size_t run;       /* how many folders before its own have this rank too */
    rs_block_totals counts;
} rs_rank_totals;

typedef RS_VEC(rs_rank_totals) rs_ranks_totals;

/* In the order of the ranks. A damaged file is a warning, unless all are. `layers` is 0 when nothing tells.
 */
bool rs_read_rank_files(const rs_dump_files *files, rs_pass_kind pass, int32_t layers, rs_ranks_totals *ranks,
                        rs_log *log, rs_error *err);
void rs_ranks_totals_free(rs_ranks_totals *ranks);
