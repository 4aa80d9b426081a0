/* reconcile.h: from the ranks of all captures to one rank per id. */
#pragma once
#include "base/log.h"
#include "model/cluster.h"

/* Numbers the ranks that recorded no id, joins the windows of one run, chooses between other captures of one
 * rank, and sorts by id. */
void rs_reconcile_ranks(rs_cluster *cluster, rs_log *log);
/* Sets what the ranks have in common, and warns where they disagree or are missing. */
void rs_describe_cluster(rs_cluster *cluster, rs_log *log);
