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

/* Samples of one port, from files saved beside a profile. A port may have a dated series and another. */
typedef struct {
    const char *host;      /* as the files name it, or else `folder` */
    const char *folder;    /* the name of the one that holds them, which may be the host's too */
    const char *interface; /* such as "eth2"; may be NULL */
    const char *path;
    int32_t device; /* RS_NO_RANK when the files do not say */
    bool is_dated;  /* else the times are unknown, or of an unknown time zone */
    rs_port_samples samples;
} rs_port_series;

typedef RS_VEC(rs_port_series) rs_counters;

/* A sample in which no counter has been read yet. */
rs_port_sample rs_port_sample_at(int64_t time_ns);
void rs_counters_free(rs_counters *counters);
