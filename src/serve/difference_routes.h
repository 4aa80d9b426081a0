/* difference_routes.h: the routes that compare with a baseline. docs/server.md describes them. */
#pragma once
#include "serve/routes.h"

rs_route_fn rs_route_info_difference, rs_route_figures_difference, rs_route_grid_difference,
    rs_route_groups_difference, rs_route_durations_difference, rs_route_links_difference, rs_route_causes;
