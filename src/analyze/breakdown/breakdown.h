/* breakdown.h: where the time of a step went. docs/figures.md defines each figure. */
#pragma once
#include "model/cluster.h"

typedef enum {
    RS_PREPARING,
    RS_COMPUTING,
    RS_PURE_COMPUTING,
    RS_OVERLAPPED,
    RS_NOT_OVERLAPPED,
    RS_FREE_TIME,
    RS_STAGE,
    RS_BUBBLE,
    RS_TOTAL,
    RS_FIGURE_COUNT
} rs_figure;

typedef struct {
    int32_t rank, stage;
    int64_t step;            /* RS_NO_STEP too in a mean */
    int32_t step_count;      /* how many steps with work it stands for */
    bool incomplete;         /* its source lost records, so figures may be too low */
    bool bubble_is_recorded; /* the profiler's own, for want of the operations */
    int64_t ns[RS_FIGURE_COUNT];
} rs_breakdown;

typedef RS_VEC(rs_breakdown) rs_breakdowns;

rs_breakdown rs_breakdown_of_step(const rs_cluster *cluster, const rs_rank *rank, const rs_step *step);
/* The mean of rows, at least one. Steps without work are left out, and each figure is the mean of the rows
 * that know it. */
rs_breakdown rs_breakdown_mean(const rs_breakdown *rows, size_t count);
void rs_breakdowns_sort_by_stage(rs_breakdowns *rows);
/* The figure over the total; NaN when that is unknown or zero. */
double rs_breakdown_ratio(const rs_breakdown *row, rs_figure figure);

typedef struct {
    int64_t least_ns, median_ns, high_ns, most_ns; /* high: the 95th percentile */
    int32_t least_rank, most_rank;
} rs_distribution;

/* Over the rows that have work and know the figure; all unknown when there is none. */
rs_distribution rs_breakdown_distribution(const rs_breakdown *rows, size_t count, rs_figure figure);
