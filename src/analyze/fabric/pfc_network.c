#include "analyze/fabric/pfc_network.h"

#include "base/sort.h"

static void add_links(rs_pfc_network *net, const rs_pfc_scenario *scenario)
{
    /* An unlimited hop gets a rate that all the others together cannot fill. */
    double ample = 0;
    RS_EACH (const rs_pfc_hop, hop, scenario->hops)
        ample += isfinite(hop->bytes_per_ns) ? 2 * hop->bytes_per_ns : 0;
    for (uint32_t i = 0; i < net->link_count; i++) {
        const rs_pfc_hop *hop = &scenario->hops.at[i];
        double cables = hop->cables > 1 ? hop->cables : 1;
        net->links[i] = (rs_pfc_link){.rate = isfinite(hop->bytes_per_ns) ? hop->bytes_per_ns
                                              : ample > 0                 ? ample
                                                                          : 1 / RS_PFC_ROUNDING,
                                      .cables = cables,
                                      .xoff = scenario->settings.xoff_bytes * cables,
                                      .xon = scenario->settings.xon_bytes * cables,
                                      .resumed_at = -INFINITY,
                                      .first_xoff = NAN,
                                      .root = RS_NO_HOP,
                                      .first_root = RS_NO_HOP};
    }
}

static void add_transfers(rs_pfc_network *net, const rs_pfc_scenario *scenario, uint32_t most_steps)
{
    for (uint32_t i = 0; i < net->transfer_count; i++) {
        const rs_pfc_flow *flow = &scenario->flows.at[i];
        uint32_t first = net->queue_count, count = (uint32_t)rs_min(flow->step_count, most_steps);
        for (uint32_t step = 0; step < count; step++) {
            const uint32_t *hop = &scenario->steps.at[flow->first_step + step];
            net->queues[net->queue_count++] = (rs_pfc_queue){
                .flow = i, .hop = *hop, .ingress = step ? hop[-1] : RS_NO_HOP, .is_last = step + 1 == count};
        }
        net->transfers[i] = (rs_pfc_transfer){.start = flow->start_ns - net->origin,
                                              .finish = NAN,
                                              .size = flow->size_bytes,
                                              .first_queue = first,
                                              .end_queue = first + count,
                                              .tail = first};
        net->by_start[i] = i;
    }
}

static int by_start(const void *a, const void *b, const void *context)
{
    const rs_pfc_transfer *transfers = context;
    return RS_ORDER(transfers[*(const uint32_t *)a].start, transfers[*(const uint32_t *)b].start);
}

/* Gives each hop room for all the queues that will ever wait for it. */
static void reserve_waiting(rs_pfc_network *net)
{
    for (uint32_t i = 0; i < net->queue_count; i++)
        net->links[net->queues[i].hop].first_waiting++;
    for (uint32_t hop = 0, first = 0; hop < net->link_count; hop++) {
        uint32_t room = net->links[hop].first_waiting;
        net->links[hop].first_waiting = first;
        first += room;
    }
}

void rs_pfc_network_init(rs_pfc_network *net, const rs_pfc_scenario *scenario, uint32_t most_steps)
{
    *net = (rs_pfc_network){.link_count = (uint32_t)scenario->hops.count,
                            .transfer_count = (uint32_t)scenario->flows.count,
                            .service = scenario->service,
                            .origin = scenario->flows.count ? INFINITY : 0,
                            .delay = scenario->settings.delay_ns};
    size_t queues = 0;
    RS_EACH (const rs_pfc_flow, flow, scenario->flows) {
        queues += (size_t)rs_min(flow->step_count, most_steps);
        net->origin = fmin(net->origin, flow->start_ns);
    }
    net->queues = rs_alloc(queues, sizeof *net->queues);
    net->waiting = rs_alloc(queues, sizeof *net->waiting);
    net->ingress_claims = rs_alloc(queues, sizeof *net->ingress_claims);
    net->queue_claims = rs_alloc(queues, sizeof *net->queue_claims);
    net->links = rs_alloc(net->link_count, sizeof *net->links);
    net->transfers = rs_alloc(net->transfer_count, sizeof *net->transfers);
    net->by_start = rs_alloc(net->transfer_count, sizeof *net->by_start);
    rs_agenda_init(&net->agenda, queues + net->link_count);
    add_links(net, scenario);
    add_transfers(net, scenario, most_steps);
    reserve_waiting(net);
    rs_sort(net->by_start, net->transfer_count, sizeof *net->by_start, by_start, net->transfers);
}

void rs_pfc_network_free(rs_pfc_network *net)
{
    free(net->queues);
    free(net->waiting);
    free(net->ingress_claims);
    free(net->queue_claims);
    free(net->links);
    free(net->transfers);
    free(net->by_start);
    rs_agenda_free(&net->agenda);
    RS_FREE(net->signals);
    RS_FREE(net->unserved);
    RS_FREE(net->touched_queues);
    RS_FREE(net->touched_links);
}

void rs_pfc_touch_link(rs_pfc_network *net, uint32_t hop)
{
    if (hop == RS_NO_HOP || net->links[hop].is_touched)
        return;
    net->links[hop].is_touched = true;
    RS_PUSH(net->touched_links, hop);
}

void rs_pfc_touch_queue(rs_pfc_network *net, uint32_t id)
{
    rs_pfc_queue *queue = &net->queues[id];
    if (queue->is_touched)
        return;
    queue->bytes = rs_pfc_queued(queue, net->now);
    queue->passed = rs_pfc_passed(queue, net->now);
    queue->since = net->now;
    queue->is_touched = true;
    RS_PUSH(net->touched_queues, id);
    rs_pfc_touch_link(net, queue->ingress);
}

bool rs_pfc_keeps_history(rs_pfc_network *net, size_t more)
{
    rs_pfc_result *history = net->history;
    if (history && history->signals.count + history->depths.count + more > RS_PFC_MOST_HISTORY) {
        history->history_end_ns = net->origin + net->now;
        net->history = NULL;
    }
    return net->history != NULL;
}
