/* operator_routes.h: a rank's operators, by the page or as a file. */
#pragma once
#include "serve/routes.h"

rs_route_fn rs_route_operator_page, rs_route_operator_download;
