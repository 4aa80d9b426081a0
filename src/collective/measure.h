/* measure.h: times and checks one size, and gives every rank the same row. */
#pragma once
#include "collective/check.h"
#include "collective/run.h"

typedef struct {
    double min, mean, p99, max;
} rs_spread;

typedef struct {
    double time_us;
    rs_verdict verdict;
    bool wants_end; /* by --duration or a signal */
} rs_rank_result;

typedef struct {
    rs_date at;
    uint64_t size_bytes, moved_bytes;
    double time_us, alg_gb_per_s, bus_gb_per_s;
    bool device_time_only;
    rs_spread rank_us, iteration_us; /* the second only where results are saved */
    int slowest_rank;
    bool is_last;      /* some rank wants the sweep to end */
    const char *check; /* "success", "failed", or NULL */
    int wrong_rank_count, first_wrong_rank;
    uint64_t wrong_count;
    const rs_rank_result *ranks; /* it lasts until the next size */
} rs_row;

typedef struct {
    rs_run *run;
    rs_call call;
    rs_checker checker;
    uint64_t seed;
    double start_s;
    rs_rank_result *ranks;
} rs_meter;

/* Without buffers or counts. */
rs_call rs_call_of(const rs_run *run);
rs_meter rs_meter_make(rs_run *run);
/* All ranks call it. False when an error has been agreed on. */
bool rs_meter_measure(rs_meter *meter, uint64_t size_bytes, rs_row *row);
void rs_meter_free(rs_meter *meter);
