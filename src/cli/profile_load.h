/* profile_load.h: reading a profile for a command. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/cluster.h"
#include "read/request.h"

/* rs_load with a progress bar. Free the cluster even on failure. */
bool rs_load_profile(rs_request request, rs_cluster *cluster, rs_log *log, rs_error *err);
/* Applies `given`. Unless the user typed a part of it, a strategy saved for `paths` comes first. */
bool rs_settle_strategy(const rs_strings *paths, const rs_strategy *given, bool was_typed,
                        rs_cluster *cluster, rs_log *log, rs_error *err);
