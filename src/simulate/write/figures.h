/* figures.h: the tables that Ascend's profiler derives, which TEXT and DB profiles both hold. */
#pragma once
#include "simulate/write/hccl.h"

enum { RS_SIM_STEP_FIGURES = 9 };

/* In the order of the columns of step_trace_time.csv. */
void rs_sim_step_figures(const rs_sim_capture *capture, int32_t step, int64_t ns[RS_SIM_STEP_FIGURES]);

typedef struct {
    int64_t size_bytes, count, time_ns;
} rs_sim_packets;

/* What some operations sent over one transport. Zero it, add to it, and free `sizes`. */
typedef struct {
    int64_t size_bytes, time_ns, count, large_count;
    RS_VEC(rs_sim_packets) sizes;
} rs_sim_traffic;

void rs_sim_traffic_add(rs_sim_traffic *traffic, const rs_sim_hccl *hccl, const rs_sim_hccl_op *op,
                        rs_sim_transport transport);

typedef struct {
    const rs_sim_hccl_op *op; /* for a total, any of those that it adds up */
    const char *statistic;    /* "top1", "middle", "bottom1" to "bottom3", or "total" */
    bool is_total;
    rs_sim_transfer transfer;
} rs_sim_matrix_cell;

typedef RS_VEC(rs_sim_matrix_cell) rs_sim_matrix;

/* Ordered by step, section (point to point first), group, kind of operation, statistic and peer. */
rs_sim_matrix rs_sim_matrix_of(const rs_sim_hccl *hccl);
/* The kind as the matrix spells it. */
const char *rs_sim_matrix_kind(const rs_sim_hccl_op *op);

static inline bool rs_sim_is_p2p(const rs_sim_hccl_op *op)
{
    return rs_sim_has_peer(rs_sim_op_of(op));
}

static inline double rs_sim_ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* From bytes to MB, or from nanoseconds to milliseconds. */
static inline double rs_sim_millions(int64_t value)
{
    return (double)value / 1e6;
}
