/* matrix_entry.h: the names of the entries in the matrix of Ascend's profiler. */
#pragma once
#include "base/str.h"

/* What stands in place of an operation's name on a sum over operations. */
#define RS_TOTAL_NAME "Total Op Info"

/* Whether the entry's bytes count. The others, such as "allreduce-top1", only repeat some of them. */
static inline bool rs_entry_counts_traffic(rs_str entry)
{
    return !rs_str_starts(entry, RS_TOTAL_NAME) && !rs_str_contains(entry, "-top") &&
           !rs_str_contains(entry, "-middle") && !rs_str_contains(entry, "-bottom");
}
