/* congestion.h: how much of each transfer's time an overloaded port explains. That time is charged to an
 * incast, and taken off before links are compared. */
#pragma once
#include "analyze/fabric/episodes.h"
#include "base/names.h"

typedef struct {
    const rs_episode *episode; /* the one that explains most of it */
    uint32_t flow, instance;
    double delay_ns;
} rs_held_flow;

typedef struct {
    double delay_ns;
    double time_ns, size_bytes; /* by the link matrix; 0 without one */
} rs_held_link;

typedef struct {
    const rs_matching *matching;
    rs_layout layout;
    rs_flows flows;
    rs_episodes episodes;
    size_t slowed_count; /* of the senders whose RDMA links lose time */
    RS_VEC(rs_held_flow) held;
    float *delays_ns; /* of each instance; NULL while nothing is held */
    rs_names link_keys;
    RS_VEC(rs_held_link) links;
} rs_congestion;

/* `inputs` may be NULL. Names and lists last as long as the arena and the inputs. */
void rs_find_congestion(const rs_matching *matching, const rs_fabric_inputs *inputs, rs_arena *arena,
                        rs_log *log, rs_congestion *congestion);
/* The part of a link's time that overloads explain. `step` and `group` are indexes. */
double rs_link_delay_ns(const rs_congestion *congestion, const rs_link *link, uint32_t step, uint32_t group);
void rs_congestion_free(rs_congestion *congestion);

static inline double rs_transfer_delay_ns(const rs_congestion *congestion, size_t instance)
{
    return congestion->delays_ns ? congestion->delays_ns[instance] : 0;
}
