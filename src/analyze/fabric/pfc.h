/* pfc.h: a fluid model of queues and pauses, which jumps from event to event. docs/pfc.md has the rules.
 * It knows only hops, and paths along them. Any one unit of time may stand for the nanoseconds. */
#pragma once
#include "base/memory.h"
#include "model/pfc_settings.h"

#include <stdbool.h>

#define RS_PFC_USUAL_EVENTS 500000
#define RS_PFC_MOST_HISTORY 200000 /* signals and depths together */

typedef enum { RS_SERVE_FAIRLY, RS_SERVE_BY_PRIORITY } rs_pfc_service;

/* Bytes wait at a hop's far end for the next hop, and count against the hop that they came by, which is the
 * one that gets paused. A card that drains slowly is one more hop. */
typedef struct {
    double bytes_per_ns; /* may be INFINITY */
    int32_t cables;      /* pooled in it, each with its own thresholds and fair share; 0 counts as 1 */
} rs_pfc_hop;

typedef struct {
    double start_ns, size_bytes;
    uint32_t first_step, step_count; /* its path, in `steps` */
} rs_pfc_flow;

typedef struct {
    RS_VEC(rs_pfc_hop) hops; /* by priority, where that counts; a hop's own senders come last */
    RS_VEC(rs_pfc_flow) flows;
    RS_VEC(uint32_t) steps;
    rs_pfc_settings settings; /* complete; an infinite XOFF turns PFC off */
    double buffer_bytes;      /* of one ingress, above which loss is at risk; 0 when unknown */
    rs_pfc_service service;
    size_t most_events; /* 0 for the usual cap */
    bool keeps_history; /* fills the result's `signals` and `depths` */
} rs_pfc_scenario;

typedef struct {
    double first_xoff_ns; /* NaN when it was never reached */
    int64_t pauses;
    double paused_ns, peak_bytes, carried_bytes;
    uint32_t root; /* the overloaded hop that its pauses go back to; UINT32_MAX without any */
    bool risks_loss;
} rs_pfc_hop_result;

typedef struct {
    double finish_ns; /* NaN when it had not finished */
    double delay_ns;  /* against the same flows through hops that are never too slow */
    double delivered_bytes;
    bool is_victim; /* paused, although it does not pass the root */
} rs_pfc_flow_result;

typedef struct {
    double time_ns; /* when it takes effect */
    uint32_t hop;
    bool stops; /* or continues */
} rs_pfc_signal;

/* A corner of a hop's counter, which is linear from one to the next. */
typedef struct {
    double time_ns, bytes;
    uint32_t hop;
} rs_pfc_depth;

typedef struct {
    rs_pfc_hop_result *hops;
    rs_pfc_flow_result *flows;
    RS_VEC(rs_pfc_signal) signals; /* by time */
    RS_VEC(rs_pfc_depth) depths;   /* by time */
    double end_ns;
    size_t events;
    bool is_capped; /* it stopped at `end_ns`, for too many events */
    bool is_deadlocked;
    double history_end_ns; /* before `end_ns` when the history grew too long to keep */
    double skipped_cycles; /* repeats that were added up instead of being played */
} rs_pfc_result;

/* Each setting from the first that has it, or else our default. Either may be NULL.
 * An XON that is missing, or not below XOFF, becomes four fifths of XOFF. */
rs_pfc_settings rs_pfc_settle(const rs_pfc_settings *first, const rs_pfc_settings *second);
void rs_pfc_run(const rs_pfc_scenario *scenario, rs_pfc_result *result);
void rs_pfc_result_free(rs_pfc_result *result);
void rs_pfc_scenario_free(rs_pfc_scenario *scenario);
