/* trace_lanes.h: the timeline of trace_view.json or of msprof's slices. */
#pragma once
#include "read/reader.h"

bool rs_read_ascend_trace_lanes(rs_lane_reading *reading, rs_error *err);
