/* hot_spots.h: the time of grouped matrix products by rank and layer, from a profile. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"
#include "model/experts.h"

#define RS_HOT_SPOT_PARTS (RS_PART_EXPERT_TIMES | RS_PART_COMM_OPS)

/* Adds a map for each kind of pass; none when the profile has no such kernels. Without marks of layers,
 * the one map is of RS_UNTOLD_PASS, and its rows are the stretches of a step from a dispatch to its combine.
 */
void rs_find_hot_spots(const rs_cluster *cluster, rs_expert_maps *maps, rs_log *log);
/* From RS_PART_KERNELS: whether reading the parts above is worth its time. */
bool rs_may_have_hot_spots(const rs_cluster *cluster);
