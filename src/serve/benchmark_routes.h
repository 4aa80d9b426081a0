/* benchmark_routes.h: the routes of the Benchmark view. */
#pragma once
#include "serve/routes.h"

rs_route_fn rs_route_benchmark, rs_route_scan;
