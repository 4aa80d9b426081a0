/* benchmark.h: what benchmarks measured, whichever program wrote it: runs of a collective, and link scans.
 * An unknown figure is NaN, an unknown count 0 and an unknown name NULL. */
#pragma once
#include "model/rank_list.h"

typedef enum { RS_ROW_UNCHECKED, RS_ROW_CORRECT, RS_ROW_WRONG } rs_row_check;

typedef struct {
    int64_t size_bytes;
    double time_ns, alg_gb_per_s, bus_gb_per_s;
    rs_row_check check;
    const char *at; /* when it was done, as the file spells it */
} rs_bench_row;

typedef enum {
    RS_ENDING_UNKNOWN,
    RS_ENDING_PASSED,
    RS_ENDING_WRONG_DATA,
    RS_ENDING_TOO_SLOW,
    RS_ENDING_BACKEND_ERROR,
    RS_ENDING_UNFINISHED,
    RS_ENDING_COUNT
} rs_ending;

typedef enum { RS_FACT_STATED, RS_FACT_GIVEN, RS_FACT_INFERRED } rs_fact_origin;
typedef enum { RS_PLACEMENT_UNSTATED, RS_OUT_OF_PLACE, RS_IN_PLACE } rs_buffer_placement;

/* One collective with one data type, operation, root and placement. */
typedef struct {
    const char *path, *format;
    int64_t line; /* where it begins in a file that can hold several, or 0 */
    bool is_baseline;
    const char *collective, *datatype, *op; /* spelled as our programs do */
    const char *backend, *hardware, *time_of;
    const char *modes; /* such as "uneven zero_copy", or "none" */
    rs_buffer_placement placement;
    int32_t root; /* or RS_NO_RANK */
    int32_t rank_count, node_count;
    rs_fact_origin collective_origin, rank_count_origin;
    rs_ending ending;
    const char *failure;       /* the file's own words on what went wrong */
    rs_ranks wrong_ranks;      /* a set: those known to have held wrong data */
    RS_VEC(rs_bench_row) rows; /* in the order measured */
} rs_bench_run;

typedef struct {
    int32_t src, dst;
    double gb_per_s, reference_gb_per_s;
    bool slow, wrong_data;
} rs_scanned_pair;

typedef struct {
    const char *kind, *message;
    rs_rank_list ranks;
    double gb_per_s, reference_gb_per_s;
} rs_scanned_fault;

typedef struct {
    const char *path, *backend, *hardware;
    int64_t size_bytes;
    rs_ending ending;
    RS_VEC(const char *) hosts;    /* one for each node */
    RS_VEC(int32_t) node_of_rank;  /* indexes `hosts` */
    RS_VEC(rs_scanned_pair) pairs; /* their ranks, and those of the findings, index `node_of_rank` */
    RS_VEC(rs_scanned_fault) findings;
    RS_VEC(const char *) notes;
} rs_bench_scan;

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(rs_bench_run) runs;
    RS_VEC(rs_bench_scan) scans;
    rs_arena arena;
} rs_benchmarks;

/* As in our result files; NULL for RS_ENDING_UNKNOWN. */
extern const char *const rs_ending_names[RS_ENDING_COUNT];

/* Our spelling of a collective's name, such as all_reduce for AllReduce or all_reduce_perf; else NULL. */
const char *rs_bench_collective_named(rs_str name);
/* The one collective that a text such as a file's name mentions; NULL for none or several. */
const char *rs_bench_collective_within(rs_str text);
const char *rs_bench_collective_choices(rs_arena *arena);
/* Bus bandwidth over algorithm bandwidth. NaN when what it depends on is unknown. */
double rs_bench_bus_factor(const char *collective, int32_t rank_count);

static inline bool rs_are_of_one_launch(const rs_bench_run *a, const rs_bench_run *b)
{
    return a->path == b->path && a->line == b->line;
}

static inline bool rs_has_benchmarks(const rs_benchmarks *benchmarks)
{
    return benchmarks->runs.count || benchmarks->scans.count;
}

void rs_bench_run_free(rs_bench_run *run);
void rs_bench_scan_free(rs_bench_scan *scan);
void rs_benchmarks_free(rs_benchmarks *benchmarks);
