/* expert_rounds.h: finds where ranks run their experts. A *turn* is one rank's computing from a dispatch to
 * its combine, and a *round* the turns that end in one combine, which waits for the longest of them. */
#pragma once
#include "analyze/diagnosis/inquiry.h"

/* Times are at the usual speed, so that a slow device does not look busy. */
typedef struct {
    int64_t combine; /* the instance */
    uint32_t leg, first_mark, end_mark;
    double earlier_ns; /* the work of the same turn in the step before; NaN without one */
    double work_ns;
    double dense_ns, longest_dense_ns; /* since the turn before: all computing, and its longest segment */
} rs_turn;

typedef struct {
    const rs_turn *at, *busiest;
    uint32_t count; /* at least 2 */
    double mean_ns, mean_dense_ns;
} rs_round;

typedef struct {
    RS_VEC(rs_turn) turns;
    RS_VEC(rs_round) rounds;
} rs_expert_rounds;

/* Needs the inquiry's speeds. */
rs_expert_rounds rs_find_expert_rounds(const rs_inquiry *inquiry);
void rs_expert_rounds_free(rs_expert_rounds *found);
