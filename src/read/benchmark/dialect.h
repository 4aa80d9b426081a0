/* dialect.h: one program's way of printing its results. Every dialect sees every line of a log. */
#pragma once
#include "read/benchmark/context.h"
#include "read/benchmark/lines.h"

typedef struct {
    const rs_bench_source *source;
    int64_t line;
    rs_str whole_line;     /* with the labels and times that are taken off its front */
    rs_launch_hint launch; /* of the run to come */
    bool has_run;
    size_t damaged_rows;
    int64_t first_damaged_line;
} rs_log_reading;

typedef struct {
    size_t state_size; /* the state starts zeroed */
    void (*take_line)(void *state, rs_log_reading *reading, rs_str line);
    /* Adds the run that is still open, and frees what the state holds. */
    void (*finish)(void *state, rs_log_reading *reading);
} rs_log_dialect;

extern const rs_log_dialect rs_hccl_test_dialect, rs_nccl_tests_dialect;

/* Call it where a run begins. Gives the command that started it. */
static inline rs_launch_hint rs_claim_launch(rs_log_reading *reading)
{
    rs_launch_hint launch = reading->launch;
    reading->launch = (rs_launch_hint){0};
    reading->has_run = true;
    return launch;
}

static inline void rs_count_damaged_row(rs_log_reading *reading, int64_t line)
{
    if (!reading->damaged_rows++)
        reading->first_damaged_line = line;
}

/* A line as the words of a failure, cut to a length that suits a message. */
static inline const char *rs_keep_failure(const rs_log_reading *reading, rs_str line)
{
    enum { LONGEST = 240 };
    line = rs_str_trim(line);
    return rs_arena_format(&reading->source->into->arena, "%.*s",
                           (int)(line.len < LONGEST ? line.len : LONGEST), line.at);
}
