/* db_lanes.h: the timeline of the profiler's database. */
#pragma once
#include "read/reader.h"

bool rs_read_db_lanes(rs_lane_reading *reading, rs_error *err);
