/* fabric_inputs.h: what the user tells of the network, beside the profile. */
#pragma once
#include "model/port_counters.h"
#include "model/topology.h"

/* Zero-initialised it tells nothing. */
typedef struct {
    rs_topology topology;
    rs_counters counters;
    rs_assumed_layout assumed; /* for the cards that no file places */
    double port_bytes_per_ns;  /* 0 when not given */
    bool has_pfc;
    rs_pfc_settings pfc; /* from the options, which come before the topology's */
} rs_fabric_inputs;
