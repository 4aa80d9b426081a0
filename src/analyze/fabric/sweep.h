/* sweep.h: the load of one hop over time, and the backlog that it leaves. */
#pragma once
#include "analyze/fabric/offered.h"

/* Up to here, a load is within what the rates are known to. */
#define RS_HARMLESS_LOAD 1.05

/* A time in which a hop has a backlog, and for some of which its load is over RS_HARMLESS_LOAD. */
typedef struct {
    double start_ns, end_ns;
    double excess_end_ns;     /* from here the backlog only drains */
    double longest_excess_ns; /* without a break */
    double load, backlog_bytes;
    double ingress_bytes; /* the most backlog for each cable that was feeding it */
} rs_overload;

typedef struct {
    double time_ns, bytes_per_ns; /* until the next */
} rs_load_step;

typedef RS_VEC(rs_load_step) rs_load_steps;

/* Set `offered` and zero the rest. It serves for one hop after another. */
typedef struct {
    const rs_offered *offered;
    RS_VEC(rs_overload) overloads; /* of the last hop, in order */
    uint32_t most_flows;           /* on it at once */
    rs_load_steps *steps;          /* when set, it takes the offered load */
    RS_VEC(struct rs_rate_change) changes;
    struct rs_ingress *ingresses;
} rs_sweep;

void rs_sweep_hop(rs_sweep *sweep, uint32_t hop);
void rs_sweep_free(rs_sweep *sweep);
