/* placement.h: where each rank sits: on which host, in which groups, at which pipeline stage. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"

/* Numbers the hosts. */
void rs_place_on_hosts(rs_cluster *cluster);
/* Lists the cluster's groups, and rewrites links in global ranks as far as the members are known.
 * Afterwards a link's `src` is always global, and on-chip copies are gone. Hosts must be numbered. */
void rs_place_in_groups(rs_cluster *cluster, rs_log *log);
/* Finds the stages from the pipeline groups, or else from the recorded sizes. Groups must be listed. */
void rs_place_in_stages(rs_cluster *cluster);
