/* outline.h: what the timeline shows of all ranks without reading their events: the steps, and the critical
 * path.
 *
 * A step's path is walked back from the rank that ends last: through its work to the call that it last had to
 * wait for, through that call's transfer to the member that arrived last, and on from there. Times are the
 * matching's. */
#pragma once
#include "analyze/replay/chain.h"

typedef enum { RS_PATH_WORK, RS_PATH_TRANSFER, RS_PATH_ABSENT } rs_path_kind;

typedef struct {
    double start_ns, end_ns;
    uint32_t rank;
    rs_path_kind kind;
} rs_path_segment;

typedef struct {
    int64_t id;
    double start_ns, end_ns;
} rs_step_span;

typedef struct {
    RS_VEC(rs_step_span) steps;   /* those whose times are known */
    RS_VEC(rs_path_segment) path; /* step after step, and within one in order */
} rs_outline;

void rs_outline_of(const rs_matching *matching, rs_outline *outline);
void rs_outline_free(rs_outline *outline);
