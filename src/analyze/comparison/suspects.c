#include "analyze/comparison/suspects.h"

double *rs_lengths_by_step(const rs_compared *run, uint32_t rank, const float *lengths_ns, rs_arena *arena)
{
    double *sums_ns = rs_arena_alloc(arena, run->chain->step_count, sizeof *sums_ns);
    for (uint32_t step = 0; step < run->chain->step_count; step++) {
        const rs_leg *leg = rs_leg_at(run->chain, rank, step);
        sums_ns[step] = rs_counts_step(run, step) && leg->mark_count && !isnan(leg->busy_ns) ? 0 : NAN;
        for (uint32_t m = leg->first_mark; m < leg->first_mark + leg->mark_count; m++)
            sums_ns[step] += lengths_ns[m];
    }
    return sums_ns;
}

uint32_t rs_shared_members(const rs_compared *run, const rs_instance *instance, const rs_compared *other)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < instance->count; i++)
        count += rs_twin_of(run, rs_member(run->matching, instance, i)->rank, other) != RS_NONE;
    return count;
}

static int32_t common_stage(const rs_cluster *cluster, const rs_ranks *ranks)
{
    int32_t stage = RS_NO_RANK;
    RS_EACH (const int32_t, id, *ranks) {
        const rs_rank *rank = rs_cluster_rank(cluster, *id);
        if (!rank || (id > ranks->at && rank->stage != stage))
            return RS_NO_RANK;
        stage = rank->stage;
    }
    return cluster->stage_count > 1 ? stage : RS_NO_RANK;
}

void rs_add_change_suspect(rs_case *c, rs_cause cause, rs_ranks *ranks, rs_edits *edits)
{
    rs_change_suspect suspect = {.cause = cause};
    rs_ranks_make_set(ranks);
    suspect.cause.ranks = rs_rank_list_of(c->arena, ranks);
    suspect.cause.stage = common_stage(c->slower->cluster, ranks);
    RS_EACH (const rs_edit, edit, *edits) {
        if (cause.part != c->of_channels) {
            suspect.cause.own.ns[c->side] += edit->own_ns / (double)edits->count;
            suspect.cause.own.ns[!c->side] += edit->other_ns / (double)edits->count;
        }
        suspect.excess_ns = rs_greater(suspect.excess_ns, fabs(edit->excess_ns));
    }
    RS_MOVE(suspect.edits, *edits);
    RS_FREE(*ranks);
    RS_PUSH(c->suspects, suspect);
}
