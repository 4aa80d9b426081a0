/* remarks.h: what our own programs say on stderr beside HCCL Test's table, in a log that has both streams. */
#pragma once
#include "read/benchmark/dialect.h"

typedef struct {
    int64_t size_bytes;
    const char *at;
} rs_row_stamp;

/* Zero-initialised nothing was said. */
typedef struct {
    const char *collective, *backend;
    int32_t rank_count, node_count;
    rs_ending ending;
    const char *failure;
    RS_VEC(rs_row_stamp) stamps;
} rs_remarks;

/* Whether the current line is a program's first, such as "reduce_test: back end mpi (...), 2 ranks on 1
 * node". Then `remarks` start afresh from it. */
bool rs_read_introduction(const rs_log_reading *reading, rs_remarks *remarks);
/* Notes the current line if it is an error or a row's time. */
void rs_take_remark(const rs_log_reading *reading, rs_remarks *remarks);
/* Call it once the run has its rows. Frees the remarks. */
void rs_apply_remarks(rs_remarks *remarks, rs_bench_run *run);
