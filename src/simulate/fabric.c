#include "simulate/fabric.h"

int32_t rs_sim_uplinks_of(const rs_sim_job *job, int32_t leaf)
{
    const rs_sim_incast *incast = rs_sim_incast_of(job);
    if (!incast)
        return rs_sim_host_count(job);
    if (incast->kind != RS_SIM_AT_CARD && incast->leaf == leaf)
        return incast->uplinks;
    return (int32_t)rs_max(rs_sim_host_count(job), (int64_t)incast->senders.count);
}

void rs_sim_print_topology(const rs_sim_job *job, FILE *file)
{
    const int gbps = (int)(8 * RS_SIM_CABLE_BYTES_PER_NS);
    fputs("kind,node,device,rank,switch,port,gbps,count\n", file);
    for (int32_t rank = 0; rank < rs_sim_world_size(job); rank++)
        fprintf(file, "nic," RS_SIM_HOST_NAME ",%d,%d," RS_SIM_LEAF_NAME ",200GE1/0/%d,%d,1\n",
                rs_sim_host_of(job, rank), rs_sim_device_of(job, rank), rank, rs_sim_leaf_of(job, rank),
                rs_sim_host_of(job, rank) + 1, gbps);
    for (int32_t leaf = 0; leaf < job->ranks_per_host; leaf++)
        fprintf(file, "uplink," RS_SIM_LEAF_NAME ",,,spine,,%d,%d\n", leaf, gbps,
                rs_sim_uplinks_of(job, leaf));
}
