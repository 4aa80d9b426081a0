/* operator_lanes.h: what the digest's readers can add to a timeline, from a list of operators. */
#pragma once
#include "read/timeline/draft.h"

/* Reads the operators of the reading's paths. Where the draft has no kernels, they become its one stream, or
 * for work on the CPU its computing. Where it has, those get their shapes. The draft is sorted, before and
 * after. */
void rs_add_operator_lanes(rs_lane_reading *reading, const rs_reader *reader);
bool rs_draft_computes(const rs_draft *draft);
