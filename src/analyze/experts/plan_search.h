/* plan_search.h: ways to lower the peak of a placement. None raises it, or gives a device a second copy of
 * an expert. Effort is counted in steps, never in time, so the result is the same on every run. */
#pragma once
#include "analyze/experts/plan_placement.h"

/* Trades slots between devices and moves copies between experts, until the peak is down to `goal`. */
void rs_refine_nodes(rs_placement *placement, double goal, int64_t steps);
/* Trades groups between nodes. */
void rs_refine_groups(rs_placement *placement, int64_t steps);
/* Parts the copies that share a device, wherever one change does so without raising the peak. */
void rs_part_copies(rs_placement *placement);
/* Branch and bound, which ends within `steps` only for a few slots. When it finds placements without a
 * repeat on a device and with a peak of at most `limit`, it gives the best and returns true. */
bool rs_search_every_placement(rs_placement *placement, double limit, int64_t steps);
/* The same for one node, with the groups that it has. */
void rs_search_node(rs_placement *placement, int32_t node, double limit, int64_t steps);
