/* one_rank.h: reads more of one rank of a profile that has been read before. */
#pragma once
#include "read/load.h"

/* Reads `parts` of the rank `known`, which `first` gave, into a cluster of its own. Only what concerns that
 * rank goes to `log`. Free the cluster either way. */
bool rs_load_one_rank(const rs_request *first, const rs_rank *known, rs_parts parts, rs_cluster *cluster,
                      rs_log *log, rs_error *err);
