/* pfc_cycles.h: notices that the pauses repeat, and adds the repeats up instead of playing them.
 * The state is compared with a snapshot, which is renewed at doubling intervals, so a period of any length is
 * found. Amounts may drift from period to period while that changes no rate: a sender's bytes run down. */
#pragma once
#include "analyze/fabric/pfc_network.h"

/* Zeroed, it has no snapshot yet. */
typedef struct {
    rs_pfc_queue *queues;
    rs_pfc_link *links;
    RS_VEC(rs_pfc_signal) signals;
    double time;
    size_t events, patience, kept_signals, kept_depths;
    uint32_t anchor;     /* the hop at whose XOFF it was taken */
    uint32_t milestones; /* starts and finishes so far */
    bool is_taken;
} rs_pfc_snapshot;

/* To be called after each event. Gives the number of periods skipped. */
double rs_pfc_skip_cycles(rs_pfc_network *net, rs_pfc_snapshot *then);
void rs_pfc_snapshot_free(rs_pfc_snapshot *then);
