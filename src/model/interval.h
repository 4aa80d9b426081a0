/* interval.h: sets of time intervals. An interval holds its start and not its end. */
#pragma once
#include "base/memory.h"

typedef struct {
    int64_t start_ns, end_ns;
} rs_interval;

typedef RS_VEC(rs_interval) rs_intervals;

/* Sorts the intervals and joins those that touch or overlap. */
void rs_intervals_unite(rs_intervals *set);
/* The rest take united sets. */
int64_t rs_intervals_length(const rs_intervals *set);
/* The length of the time that both sets hold. */
int64_t rs_intervals_overlap(const rs_intervals *a, const rs_intervals *b);
