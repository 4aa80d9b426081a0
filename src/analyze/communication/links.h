/* links.h: traffic between pairs of ranks. */
#pragma once
#include "analyze/selection.h"

typedef struct {
    int32_t src, dst; /* dst is RS_NO_RANK when only its position in a group is known */
    const char *transport;
    const rs_group *group; /* of such a peer */
    int32_t position;
    bool inferred; /* dst rests on inferred members */
    int64_t size_bytes, time_ns;
} rs_link_total;

typedef RS_VEC(rs_link_total) rs_link_totals;

/* One total for each pair and transport, by src and then dst. A link is selected when either end is.
 * `groups` has a flag for each of the cluster's groups and one for what names none, or is NULL for all
 * traffic. */
void rs_sum_links(const rs_cluster *cluster, const rs_selection *selection, const bool *groups,
                  rs_link_totals *totals);
/* NaN when the size or time is unknown, or the time is zero. */
double rs_link_gb_per_s(const rs_link_total *link);
