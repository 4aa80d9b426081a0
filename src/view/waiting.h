/* waiting.h: waiting against transfer, per group, rank and operation. */
#pragma once
#include "analyze/communication/waiting.h"
#include "view/matching.h"
#include "view/traffic.h"

typedef enum {
    RS_WAITING_BY_RANK,
    RS_WAITING_BY_BANDWIDTH,
    RS_WAITING_BY_SIZE,
    RS_WAITING_BY_TIME,
    RS_WAITING_BY_WAIT,
    RS_WAITING_BY_TRANSFER,
    RS_WAITING_BY_LATENESS
} rs_waiting_order;

typedef struct {
    const rs_instance *instance;
    int64_t step;
    const char *kind;   /* NULL when unknown */
    double start_ns;    /* of its first member, from the profile's first operation */
    rs_waiting figures; /* the rank is the last to arrive, and the wait the longest */
    double size_bytes;  /* of its message, or else the most that a member's links moved */
} rs_operation_row;

typedef RS_VEC(rs_operation_row) rs_operation_rows;

typedef struct {
    rs_matching matching;
    rs_match_report report;
    rs_waiting_totals totals;
    rs_traffic_view traffic;
    rs_operation_rows operations; /* only when groups were chosen, or all is asked for */
    double origin_ns;
} rs_waiting_view;

/* `group` is a choice as for rs_choose_groups, or NULL, as `benchmarks` may be. Free `view` even on failure.
 */
bool rs_view_waiting(const rs_question *question, const char *group, rs_waiting_order order,
                     const rs_benchmarks *benchmarks, rs_waiting_view *view, rs_error *err);
/* Of every group, with every operation, by rank and start. */
void rs_view_all_waiting(const rs_question *question, rs_waiting_view *view);
/* Ranks, start times and bandwidths ascend, and the rest descend; `reverse` turns that round. */
void rs_waiting_sort(rs_waiting_view *view, rs_waiting_order order, bool reverse);
double rs_gb_per_s(double size_bytes, double time_ns);
void rs_waiting_json(const rs_question *question, const rs_waiting_view *view, FILE *file);
void rs_waiting_view_free(rs_waiting_view *view);

/* The parts that the Communication view shares. */
const char *rs_instance_kind(const rs_matching *matching, const rs_instance *instance);
rs_operation_row rs_operation_row_of(const rs_traffic *traffic, const rs_instance *instance,
                                     double origin_ns);
void rs_sort_operations(rs_operation_rows *rows, rs_waiting_order order, bool reverse);
void rs_note_waiting(const rs_question *question, const rs_matching *matching, const rs_match_report *report);
/* These write members of an object that is open. */
void rs_put_waiting(rs_json_writer *out, const rs_waiting *figures);
void rs_put_group_waiting(rs_json_writer *out, const rs_question *question, const rs_group_waiting *row);
void rs_put_operation_row(rs_json_writer *out, const rs_operation_row *row);
