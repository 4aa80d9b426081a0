/* slowed_senders.h: the cheap sign that a rank's single transfers are worth a look. */
#pragma once
#include "model/cluster.h"

/* The ranks that lose time on RDMA links far slower than the best, be it to a fault or to an overload. The
 * caller frees them. */
rs_ranks rs_slowed_senders(const rs_cluster *cluster);
