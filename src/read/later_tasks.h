/* later_tasks.h: whose tasks are worth a second pass. They are most of a profile. */
#pragma once
#include "model/cluster.h"

/* The ranks of groups with members that were not captured. */
rs_ranks rs_ranks_that_need_waits(const rs_cluster *cluster);
/* The ranks that lose time on RDMA links far slower than the best, be it to a fault or to an overload. */
rs_ranks rs_slowed_senders(const rs_cluster *cluster);
