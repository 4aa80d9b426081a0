/* interval.h: the length of a union of time intervals. An interval holds its start and not its end. */
#pragma once
#include "base/memory.h"

/* Zero-initialised it covers nothing. The overlap of two unions is the sum of their lengths, less the length
 * of the union of both. */
typedef struct {
    int64_t length_ns;
    int64_t first_ns, last_ns; /* the earliest start and the latest end */
    size_t count;
} rs_union;

/* Intervals must come in order of their starts; in return none has to be stored. */
static inline void rs_union_add(rs_union *set, int64_t start_ns, int64_t end_ns)
{
    if (!set->count++)
        set->first_ns = set->last_ns = start_ns;
    set->length_ns += rs_max(end_ns - rs_max(start_ns, set->last_ns), 0);
    set->last_ns = rs_max(set->last_ns, end_ns);
}
