/* vendor_steps.h: the cluster's step table by msprof-analyze's definitions, which differ from ours. */
#pragma once
#include "model/strategy_layout.h"
#include "view/document.h"

/* In the order of the table's columns. */
typedef enum {
    RS_VENDOR_COMPUTING,
    RS_VENDOR_NOT_OVERLAPPED,
    RS_VENDOR_OVERLAPPED,
    RS_VENDOR_COMMUNICATION,
    RS_VENDOR_FREE,
    RS_VENDOR_STAGE,
    RS_VENDOR_BUBBLE,
    RS_VENDOR_WITHOUT_RECEIVES,
    RS_VENDOR_PREPARING,
    RS_VENDOR_FIGURES
} rs_vendor_figure;

typedef struct {
    int64_t step;
    int32_t rank;          /* RS_NO_RANK in a stage's row, which holds each figure's maximum */
    const rs_ranks *stage; /* its members, captured or not; NULL in a rank's row */
    rs_coordinates place;  /* of a rank, when the table has places */
    int64_t ns[RS_VENDOR_FIGURES];
} rs_vendor_step;

/* Parallel sizes and stages count only when they were recorded or given: no reader could tell a guess. */
typedef struct {
    RS_VEC(rs_vendor_step) rows; /* the ranks', then the stages' */
    bool has_places;
    rs_sizes sizes;
    int32_t world_size, sequence_parallel; /* as in rs_rank */
    RS_VEC(rs_ranks) stages;
} rs_vendor_steps;

void rs_view_vendor_steps(const rs_question *question, rs_vendor_steps *table);
void rs_vendor_steps_free(rs_vendor_steps *table);
