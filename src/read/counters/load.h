/* load.h: saved port counters, recognised by their content. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/port_counters.h"
#include "read/request.h"

/* Adds to `counters`, whose strings go to `arena`. A path may be a folder. It fails with RS_ERR_ABSENT when
 * the paths hold no counters. */
bool rs_load_counters(const rs_strings *paths, rs_arena *arena, rs_counters *counters, rs_log *log,
                      rs_error *err);
