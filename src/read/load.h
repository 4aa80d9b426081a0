/* load.h: the read layer's one entry: from paths to a cluster. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/cluster.h"
#include "read/request.h"

/* Damaged and missing ranks are warnings in `log`; it fails only when no rank can be read, or a pack that the
 * user named is damaged. The result is the same for any number of threads. Free the cluster either way. */
bool rs_load(const rs_request *asked, rs_cluster *cluster, rs_log *log, rs_error *err);
