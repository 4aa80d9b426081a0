/* traffic.h: what the operations in a group suggest of its role. */
#pragma once
#include "model/cluster.h"

typedef enum {
    RS_HINT_NONE,
    RS_HINT_PIPELINE,   /* sends and receives */
    RS_HINT_EXCHANGE,   /* the same, but all members do alike, as in a ring */
    RS_HINT_ALL_TO_ALL, /* dispatch to experts, or Ulysses */
    RS_HINT_BUSY,       /* many all-reduces throughout the step */
    RS_HINT_GATHERS,    /* the same of all-gathers and reduce-scatters, which any axis may use to shard */
    RS_HINT_LATE,       /* collectives only once the backward pass is under way */
    RS_HINT_COUNT
} rs_hint;

/* Counts over all members. */
typedef struct {
    int64_t rank_steps; /* in which a member ran something in the group */
    int64_t point_to_point, all_to_all;
    int64_t reductions;             /* all-reduce, all-gather and reduce-scatter */
    int64_t all_reduces, late;      /* of those */
    int64_t exchanging, dissimilar; /* members with sends or receives, and those unlike the first */
    int64_t first_count, first_pause_ns;
} rs_traffic;

/* One for each of the cluster's groups. The caller frees them. */
rs_traffic *rs_traffic_of_groups(const rs_cluster *cluster);
/* Adds the counts of a like group, so that one odd group does not get a hint of its own. */
void rs_traffic_pool(rs_traffic *sum, const rs_traffic *traffic);
rs_hint rs_traffic_hint(const rs_traffic *traffic);

static inline bool rs_traffic_mostly_gathers(const rs_traffic *traffic)
{
    return 2 * traffic->all_reduces < traffic->reductions;
}

static inline bool rs_hint_is_point_to_point(rs_hint hint)
{
    return hint == RS_HINT_PIPELINE || hint == RS_HINT_EXCHANGE;
}
