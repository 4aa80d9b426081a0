#include "analyze/matching/lanes.h"

#include "base/sort.h"

double rs_aligned(const rs_matching *matching, uint32_t rank, int64_t epoch_ns)
{
    return rs_clock_align(&matching->clocks[rank], rs_since(matching->origin_ns, epoch_ns));
}

uint32_t rs_step_index(const rs_cluster *cluster, int64_t id)
{
    const int64_t *found = RS_FIND_KEY(cluster->step_ids, id);
    return found ? (uint32_t)(found - cluster->step_ids.at) : RS_NONE;
}

uint32_t rs_rank_index(const rs_cluster *cluster, int32_t id)
{
    const rs_rank *rank = rs_cluster_rank(cluster, id);
    return rank ? (uint32_t)(rank - cluster->ranks.at) : RS_NONE;
}

static void add_calls(rs_matching *matching, uint32_t index)
{
    const rs_rank *rank = &matching->cluster->ranks.at[index];
    const rs_seat empty = {RS_NONE, RS_NONE, 0};
    uint32_t step = RS_NONE;
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        if (!(rank->parts & RS_PART_COMM_OPS))
            break;
        if (op == rank->comm_ops.at || op->step != op[-1].step)
            step = rs_step_index(matching->cluster, op->step);
        if (step == RS_NONE)
            continue;
        if (!matching->calls.count)
            matching->origin_ns = op->start_ns;
        const rs_membership *membership = rs_rank_group(rank, op->group_id);
        RS_PUSH(matching->calls, (rs_call){rs_since(matching->origin_ns, op->start_ns),
                                           rs_since(matching->origin_ns, op->end_ns),
                                           NAN,
                                           (uint32_t)(op - rank->comm_ops.at),
                                           index,
                                           step,
                                           membership ? membership->group : RS_NONE,
                                           {empty, empty},
                                           op->kind});
    }
    matching->first_call[index + 1] = (uint32_t)matching->calls.count;
}

/* A call with no partner is an instance by itself, so that every call has one. */
static void list_members(rs_matching *matching)
{
    for (uint32_t i = 0; i < matching->calls.count; i++) {
        const rs_call *call = &matching->calls.at[i];
        if (!rs_seat_count(call))
            rs_take_seat(
                matching, i,
                rs_add_instance(matching, call->group, 2,
                                rs_comm_is_point_to_point(call->kind) || call->kind == RS_COMM_UNTOLD));
    }
    uint32_t total = 0;
    RS_EACH (rs_instance, instance, matching->instances) {
        instance->first = total;
        total += instance->count;
        instance->count = 0;
    }
    matching->members = rs_alloc(total, sizeof *matching->members);
    for (uint32_t i = 0; i < matching->calls.count; i++) {
        for (size_t s = 0; s < rs_seat_count(&matching->calls.at[i]); s++) {
            rs_instance *instance = &matching->instances.at[matching->calls.at[i].seats[s].instance];
            matching->members[instance->first + instance->count++] = i;
        }
    }
}

void rs_match(const rs_cluster *cluster, rs_matching *matching)
{
    size_t ranks = cluster->ranks.count;
    *matching = (rs_matching){
        .cluster = cluster,
        .first_call = rs_alloc(ranks + 1, sizeof *matching->first_call),
        .clocks = rs_alloc(ranks, sizeof *matching->clocks),
        .lacks_ranks =
            (size_t)rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1) > ranks || ranks == 1};
    RS_EACH (const rs_group, group, cluster->groups)
        matching->lacks_ranks |= (size_t)group->least_size > ranks;
    rs_complete_groups(matching);
    size_t ops = 0;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        ops += rank->comm_ops.count;
    RS_RESERVE(matching->calls, ops);
    for (uint32_t rank = 0; rank < ranks; rank++)
        add_calls(matching, rank);

    rs_lanes lanes;
    rs_lanes_of(matching, &lanes);
    rs_align_clocks(matching, &lanes);
    RS_EACH (rs_call, call, matching->calls) {
        double length_ns = rs_call_length(call);
        call->end_ns = rs_clock_align(&matching->clocks[call->rank], call->end_ns);
        call->start_ns = call->end_ns - length_ns;
    }
    RS_EACH (const rs_bundle, bundle, lanes.bundles)
        if (!bundle->at->point_to_point)
            (bundle->at->group == RS_NONE ? rs_match_ungrouped : rs_match_collectives)(matching, *bundle);
    rs_match_pairs(matching, &lanes);
    rs_lanes_free(&lanes);

    list_members(matching);
    rs_split_waiting(matching);
    rs_compare_transfers(matching);
    rs_uncover_hidden_waits(matching);
}

double rs_matched_share(const rs_matching *matching)
{
    double total_ns = 0, matched_ns = 0;
    RS_EACH (const rs_call, call, matching->calls) {
        total_ns += rs_call_length(call);
        matched_ns += isnan(call->wait_ns) ? 0 : rs_call_length(call);
    }
    return total_ns > 0 ? matched_ns / total_ns : NAN;
}

void rs_matching_free(rs_matching *matching)
{
    RS_FREE(matching->calls);
    RS_FREE(matching->instances);
    free(matching->first_call);
    free(matching->members);
    free(matching->clocks);
    rs_arena_free(&matching->arena);
}
