/* strategy.h: settles a cluster's strategy, checks it, and places the ranks and groups by it. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"

/* Sets the cluster's `strategy` and `stage_count`, each rank's stage, and the kinds of unlabelled groups.
 * What is set in `given`, which is as parsed, overrides the profile. Each call starts afresh from what was
 * recorded. It fails, changing nothing, when `given` is invalid or too small for the profile. */
bool rs_apply_strategy(rs_cluster *cluster, const rs_strategy *given, rs_log *log, rs_error *err);
