/* spelling.h: the names that drivers give the counters, and adding them up so that none counts twice. */
#pragma once
#include "model/port_counters.h"

enum { RS_PRIORITIES = 8 };

/* One counter of a driver. */
typedef struct {
    rs_port_counter counter;
    int slot;  /* its priority, or RS_PRIORITIES for all of them together */
    int scale; /* the power of ten that turns it into our unit */
} rs_counter_name;

/* What one look at a port found. Zero-initialised it is empty. */
typedef struct {
    int64_t values[RS_PORT_COUNTERS][RS_PRIORITIES + 1];
    bool has[RS_PORT_COUNTERS][RS_PRIORITIES + 1];
} rs_tally;

bool rs_find_counter_name(rs_str text, rs_counter_name *name);
void rs_tally_set(rs_tally *tally, rs_counter_name name, int64_t value);
/* The port's own total where it has one, and else the sum over the priorities. */
rs_port_sample rs_tally_sample(const rs_tally *tally, int64_t time_ns);
