#include "read/merge/placement.h"

void rs_keep_recorded_stages(rs_cluster *cluster)
{
    bool any = false;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        any |= rank->stage != RS_NO_RANK;
    if (!any)
        return;
    int32_t *stages = rs_arena_alloc(&cluster->arena, cluster->ranks.count, sizeof *stages);
    for (size_t i = 0; i < cluster->ranks.count; i++)
        stages[i] = cluster->ranks.at[i].stage;
    cluster->recorded_stages = stages;
}
