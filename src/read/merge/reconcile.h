/* reconcile.h: from the ranks of all captures to one rank per id. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"

/* Gives an id to each rank that recorded none, and warns of it. */
void rs_number_ranks(rs_cluster *cluster, rs_log *log);
/* Numbers the ranks, joins the windows of one run, chooses between other captures of one rank, and sorts by
 * id. */
void rs_reconcile_ranks(rs_cluster *cluster, rs_log *log);
/* Sets what the ranks have in common, and warns where they disagree or are missing. */
void rs_describe_cluster(rs_cluster *cluster, rs_log *log);

/* Whether both are known, and further apart than `tolerance`. */
static inline bool rs_differ(int64_t a, int64_t b, int64_t unknown, int64_t tolerance)
{
    return a != unknown && b != unknown &&
           (uint64_t)rs_max(a, b) - (uint64_t)rs_min(a, b) > (uint64_t)tolerance;
}
/* "rank3" anywhere in a capture's own name, or at the start of one of the two folders above it:
 * "lora_rank16" is no rank's folder. Else RS_NO_RANK. */
int32_t rs_rank_in_path(const char *path);
