/* ops.h: one rank's totals per accelerator core, and its operators. */
#pragma once
#include "analyze/operators/operators.h"
#include "view/document.h"

#define RS_OPS_PARTS RS_PART_OPERATORS

typedef enum { RS_BOTH_KINDS, RS_COMPUTING_ONLY, RS_COMMUNICATION_ONLY, RS_TOTALS_ONLY } rs_operator_kinds;

typedef struct {
    rs_operator_kinds kinds;
    rs_operator_filter filter;
    rs_operator_grouping grouping;
    rs_operator_order order;
} rs_ops_choice;

typedef struct {
    rs_operator_rows rows; /* cut to the top */
    size_t matching;       /* before that cut */
} rs_operator_list;

/* Totals are sums over the selected steps, whatever the filter. */
typedef struct {
    const rs_rank *rank;
    bool grouped;
    int64_t origin_ns; /* the start of the rank's first operator */
    int64_t span_ns, overlapped_ns, not_overlapped_ns;
    rs_operator_rows cores;
    rs_operator_list computing, communication;
} rs_ops;

/* Fails when the rank was not captured, or its operators were not. Free `ops` either way. */
bool rs_view_ops(const rs_question *question, int32_t rank, const rs_ops_choice *choice, rs_ops *ops,
                 rs_error *err);
/* The share of the steps' span that a core's kernels add up to; NaN when unknown. */
double rs_ops_utilization(const rs_ops *ops, const rs_operator_row *core);
/* The members that come before the lists, and one item of a list. */
void rs_put_ops_totals(rs_json_writer *out, const rs_ops *ops);
void rs_put_operator(rs_json_writer *out, const rs_ops *ops, const rs_operator_row *row);
void rs_ops_json(const rs_question *question, const rs_ops *ops, FILE *file);
void rs_ops_free(rs_ops *ops);
