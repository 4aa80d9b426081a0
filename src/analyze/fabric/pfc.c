#include "analyze/fabric/pfc.h"

#include "analyze/fabric/pfc_cycles.h"
#include "analyze/fabric/pfc_events.h"

/* Guesses: a switch's own are in its configuration. */
#define USUAL_XOFF_BYTES 500000.0
#define USUAL_XON_SHARE 0.8
#define USUAL_DELAY_NS 2000.0

static double first_given(double first, double second, double usual)
{
    return !isnan(first) ? first : !isnan(second) ? second : usual;
}

rs_pfc_settings rs_pfc_settle(const rs_pfc_settings *first, const rs_pfc_settings *second)
{
    rs_pfc_settings a = first ? *first : RS_PFC_UNSET, b = second ? *second : RS_PFC_UNSET;
    double xoff = first_given(a.xoff_bytes, b.xoff_bytes, USUAL_XOFF_BYTES);
    double xon = first_given(a.xon_bytes, b.xon_bytes, NAN);
    return (rs_pfc_settings){xoff, xon < xoff ? xon : USUAL_XON_SHARE * xoff,
                             first_given(a.delay_ns, b.delay_ns, USUAL_DELAY_NS)};
}

static void play_all(rs_pfc_network *net, size_t most_events, rs_pfc_result *result)
{
    rs_pfc_snapshot snapshot = {0};
    for (double time; (time = rs_pfc_next_event(net)) < INFINITY;) {
        if (net->events >= most_events) {
            result->is_capped = true;
            break;
        }
        rs_pfc_play(net, time);
        result->skipped_cycles += rs_pfc_skip_cycles(net, &snapshot);
    }
    rs_pfc_snapshot_free(&snapshot);
    /* The last corner of each counter that has not come to rest. */
    for (uint32_t hop = 0; hop < net->link_count; hop++) {
        rs_pfc_link *link = &net->links[hop];
        double bytes = rs_pfc_counter(link, net->now);
        link->peak = fmax(link->peak, bytes);
        if (bytes > 0 && rs_pfc_keeps_history(net, 1))
            RS_PUSH(result->depths, (rs_pfc_depth){net->origin + net->now, bytes, hop});
    }
}

static void report_hops(const rs_pfc_network *net, double buffer_bytes, rs_pfc_result *result)
{
    result->hops = rs_alloc(net->link_count, sizeof *result->hops);
    for (uint32_t hop = 0; hop < net->link_count; hop++) {
        const rs_pfc_link *link = &net->links[hop];
        result->hops[hop] = (rs_pfc_hop_result){
            .first_xoff_ns = net->origin + link->first_xoff,
            .pauses = link->pauses,
            .paused_ns = rs_pfc_paused_time(link, net->now),
            .peak_bytes = link->peak,
            .root = link->first_root,
            /* A buffer that is exactly full has lost nothing, whatever the rounding. */
            .risks_loss = buffer_bytes > 0 && link->peak > buffer_bytes * link->cables * (1 + 1e-9)};
    }
    for (uint32_t id = 0; id < net->queue_count; id++)
        result->hops[net->queues[id].hop].carried_bytes += rs_pfc_passed(&net->queues[id], net->now);
}

static void report_flows(const rs_pfc_network *net, const rs_pfc_network *unhindered, rs_pfc_result *result)
{
    result->flows = rs_alloc(net->transfer_count, sizeof *result->flows);
    for (uint32_t i = 0; i < net->transfer_count; i++) {
        const rs_pfc_transfer *transfer = &net->transfers[i];
        double delay = transfer->finish - unhindered->transfers[i].finish;
        result->flows[i] = (rs_pfc_flow_result){
            .finish_ns = net->origin + transfer->finish,
            .delay_ns = delay < transfer->finish * RS_PFC_ROUNDING ? 0 : delay,
            .delivered_bytes = transfer->first_queue == transfer->end_queue
                                   ? transfer->size
                                   : rs_pfc_passed(&net->queues[transfer->end_queue - 1], net->now),
            .is_victim = transfer->is_victim};
    }
}

void rs_pfc_run(const rs_pfc_scenario *scenario, rs_pfc_result *result)
{
    *result = (rs_pfc_result){.history_end_ns = NAN};
    rs_pfc_network net, unhindered;
    rs_pfc_network_init(&net, scenario, UINT32_MAX);
    net.history = scenario->keeps_history ? result : NULL;
    play_all(&net, scenario->most_events ? scenario->most_events : RS_PFC_USUAL_EVENTS, result);
    result->end_ns = net.origin + net.now;
    result->events = net.events;
    result->is_deadlocked = !result->is_capped && net.finished < net.transfer_count;
    if (isnan(result->history_end_ns))
        result->history_end_ns = result->end_ns;

    /* With only the senders' own ports nothing queues, and a flow is two events. */
    rs_pfc_network_init(&unhindered, scenario, 1);
    for (double time; (time = rs_pfc_next_event(&unhindered)) < INFINITY;)
        rs_pfc_play(&unhindered, time);

    report_hops(&net, scenario->buffer_bytes, result);
    report_flows(&net, &unhindered, result);
    rs_pfc_network_free(&net);
    rs_pfc_network_free(&unhindered);
}

void rs_pfc_result_free(rs_pfc_result *result)
{
    free(result->hops);
    free(result->flows);
    RS_FREE(result->signals);
    RS_FREE(result->depths);
    *result = (rs_pfc_result){0};
}

void rs_pfc_scenario_free(rs_pfc_scenario *scenario)
{
    RS_FREE(scenario->hops);
    RS_FREE(scenario->flows);
    RS_FREE(scenario->steps);
}
