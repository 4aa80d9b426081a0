/* comm_routes.h: the routes of the Communication view. docs/communication.md describes them. */
#pragma once
#include "serve/routes.h"

/* Sets `group` as rs_comm_query has it, unless the parameter is absent. */
bool rs_group_parameter(const rs_exchange *x, int64_t *group, rs_error *err);

rs_route_fn rs_route_comm_groups, rs_route_comm_durations, rs_route_comm_operations, rs_route_comm_lanes,
    rs_route_comm_links, rs_route_comm_vendor, rs_route_comm_sizes, rs_route_comm_checks;
