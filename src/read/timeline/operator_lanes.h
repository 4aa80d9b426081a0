/* operator_lanes.h: what the digest's readers can add to a timeline, from a list of operators. */
#pragma once
#include "read/timeline/draft.h"

/* Reads the operators of the reading's paths, and gives the draft's kernels their shapes. If it has none, or
 * lost some, the rest become a stream, or for work on the CPU its computing. The draft stays sorted. */
void rs_add_operator_lanes(rs_lane_reading *reading, const rs_reader *reader);
bool rs_draft_computes(const rs_draft *draft);
