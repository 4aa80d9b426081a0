/* fabric.h: the switches of a simulated job. They form rails: device d of every host hangs on leaf d, and
 * each leaf has a pooled uplink to one spine. */
#pragma once
#include "simulate/job.h"

#include <stdio.h>

#define RS_SIM_TOPOLOGY_FILE "topology.csv"
#define RS_SIM_LEAF_NAME "leaf-%d"
#define RS_SIM_HOST_NAME "simulated-%d"
/* Of every cable: 200 Gb/s. */
#define RS_SIM_CABLE_BYTES_PER_NS 25.0

static inline int32_t rs_sim_leaf_of(const rs_sim_job *job, int32_t rank)
{
    return rs_sim_device_of(job, rank);
}

/* How many cables a leaf's uplink pools: enough for any traffic, unless a fault makes it thin. */
int32_t rs_sim_uplinks_of(const rs_sim_job *job, int32_t leaf);
void rs_sim_print_topology(const rs_sim_job *job, FILE *file);
