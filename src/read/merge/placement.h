/* placement.h: where each rank sits: on which host and in which groups. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"

/* Numbers the hosts. */
void rs_place_on_hosts(rs_cluster *cluster);
/* Lists the cluster's groups, and rewrites links in global ranks as far as the members are known.
 * Afterwards a link's `src` is always global, and on-chip copies are gone. Hosts must be numbered. */
void rs_place_in_groups(rs_cluster *cluster, rs_log *log);
/* Sets aside the stages that a cluster's output records, since applying a strategy overwrites the ranks'. */
void rs_keep_recorded_stages(rs_cluster *cluster);
