/* hot_spots.h: the time of grouped matrix products by rank and layer, from a profile. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"
#include "model/experts.h"

#define RS_HOT_SPOT_PARTS RS_PART_EXPERT_TIMES

/* Adds a map for each kind of pass; none when the profile has no such kernels. */
void rs_find_hot_spots(const rs_cluster *cluster, rs_expert_maps *maps, rs_log *log);
