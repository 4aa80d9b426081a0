/* experts_routes.h: the routes of the Experts view. docs/experts-page.md lists them. */
#pragma once
#include "serve/routes.h"

/* The one route that takes a body, and the most that it takes at once. */
#define RS_UPLOAD_ROUTE "experts/upload"
enum { RS_LONGEST_PIECE = 1 << 20 };

rs_route_fn rs_route_experts, rs_route_hot_spots, rs_route_expert_map, rs_route_expert_upload,
    rs_route_expert_import;
