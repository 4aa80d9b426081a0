/* incast_routes.h: the Network view's routes, which docs/network.md lists. */
#pragma once
#include "serve/routes.h"

bool rs_route_incast(rs_exchange *x, rs_error *err);
bool rs_route_incast_episode(rs_exchange *x, rs_error *err);
