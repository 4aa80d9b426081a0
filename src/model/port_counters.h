/* port_counters.h: what the counters of a card's network port read at some moments. */
#pragma once
#include "model/rank_list.h"

typedef enum {
    RS_PAUSES_RECEIVED, /* PFC frames: the port was told to stop sending */
    RS_PAUSES_SENT,
    RS_CNPS_RECEIVED,
    RS_CNPS_SENT,
    RS_RETRANSMISSIONS,
    RS_PAUSED_NS, /* by the frames received */
    RS_PORT_COUNTERS
} rs_port_counter;

typedef struct {
    int64_t time_ns;                  /* epoch time by its host's clock; unknown for an undated snapshot */
    int64_t totals[RS_PORT_COUNTERS]; /* running, so a decrease is a reset; each may be unknown */
} rs_port_sample;

typedef RS_VEC(rs_port_sample) rs_port_samples; /* in the order in which they were taken */

/* The samples of one port, from files saved beside a profile. */
typedef struct {
    const char *host;      /* NULL when the files do not say */
    const char *interface; /* such as "eth2"; may be NULL */
    const char *path;
    int32_t device; /* RS_NO_RANK when the files do not say */
    rs_port_samples samples;
} rs_port_series;

typedef RS_VEC(rs_port_series) rs_counters;

void rs_counters_free(rs_counters *counters);
