#include "collective/scan/schedule.h"

static int round_robin_rounds(int players)
{
    return players < 2 ? 0 : players - 1 + players % 2;
}

/* The circle method. With an odd number, the one who would meet the last place sits out. */
static int round_robin_partner(int players, int round, int player)
{
    int circle = round_robin_rounds(players);
    if (!circle || round >= circle)
        return -1;
    int partner = player == circle  ? round
                  : player == round ? circle
                                    : (2 * round - player + circle) % circle;
    return partner < players ? partner : -1;
}

rs_schedule rs_schedule_make(const rs_world *world, const rs_settings *settings)
{
    rs_schedule s = {.world = world,
                     .node_starts = rs_alloc((size_t)world->node_count + 1, sizeof(int)),
                     .node_ranks = rs_alloc((size_t)world->size, sizeof(int))};
    for (int rank = 0; rank < world->size; rank++)
        s.node_starts[world->members[rank].node + 1]++;
    for (int node = 0; node < world->node_count; node++) {
        s.widest = (int)rs_max(s.widest, s.node_starts[node + 1]);
        s.node_starts[node + 1] += s.node_starts[node];
    }
    for (int rank = 0; rank < world->size; rank++)
        s.node_ranks[s.node_starts[world->members[rank].node] + world->members[rank].slot] = rank;
    s.inner_rounds = round_robin_rounds(s.widest);
    s.node_rounds = round_robin_rounds(world->node_count);
    if (settings->most_rounds)
        s.node_rounds =
            (int)rs_min(s.node_rounds, settings->most_rounds + world->node_count % 2); /* one sits out */
    /* A card needs two partners to be told from its link, and on nodes of unequal size it may have no rail.
     */
    bool are_alike = s.widest * world->node_count == world->size;
    s.shifts =
        settings->all_pairs || !are_alike ? s.widest : (int)rs_min(s.widest, s.node_rounds == 1 ? 2 : 1);
    s.round_count = s.inner_rounds + s.node_rounds * s.shifts;
    return s;
}

static int rank_at(const rs_schedule *s, int node, int slot)
{
    return node >= 0 && slot >= 0 && slot < rs_node_size(s, node) ? s->node_ranks[s->node_starts[node] + slot]
                                                                  : -1;
}

int rs_schedule_partner(const rs_schedule *s, int round, int rank)
{
    const rs_member *own = &s->world->members[rank];
    if (round < s->inner_rounds)
        return rank_at(s, own->node, round_robin_partner(rs_node_size(s, own->node), round, own->slot));
    round -= s->inner_rounds;
    int node = round_robin_partner(s->world->node_count, round / s->shifts, own->node),
        shift = round % s->shifts;
    return rank_at(s, node, (own->slot + (own->node < node ? shift : s->widest - shift)) % s->widest);
}

void rs_schedule_free(rs_schedule *schedule)
{
    free(schedule->node_starts);
    free(schedule->node_ranks);
}
