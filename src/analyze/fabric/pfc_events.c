#include "analyze/fabric/pfc_events.h"

#include "base/sort.h"

#include <string.h>

static double next_signal_time(const rs_pfc_network *net)
{
    return net->next_signal < net->signals.count ? net->signals.at[net->next_signal].time_ns : INFINITY;
}

double rs_pfc_next_event(const rs_pfc_network *net)
{
    return fmin(fmin(rs_pfc_next_start(net), next_signal_time(net)), rs_agenda_first(&net->agenda).time);
}

static bool is_due(const rs_pfc_network *net, double time)
{
    return time <= net->now * (1 + RS_PFC_ROUNDING);
}

static void join(rs_pfc_network *net, uint32_t id)
{
    rs_pfc_link *link = &net->links[net->queues[id].hop];
    uint32_t *waiting = net->waiting + link->first_waiting, at = link->waiting_count++;
    for (; at && net->queues[waiting[at - 1]].ingress > net->queues[id].ingress; at--)
        waiting[at] = waiting[at - 1];
    waiting[at] = id;
}

static void leave(rs_pfc_network *net, uint32_t id)
{
    rs_pfc_link *link = &net->links[net->queues[id].hop];
    uint32_t *waiting = net->waiting + link->first_waiting, at = 0;
    while (waiting[at] != id)
        at++;
    memmove(waiting + at, waiting + at + 1, (--link->waiting_count - at) * sizeof *waiting);
}

static void finish(rs_pfc_network *net, rs_pfc_transfer *transfer)
{
    transfer->finish = net->now;
    net->finished++;
    for (uint32_t id = transfer->first_queue; id < transfer->end_queue; id++)
        leave(net, id);
}

static void start(rs_pfc_network *net, rs_pfc_transfer *transfer)
{
    for (uint32_t id = transfer->first_queue; id < transfer->end_queue; id++)
        join(net, id);
    if (transfer->first_queue == transfer->end_queue || !(transfer->size > 0)) {
        transfer->tail = transfer->end_queue;
        finish(net, transfer);
        return;
    }
    rs_pfc_touch_queue(net, transfer->first_queue);
    net->queues[transfer->first_queue].bytes = transfer->size;
    rs_pfc_ask_service(net, net->queues[transfer->first_queue].hop);
}

static void deliver_signal(rs_pfc_network *net)
{
    rs_pfc_signal signal = net->signals.at[net->next_signal++];
    if (2 * net->next_signal >= net->signals.count) {
        net->signals.count -= net->next_signal;
        memmove(net->signals.at, net->signals.at + net->next_signal, net->signals.count * sizeof signal);
        net->next_signal = 0;
    }
    rs_pfc_link *link = &net->links[signal.hop];
    link->paused_time = rs_pfc_paused_time(link, net->now);
    link->is_paused = signal.stops;
    link->pauses += signal.stops;
    *(signal.stops ? &link->paused_since : &link->resumed_at) = net->now;
    rs_pfc_ask_service(net, signal.hop);
    /* Even a queue that stood still before may be a victim now. */
    for (uint32_t i = 0; signal.stops && i < link->waiting_count; i++)
        rs_pfc_touch_queue(net, net->waiting[link->first_waiting + i]);
    signal.time_ns = net->origin + net->now;
    if (rs_pfc_keeps_history(net, 1))
        RS_PUSH(net->history->signals, signal);
}

static void keep_appointment(rs_pfc_network *net, uint32_t item)
{
    rs_agenda_set(&net->agenda, item, INFINITY);
    if (item >= net->queue_count) {
        rs_pfc_touch_link(net, item - net->queue_count);
        return;
    }
    rs_pfc_touch_queue(net, item);
    net->queues[item].bytes = 0; /* whatever rounding left */
    rs_pfc_ask_service(net, net->queues[item].hop);
}

static bool passes(const rs_pfc_network *net, const rs_pfc_transfer *transfer, uint32_t hop)
{
    for (uint32_t id = transfer->first_queue; id < transfer->end_queue; id++)
        if (net->queues[id].hop == hop)
            return true;
    return false;
}

static void review_queue(rs_pfc_network *net, uint32_t id)
{
    rs_pfc_queue *queue = &net->queues[id];
    rs_pfc_transfer *transfer = &net->transfers[queue->flow];
    const rs_pfc_link *link = &net->links[queue->hop];
    queue->is_touched = false;
    if (queue->bytes < queue->lowest)
        queue->lowest = queue->bytes;
    rs_agenda_set(&net->agenda, id,
                  queue->out > queue->in ? net->now + queue->bytes / (queue->out - queue->in) : INFINITY);
    if (link->is_paused && (queue->bytes > 0 || queue->in > 0) && !transfer->is_victim)
        transfer->is_victim = !passes(net, transfer, link->root);
    if (id != transfer->tail)
        return;
    for (; transfer->tail < transfer->end_queue; transfer->tail++) {
        const rs_pfc_queue *tail = &net->queues[transfer->tail];
        if (tail->out > 0 || rs_pfc_queued(tail, net->now) > 0)
            return;
    }
    finish(net, transfer);
}

/* Follows the fullest queue behind a counter. The hop that it waits for is at fault, unless that one was
 * itself paused while the counter filled. */
static uint32_t find_root(const rs_pfc_network *net, const rs_pfc_link *link, const rs_pfc_queue *fullest)
{
    const rs_pfc_link *next = &net->links[fullest->hop];
    return next->is_paused || next->resumed_at > link->filling_since ? next->root : fullest->hop;
}

/* Adds the counter up afresh, so that rounding cannot gather in it. Gives its fullest queue, or NULL. */
static const rs_pfc_queue *recount(rs_pfc_network *net, uint32_t hop)
{
    rs_pfc_link *link = &net->links[hop];
    const rs_pfc_queue *fullest = NULL;
    double bytes = 0, slope = 0, most = -1;
    for (uint32_t i = 0; i < link->waiting_count; i++) {
        const rs_pfc_queue *queue = &net->queues[net->waiting[link->first_waiting + i]];
        if ((queue++)->is_last)
            continue;
        double queued = rs_pfc_queued(queue, net->now);
        bytes += queued;
        slope += queue->in - queue->out;
        if (queued > most) {
            most = queued;
            fullest = queue;
        }
    }
    if (slope != link->slope && rs_pfc_keeps_history(net, 1))
        RS_PUSH(net->history->depths, (rs_pfc_depth){net->origin + net->now, bytes, hop});
    link->since = net->now;
    link->bytes = bytes;
    link->slope = slope;
    if (bytes == 0)
        link->filling_since = net->now;
    link->lowest = bytes < link->lowest ? bytes : link->lowest;
    link->highest = bytes > link->highest ? bytes : link->highest;
    link->peak = bytes > link->peak ? bytes : link->peak;
    return fullest;
}

/* A counter that only touches XOFF, and rises no further, pauses nobody. */
static double next_crossing(const rs_pfc_link *link)
{
    double gap = link->is_over ? link->bytes - link->xon : link->xoff - link->bytes;
    double speed = link->is_over ? -link->slope : link->slope;
    if (speed > link->rate * RS_PFC_ROUNDING)
        return link->since + (gap > 0 ? gap / speed : 0);
    return link->is_over && gap <= link->xoff * RS_PFC_ROUNDING ? link->since : INFINITY;
}

static void review_link(rs_pfc_network *net, uint32_t hop)
{
    rs_pfc_link *link = &net->links[hop];
    link->is_touched = false;
    const rs_pfc_queue *fullest = recount(net, hop);
    if (is_due(net, next_crossing(link))) {
        link->is_over = !link->is_over;
        if (link->is_over && fullest)
            link->root = find_root(net, link, fullest);
        if (!link->crossings++) {
            link->first_xoff = net->now;
            link->first_root = link->root;
        }
        RS_PUSH(net->signals, (rs_pfc_signal){net->now + net->delay, hop, link->is_over});
        net->fresh_signals++;
    }
    rs_agenda_set(&net->agenda, net->queue_count + hop, next_crossing(link));
}

static int by_hop(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_pfc_signal *)a)->hop, ((const rs_pfc_signal *)b)->hop);
}

void rs_pfc_review(rs_pfc_network *net)
{
    net->fresh_signals = 0;
    RS_EACH (const uint32_t, id, net->touched_queues)
        review_queue(net, *id);
    RS_EACH (const uint32_t, hop, net->touched_links)
        review_link(net, *hop);
    net->touched_queues.count = net->touched_links.count = 0;
    /* So that one period's signals compare equal to the next one's. */
    if (net->fresh_signals > 1)
        rs_sort(net->signals.at + net->signals.count - net->fresh_signals, net->fresh_signals,
                sizeof *net->signals.at, by_hop, NULL);
}

void rs_pfc_play(rs_pfc_network *net, double time)
{
    net->now = time;
    for (; is_due(net, rs_pfc_next_start(net)); net->events++)
        start(net, &net->transfers[net->by_start[net->started++]]);
    for (; is_due(net, next_signal_time(net)); net->events++)
        deliver_signal(net);
    for (; is_due(net, rs_agenda_first(&net->agenda).time); net->events++)
        keep_appointment(net, rs_agenda_first(&net->agenda).item);
    rs_pfc_serve(net);
    rs_pfc_review(net);
}
