/* load.h: topology files, recognised by their content. */
#pragma once
#include "base/error.h"
#include "base/log.h"
#include "model/topology.h"
#include "read/request.h"

/* A path may be a folder. Free the topology even on failure. */
bool rs_load_topology(const rs_strings *paths, rs_topology *topology, rs_log *log, rs_error *err);
