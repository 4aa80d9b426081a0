/* group_lanes.h: a lane for each group, from the digest's operations, and its planes below it.
 * The digest is what the ranks are matched by, so its times and groups count; the file adds names and links.
 */
#pragma once
#include "read/timeline/draft.h"

/* Hands all of the reading's draft, which is sorted, to `to`. `ops` are the rank's in that window. Groups and
 * planes then have the group's id as their scope. */
void rs_settle_groups(rs_lane_reading *reading, const rs_comm_op *ops, size_t op_count, rs_draft *to);
