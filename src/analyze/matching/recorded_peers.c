/* Ascend's sends and receives name no peer, and need not go to a neighbour. Between hosts the sender runs the
 * transfer, so the link matrix can tell. */
#include "analyze/matching/lanes.h"

/* The one rank that takes nearly all that this one sends over RDMA in the group, or RS_NO_RANK. */
static int32_t sole_receiver(const rs_matching *matching, const rs_lane *lane)
{
    const double nearly_all = 0.99;
    const rs_rank *rank = &matching->cluster->ranks.at[lane->rank];
    uint64_t group_id = rs_call_op(matching, rs_run_call(matching, lane->calls, 0))->group_id;
    const rs_link *largest = NULL;
    double total_bytes = 0, its_bytes = 0;
    RS_EACH (const rs_link, link, rank->links) {
        if (link->group_id != group_id || link->size_bytes <= 0)
            continue;
        total_bytes += (double)link->size_bytes;
        if (!link->in_group && rs_is_rdma(link->transport) &&
            (!largest || link->size_bytes > largest->size_bytes))
            largest = link;
    }
    for (size_t i = 0; largest && i < rank->links.count; i++) {
        const rs_link *link = &rank->links.at[i];
        if (link->group_id == group_id && link->size_bytes > 0 && !link->in_group &&
            link->dst == largest->dst)
            its_bytes += (double)link->size_bytes;
    }
    return largest && its_bytes >= nearly_all * total_bytes ? largest->dst : RS_NO_RANK;
}

static size_t count_of(const rs_matching *matching, const rs_lane *lane, rs_comm_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < lane->calls.count; i++)
        count += rs_run_call(matching, lane->calls, i)->kind == kind;
    return count;
}

static int by_rank(const void *a, const void *b)
{
    uint32_t x = ((const rs_lane *)a)->rank, y = ((const rs_lane *)b)->rank;
    return (x > y) - (x < y);
}

bool rs_find_recorded_peers(const rs_matching *matching, rs_bundle bundle, rs_lane_peers *peers)
{
    for (size_t i = 0; i < bundle.count; i++)
        peers[i] = (rs_lane_peers){RS_NO_RANK, RS_NO_RANK};
    for (size_t i = 0; i < bundle.count; i++) {
        size_t sends = count_of(matching, &bundle.at[i], RS_COMM_SEND);
        if (!sends)
            continue;
        peers[i].receiver = sole_receiver(matching, &bundle.at[i]);
        rs_lane wanted = {.rank = rs_rank_index(matching->cluster, peers[i].receiver)};
        const rs_lane *other = bsearch(&wanted, bundle.at, bundle.count, sizeof wanted, by_rank);
        if (!other || peers[other - bundle.at].sender != RS_NO_RANK ||
            count_of(matching, other, RS_COMM_RECEIVE) != sends)
            return false;
        peers[other - bundle.at].sender = matching->cluster->ranks.at[bundle.at[i].rank].id;
    }
    return true;
}
