/* schedule.h: who meets whom in each round of a scan. No rank has two partners in a round.
 *
 * First the ranks of each node meet each other. Then the nodes meet in a round robin, each card with the card
 * in its own place, which is the same rail; some rounds shift the places, to reach across rails. */
#pragma once
#include "collective/settings.h"
#include "collective/world.h"

typedef struct {
    const rs_world *world;
    int *node_starts, *node_ranks; /* the ranks of node n are node_ranks[node_starts[n]] and on */
    int widest;                    /* the most ranks of a node */
    int inner_rounds, node_rounds, shifts, round_count;
} rs_schedule;

rs_schedule rs_schedule_make(const rs_world *world, const rs_settings *settings);
/* -1 when the rank sits the round out. */
int rs_schedule_partner(const rs_schedule *schedule, int round, int rank);
void rs_schedule_free(rs_schedule *schedule);

static inline int rs_node_size(const rs_schedule *schedule, int node)
{
    return schedule->node_starts[node + 1] - schedule->node_starts[node];
}
