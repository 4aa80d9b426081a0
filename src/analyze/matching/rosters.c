/* The members of groups that were not recorded and lack some, as the strategy implies them. */
#include "analyze/matching/lanes.h"

#include "model/strategy_layout.h"

/* Whether the group of this role holds the ranks that were seen, and besides them only uncaptured ones. */
static bool fits(const rs_cluster *cluster, const rs_layout *layout, rs_role role, const rs_group *group)
{
    int32_t first = group->members.first, size = rs_layout_group_size(layout, role, first), seen = 0;
    if (size <= group->members.count || size < group->least_size)
        return false;
    for (int32_t position = 0; position < size; position++) {
        int32_t member = rs_layout_member(layout, role, first, position);
        if (rs_cluster_rank(cluster, member) &&
            (seen == group->members.count || rs_rank_list_at(&group->members, seen++) != member))
            return false;
    }
    return seen == group->members.count;
}

static bool are_equal(const rs_rank_list *a, const rs_rank_list *b)
{
    for (int32_t i = 0; a->count == b->count && i < a->count; i++)
        if (rs_rank_list_at(a, i) != rs_rank_list_at(b, i))
            return false;
    return a->count == b->count;
}

/* Empty when no role fits, or when two that fit disagree. */
static rs_rank_list implied_members(rs_matching *matching, const rs_layout *layout, const rs_group *group)
{
    rs_role known = rs_role_of(group->kind);
    rs_rank_list found = {0};
    for (rs_role role = 0; role < RS_ROLE_COUNT; role++) {
        if ((known != RS_ROLE_COUNT && role != known) || !fits(matching->cluster, layout, role, group))
            continue;
        rs_rank_list members = rs_layout_group(layout, role, group->members.first, &matching->arena);
        if (found.count && !are_equal(&found, &members))
            return (rs_rank_list){0};
        found = members;
    }
    return found;
}

void rs_complete_groups(rs_matching *matching)
{
    const rs_cluster *cluster = matching->cluster;
    const rs_settled_strategy *settled = &cluster->strategy;
    bool has_layout = settled->candidates.count && !settled->contradicted;
    rs_layout layout = has_layout ? rs_layout_of(&settled->candidates.at->strategy) : (rs_layout){0};
    matching->lacks_ranks |= (size_t)layout.world_size > cluster->ranks.count;
    matching->groups = rs_arena_alloc(&matching->arena, cluster->groups.count, sizeof *matching->groups);
    for (size_t g = 0; g < cluster->groups.count; g++) {
        rs_group *group = &matching->groups[g];
        *group = cluster->groups.at[g];
        if (!has_layout || !matching->lacks_ranks || group->complete ||
            group->source != RS_MEMBERS_OBSERVED || !group->members.count ||
            group->members.first >= layout.world_size)
            continue;
        rs_rank_list members = implied_members(matching, &layout, group);
        if (members.count) {
            group->members = members;
            group->least_size = members.count;
            group->source = RS_MEMBERS_INFERRED;
        }
    }
}
