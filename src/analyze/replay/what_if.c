#include "analyze/replay/what_if.h"

bool rs_plan_change(const rs_chain *chain, const rs_change *change, const bool *groups, rs_plan *plan)
{
    const rs_matching *matching = chain->matching;
    bool *chosen = rs_alloc(chain->rank_count, sizeof *chosen), any = false;
    for (size_t i = 0; i < chain->rank_count; i++) {
        const rs_rank *rank = &matching->cluster->ranks.at[i];
        any |= chosen[i] = (!change->ranks.count || rs_ranks_contain(&change->ranks, rank->id)) &&
                           (change->stage == RS_NO_RANK || change->stage == rank->stage);
        for (size_t step = 0; chosen[i] && step < chain->step_count; step++) {
            rs_plan_scale_leg(rs_leg_at(chain, i, step), plan->busy_ns, change->computing);
            rs_plan_scale_leg(rs_leg_at(chain, i, step), plan->idle_ns, change->idle);
        }
    }
    for (size_t i = 0; i < matching->instances.count && change->transfer != 1; i++) {
        const rs_instance *instance = &matching->instances.at[i];
        bool touched = false;
        for (uint32_t m = 0; m < instance->count && !touched; m++)
            touched = chosen[rs_member(matching, instance, m)->rank];
        if (touched && (!groups || (instance->group != RS_NONE && groups[instance->group])))
            plan->transfer_scales[i] *= (float)change->transfer;
    }
    free(chosen);
    return any;
}
