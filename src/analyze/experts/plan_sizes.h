/* plan_sizes.h: the sizes of a plan, from what was asked and what the map tells. */
#pragma once
#include "analyze/experts/plan.h"

/* Fills `shared` and `sizes`, and completes `asked`. When it fails, it says what would fit. */
bool rs_settle_plan_sizes(const rs_expert_map *map, rs_planned_experts *plan, rs_error *err);
