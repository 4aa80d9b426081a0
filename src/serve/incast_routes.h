/* incast_routes.h: the Network view's routes, which docs/network.md lists. */
#pragma once
#include "serve/routes.h"

rs_route_fn rs_route_incast, rs_route_incast_episode;
