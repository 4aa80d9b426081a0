/* load.h: dumps of expert load and deployment tables, recognised by name and content. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/experts.h"
#include "read/request.h"

/* Adds a map of this version for each kind of pass. A path may be a folder. Unless `bounds` is NULL, no file
 * outside them is opened. It fails with RS_ERR_ABSENT when the paths hold no such files. */
bool rs_load_expert_maps(const rs_strings *paths, const rs_real_paths *bounds, rs_load_version version,
                         rs_arena *arena, rs_expert_maps *maps, rs_log *log, rs_error *err);
