/* summary_routes.h: the routes of the Summary view, and of its choice of strategy. */
#pragma once
#include "serve/routes.h"

rs_route_fn rs_route_info, rs_route_verdict, rs_route_figures, rs_route_layout, rs_route_grid,
    rs_route_advice, rs_route_check_strategy, rs_route_choose_strategy, rs_route_reset_strategy;
