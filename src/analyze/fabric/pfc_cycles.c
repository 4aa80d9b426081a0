#include "analyze/fabric/pfc_cycles.h"

#include "analyze/fabric/pfc_events.h"

/* What must repeat exactly may drift this far in one skip: of the gap between the watermarks, or of a period.
 */
#define SLACK 1e-4
/* Keeps counts exact in a double. */
#define MOST_PAUSES 1e15

static void take_snapshot(rs_pfc_network *net, rs_pfc_snapshot *then, uint32_t anchor)
{
    if (!then->queues) {
        then->queues = rs_alloc(net->queue_count, sizeof *then->queues);
        then->links = rs_alloc(net->link_count, sizeof *then->links);
    }
    for (uint32_t id = 0; id < net->queue_count; id++) {
        net->queues[id].lowest = rs_pfc_queued(&net->queues[id], net->now);
        then->queues[id] = net->queues[id];
    }
    for (uint32_t hop = 0; hop < net->link_count; hop++) {
        rs_pfc_link *link = &net->links[hop];
        link->lowest = link->highest = rs_pfc_counter(link, net->now);
        then->links[hop] = *link;
    }
    then->signals.count = 0;
    for (size_t i = net->next_signal; i < net->signals.count; i++)
        RS_PUSH(then->signals, net->signals.at[i]);
    then->time = net->now;
    then->events = net->events;
    then->kept_signals = net->history ? net->history->signals.count : 0;
    then->kept_depths = net->history ? net->history->depths.count : 0;
    then->anchor = anchor;
    then->is_taken = true;
}

static double counter_drift(const rs_pfc_network *net, const rs_pfc_snapshot *then, uint32_t hop)
{
    return rs_pfc_counter(&net->links[hop], net->now) - rs_pfc_counter(&then->links[hop], then->time);
}

static double queue_drift(const rs_pfc_network *net, const rs_pfc_snapshot *then, uint32_t id)
{
    return rs_pfc_queued(&net->queues[id], net->now) - rs_pfc_queued(&then->queues[id], then->time);
}

/* How many periods of this drift fit into the room, with one to spare. */
static double periods_within(double room, double drift)
{
    return drift == 0 ? INFINITY : room / fabs(drift) - 1;
}

static double periods_for_link(const rs_pfc_network *net, const rs_pfc_snapshot *then, uint32_t hop)
{
    const rs_pfc_link *link = &net->links[hop], *old = &then->links[hop];
    double drift = counter_drift(net, then, hop), counter = rs_pfc_counter(link, net->now);
    if (link->is_over != old->is_over || link->is_paused != old->is_paused)
        return 0;
    if (link->crossings != old->crossings)
        return fmin(periods_within(SLACK * (link->xoff - link->xon), drift),
                    (MOST_PAUSES - (double)link->pauses) / (double)(link->crossings - old->crossings));
    if (link->is_over)
        return drift < 0 ? periods_within(fmin(link->lowest, counter) - link->xon, drift) : INFINITY;
    return drift > 0 ? periods_within(link->xoff - fmax(link->highest, counter), drift) : INFINITY;
}

static double periods_for_queue(const rs_pfc_network *net, const rs_pfc_snapshot *then, uint32_t id)
{
    const rs_pfc_queue *queue = &net->queues[id];
    const rs_pfc_link *link = &net->links[queue->hop];
    double drift = queue_drift(net, then, id), lowest = fmin(queue->lowest, rs_pfc_queued(queue, net->now));
    if (fabs(queue->out - then->queues[id].out) > link->rate * RS_PFC_ROUNDING)
        return 0;
    if (lowest == 0)
        return periods_within(SLACK * (link->xoff - link->xon), drift);
    return drift < 0 ? periods_within(lowest, drift) : INFINITY;
}

static double periods_for_signal(const rs_pfc_network *net, const rs_pfc_snapshot *then, size_t i)
{
    const rs_pfc_signal *signal = &net->signals.at[net->next_signal + i], *old = &then->signals.at[i];
    double period = net->now - then->time;
    if (signal->hop != old->hop || signal->stops != old->stops)
        return 0;
    return periods_within(SLACK * period, signal->time_ns - old->time_ns - period);
}

/* How many more periods will go as the one since the snapshot did. */
static double count_periods(const rs_pfc_network *net, const rs_pfc_snapshot *then)
{
    if (net->now == then->time || net->signals.count - net->next_signal != then->signals.count)
        return 0;
    double periods = periods_within(rs_pfc_next_start(net) - net->now, net->now - then->time);
    for (size_t i = 0; i < then->signals.count && periods >= 1; i++)
        periods = fmin(periods, periods_for_signal(net, then, i));
    for (uint32_t hop = 0; hop < net->link_count && periods >= 1; hop++)
        periods = fmin(periods, periods_for_link(net, then, hop));
    for (uint32_t id = 0; id < net->queue_count && periods >= 1; id++)
        periods = fmin(periods, periods_for_queue(net, then, id));
    return periods >= 1 ? floor(periods) : 0;
}

static void repeat_history(rs_pfc_network *net, const rs_pfc_snapshot *then, double periods)
{
    rs_pfc_result *history = net->history;
    size_t signals = history->signals.count, depths = history->depths.count;
    size_t each = signals - then->kept_signals + depths - then->kept_depths;
    double period = net->now - then->time;
    for (int64_t repeat = 1; repeat <= (int64_t)periods; repeat++) {
        if (!rs_pfc_keeps_history(net, each)) {
            history->history_end_ns += (double)(repeat - 1) * period;
            return;
        }
        for (size_t i = then->kept_signals; i < signals; i++) {
            rs_pfc_signal signal = history->signals.at[i];
            signal.time_ns += (double)repeat * period;
            RS_PUSH(history->signals, signal);
        }
        for (size_t i = then->kept_depths; i < depths; i++) {
            rs_pfc_depth depth = history->depths.at[i];
            depth.time_ns += (double)repeat * period;
            depth.bytes = fmax(0, depth.bytes + (double)repeat * counter_drift(net, then, depth.hop));
            RS_PUSH(history->depths, depth);
        }
    }
}

static void skip_link(rs_pfc_network *net, const rs_pfc_snapshot *then, uint32_t hop, double periods)
{
    rs_pfc_link *link = &net->links[hop];
    const rs_pfc_link *old = &then->links[hop];
    double leap = periods * (net->now - then->time), paused = rs_pfc_paused_time(link, net->now);
    link->peak = fmax(link->peak, link->highest + periods * counter_drift(net, then, hop));
    link->pauses += (int64_t)periods * (link->pauses - old->pauses);
    link->paused_time = paused + periods * (paused - rs_pfc_paused_time(old, then->time));
    link->paused_since = net->now + leap;
    link->resumed_at += link->resumed_at > then->time ? leap : 0;
    link->filling_since += link->filling_since > then->time ? leap : 0;
    rs_pfc_touch_link(net, hop);
}

static void skip(rs_pfc_network *net, const rs_pfc_snapshot *then, double periods)
{
    double leap = periods * (net->now - then->time);
    if (net->history)
        repeat_history(net, then, periods);
    for (uint32_t hop = 0; hop < net->link_count; hop++)
        skip_link(net, then, hop, periods);
    for (uint32_t id = 0; id < net->queue_count; id++) {
        rs_pfc_queue *queue = &net->queues[id];
        const rs_pfc_transfer *transfer = &net->transfers[queue->flow];
        if (transfer->start > net->now * (1 + RS_PFC_ROUNDING))
            continue;
        rs_pfc_touch_queue(net, id);
        if (queue->bytes > 0) {
            queue->bytes = fmax(0, queue->bytes + periods * queue_drift(net, then, id));
            if (queue->bytes == 0)
                rs_pfc_ask_service(net, queue->hop);
        }
        /* From what is left, so that no byte is lost to the slack. */
        queue->passed = (queue->ingress == RS_NO_HOP ? transfer->size : queue[-1].passed) - queue->bytes;
        queue->since += leap;
    }
    for (size_t i = net->next_signal; i < net->signals.count; i++)
        net->signals.at[i].time_ns += leap;
    net->now += leap;
    rs_pfc_serve(net);
    rs_pfc_review(net);
}

/* A hop whose counter has just reached XOFF: `wanted`, if that is one of them. */
static uint32_t just_over(const rs_pfc_network *net, uint32_t wanted)
{
    uint32_t found = RS_NO_HOP;
    for (size_t i = net->signals.count - net->fresh_signals; i < net->signals.count && found != wanted; i++)
        if (net->signals.at[i].stops)
            found = net->signals.at[i].hop;
    return found;
}

double rs_pfc_skip_cycles(rs_pfc_network *net, rs_pfc_snapshot *then)
{
    /* Waiting this long keeps the copying from costing more than the events do. */
    size_t least_patience = 4 + net->queue_count / 8;
    if (then->milestones != net->started + net->finished) {
        then->milestones = net->started + net->finished;
        then->is_taken = false;
    }
    uint32_t hop = just_over(net, then->anchor);
    if (hop == RS_NO_HOP)
        return 0;
    double periods = then->is_taken && hop == then->anchor ? count_periods(net, then) : 0;
    if (periods > 0) {
        skip(net, then, periods);
        then->is_taken = false;
    } else if (net->events - then->events >= (then->is_taken ? then->patience : least_patience)) {
        then->patience = then->is_taken ? 2 * then->patience : least_patience;
        take_snapshot(net, then, hop);
    }
    return periods;
}

void rs_pfc_snapshot_free(rs_pfc_snapshot *then)
{
    free(then->queues);
    free(then->links);
    RS_FREE(then->signals);
}
