/* pfc_rates.c: how a hop's rate is shared among the queues that wait for it. */
#include "analyze/fabric/pfc_network.h"

/* Paths that form a loop feed their own supply, and their rates may never settle. After this many turns at
 * one event a hop only lowers rates, which must end, and still sends nothing that has not arrived. */
#define MOST_TURNS 200

void rs_pfc_ask_service(rs_pfc_network *net, uint32_t hop)
{
    if (net->links[hop].is_unserved)
        return;
    net->links[hop].is_unserved = true;
    RS_PUSH(net->unserved, hop);
}

/* Shares by weight, and hands on what one cannot use. */
static void share_fairly(rs_pfc_claim *claims, uint32_t count, double rate)
{
    double level = 0;
    for (uint32_t before = UINT32_MAX;;) {
        double left = rate, weight = 0;
        uint32_t unmet = 0;
        for (const rs_pfc_claim *claim = claims; claim < claims + count; claim++) {
            if (claim->demand <= level * claim->weight * (1 + RS_PFC_ROUNDING)) {
                left -= claim->demand;
            } else {
                weight += claim->weight;
                unmet++;
            }
        }
        if (!unmet || unmet >= before)
            break;
        before = unmet;
        if (left > level * weight)
            level = left / weight;
    }
    for (rs_pfc_claim *claim = claims; claim < claims + count; claim++) {
        double share = level * claim->weight;
        claim->share = claim->demand <= share * (1 + RS_PFC_ROUNDING) ? claim->demand : share;
    }
}

static void share_in_order(rs_pfc_claim *claims, uint32_t count, double rate)
{
    double slack = rate * RS_PFC_ROUNDING;
    for (rs_pfc_claim *claim = claims; claim < claims + count; claim++) {
        claim->share = claim->demand <= rate + slack ? claim->demand : rate;
        rate = rate - claim->share > slack ? rate - claim->share : 0;
    }
}

static void set_rate(rs_pfc_network *net, uint32_t id, double rate)
{
    rs_pfc_queue *queue = &net->queues[id], *next = queue + 1;
    if (rate == queue->out)
        return;
    rs_pfc_touch_queue(net, id);
    queue->out = rate;
    if (queue->is_last)
        return;
    rs_pfc_touch_queue(net, id + 1);
    next->in = rate;
    /* A queue with bytes in it takes all that it can get, whatever arrives. */
    if (next->bytes == 0)
        rs_pfc_ask_service(net, next->hop);
}

/* One claim for each waiting queue, and one for each ingress. Gives the number of those. */
static uint32_t gather_claims(rs_pfc_network *net, const uint32_t *waiting, uint32_t count)
{
    uint32_t ingresses = 0;
    for (uint32_t i = 0; i < count; i++) {
        const rs_pfc_queue *queue = &net->queues[waiting[i]];
        if (!i || queue->ingress != net->queues[waiting[i - 1]].ingress)
            net->ingress_claims[ingresses++] = (rs_pfc_claim){
                .weight = queue->ingress == RS_NO_HOP ? 1 : net->links[queue->ingress].cables, .first = i};
        double demand = rs_pfc_queued(queue, net->now) > 0 ? INFINITY : queue->in;
        net->queue_claims[i] = (rs_pfc_claim){.demand = demand, .weight = 1};
        net->ingress_claims[ingresses - 1].demand += demand;
        net->ingress_claims[ingresses - 1].count++;
    }
    return ingresses;
}

static void serve_hop(rs_pfc_network *net, rs_pfc_link *link)
{
    const uint32_t *waiting = net->waiting + link->first_waiting;
    uint32_t ingresses = gather_claims(net, waiting, link->waiting_count);
    double rate = link->is_paused ? 0 : link->rate;
    if (net->service == RS_SERVE_BY_PRIORITY)
        share_in_order(net->ingress_claims, ingresses, rate);
    else
        share_fairly(net->ingress_claims, ingresses, rate);
    for (const rs_pfc_claim *claim = net->ingress_claims; claim < net->ingress_claims + ingresses; claim++) {
        if (claim->count == 1)
            net->queue_claims[claim->first].share = claim->share;
        else
            share_fairly(net->queue_claims + claim->first, claim->count, claim->share);
    }
    link->turns = link->turns_at == net->events ? link->turns + 1 : 1;
    link->turns_at = net->events;
    for (uint32_t i = 0; i < link->waiting_count; i++) {
        double share = net->queue_claims[i].share;
        if (link->turns <= MOST_TURNS || share < net->queues[waiting[i]].out)
            set_rate(net, waiting[i], share);
    }
}

void rs_pfc_serve(rs_pfc_network *net)
{
    for (size_t i = 0; i < net->unserved.count; i++) {
        rs_pfc_link *link = &net->links[net->unserved.at[i]];
        link->is_unserved = false;
        serve_hop(net, link);
    }
    net->unserved.count = 0;
}
