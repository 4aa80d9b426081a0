/* context.h: what a log leaves unsaid, taken from the user, the command before a run, or the file's name. */
#pragma once
#include "read/benchmark/source.h"

/* What a command such as `mpirun -n 16 ./bin/all_reduce_test`, echoed into the log, says. */
typedef struct {
    const char *collective;
    int32_t rank_count;
} rs_launch_hint;

/* Replaces `hint` when the line is such a command. */
void rs_look_for_launch(rs_str line, rs_launch_hint *hint);

/* Each of these leaves a fact that is known as it is, and notes one that it infers from `evidence`. */
void rs_infer_collective(const rs_bench_source *source, rs_bench_run *run, const char *collective,
                         const char *evidence);
void rs_infer_rank_count(const rs_bench_source *source, rs_bench_run *run, int32_t count,
                         const char *evidence);
void rs_take_given_facts(const rs_bench_source *source, rs_bench_run *run);

/* NULL or 0 when the name does not tell. */
const char *rs_collective_in_file_name(const rs_bench_source *source);
int32_t rs_rank_count_in_file_name(const rs_bench_source *source);
