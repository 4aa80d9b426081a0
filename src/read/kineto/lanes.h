/* lanes.h: the timeline of a PyTorch trace. */
#pragma once
#include "read/reader.h"

bool rs_read_kineto_lanes(rs_lane_reading *reading, rs_error *err);
