/* pfc_network.h: the state of one run of the fluid model, which its parts share.
 * Amounts are linear in time, so each is stored as of its last change, and an event costs only what it
 * touches. Times count from the first flow's start, which keeps their rounding small. */
#pragma once
#include "analyze/fabric/pfc.h"
#include "analyze/fabric/pfc_agenda.h"

#define RS_NO_HOP UINT32_MAX
/* Times and rates that differ by less than this fraction are the same. */
#define RS_PFC_ROUNDING 1e-12

/* One flow's bytes that wait for one hop. A flow's queues are consecutive; the first is its sender's. */
typedef struct {
    double since, bytes, passed;
    double in, out;     /* rates */
    double lowest;      /* of `bytes`, since the last snapshot */
    uint32_t flow, hop; /* the hop that it waits for */
    uint32_t ingress;   /* the hop that it came by, or RS_NO_HOP */
    bool is_last, is_touched;
} rs_pfc_queue;

/* A hop, with the counter at its far end. */
typedef struct {
    double rate, cables, xoff, xon;
    double since, bytes, slope;
    double lowest, highest, peak; /* the first two since the last snapshot */
    double filling_since;         /* when the counter was last empty */
    double paused_since, resumed_at, paused_time, first_xoff;
    int64_t pauses, crossings;
    uint32_t first_waiting, waiting_count; /* its queues in `waiting`, by ingress */
    uint32_t root, first_root;
    uint32_t turns; /* how often it was served at the event `turns_at` */
    size_t turns_at;
    bool is_over;   /* XOFF was crossed last, not XON */
    bool is_paused; /* the same, after the loop delay */
    bool is_unserved, is_touched;
} rs_pfc_link;

typedef struct {
    double start, finish, size;
    uint32_t first_queue, end_queue;
    uint32_t tail; /* the first queue that its last byte has not left */
    bool is_victim;
} rs_pfc_transfer;

/* One that asks for a share of a rate. */
typedef struct {
    double demand, weight, share;
    uint32_t first, count;
} rs_pfc_claim;

typedef RS_VEC(uint32_t) rs_pfc_list;

typedef struct {
    rs_pfc_queue *queues;
    rs_pfc_link *links;
    rs_pfc_transfer *transfers;
    uint32_t queue_count, link_count, transfer_count;
    uint32_t *waiting;
    uint32_t *by_start, started, finished;
    rs_pfc_service service;
    double origin, now, delay;
    size_t events;
    rs_agenda agenda;                  /* queues running empty, then counters reaching a threshold */
    RS_VEC(rs_pfc_signal) signals;     /* on their way, from `next_signal` on */
    size_t next_signal, fresh_signals; /* the fresh ones are the last, sent at this event */
    rs_pfc_list unserved, touched_queues, touched_links;
    rs_pfc_claim *ingress_claims, *queue_claims;
    rs_pfc_result *history; /* NULL when none is kept, or no more */
} rs_pfc_network;

/* Paths are cut after `most_steps`. */
void rs_pfc_network_init(rs_pfc_network *net, const rs_pfc_scenario *scenario, uint32_t most_steps);
void rs_pfc_network_free(rs_pfc_network *net);
/* Brings a queue up to the present, before it changes. Its due time and its counter are renewed later. */
void rs_pfc_touch_queue(rs_pfc_network *net, uint32_t id);
void rs_pfc_touch_link(rs_pfc_network *net, uint32_t hop);
/* Says whether the history has room for more, and ends it if not. */
bool rs_pfc_keeps_history(rs_pfc_network *net, size_t more);

/* pfc_rates.c */
void rs_pfc_ask_service(rs_pfc_network *net, uint32_t hop);
/* Shares out the hops that were asked for, and those downstream whose supply changes by it. */
void rs_pfc_serve(rs_pfc_network *net);

static inline double rs_pfc_queued(const rs_pfc_queue *queue, double now)
{
    double bytes = queue->bytes + (queue->in - queue->out) * (now - queue->since);
    return bytes > 0 ? bytes : 0;
}

static inline double rs_pfc_passed(const rs_pfc_queue *queue, double now)
{
    return queue->passed + queue->out * (now - queue->since);
}

static inline double rs_pfc_counter(const rs_pfc_link *link, double now)
{
    return link->bytes + link->slope * (now - link->since);
}

static inline double rs_pfc_paused_time(const rs_pfc_link *link, double now)
{
    return link->paused_time + (link->is_paused ? now - link->paused_since : 0);
}

static inline double rs_pfc_next_start(const rs_pfc_network *net)
{
    return net->started < net->transfer_count ? net->transfers[net->by_start[net->started]].start : INFINITY;
}
