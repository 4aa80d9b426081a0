#include "analyze/strategy/placement.h"

#include "analyze/strategy/fit.h"

/* The kinds whose groups are the same in every candidate. */
static uint32_t settled_roles(const rs_candidates *candidates, const rs_layout *layout)
{
    uint32_t roles = (1u << RS_ROLE_COUNT) - 1;
    RS_EACH (const rs_candidate, candidate, *candidates) {
        rs_layout other = rs_layout_of(&candidate->strategy);
        for (rs_role role = 0; role < RS_ROLE_COUNT; role++)
            if (memcmp(&other.cuts[role], &layout->cuts[role], sizeof(rs_cut)) != 0)
                roles &= ~(1u << role);
    }
    return roles;
}

static void infer_kind(rs_group *group, const char *kind)
{
    if (group->kind || group->label)
        return;
    group->kind = kind;
    group->kind_is_inferred = true;
}

/* The plainest settled one of `roles`, if they all mean one group: few captured members can lie in several.
 */
static rs_role only_role(const rs_layout *layout, uint32_t roles, uint32_t settled, int32_t rank)
{
    if (!(roles & settled))
        return RS_ROLE_COUNT;
    rs_role role = (rs_role)__builtin_ctz(roles & settled);
    int32_t size = rs_layout_group_size(layout, role, rank);
    for (rs_role other = 0; other < RS_ROLE_COUNT; other++)
        if (roles & 1u << other &&
            (rs_layout_group_size(layout, other, rank) != size ||
             rs_layout_member(layout, other, rank, 0) != rs_layout_member(layout, role, rank, 0) ||
             rs_layout_member(layout, other, rank, size - 1) !=
                 rs_layout_member(layout, role, rank, size - 1)))
            return RS_ROLE_COUNT;
    return role;
}

static void name_groups(rs_cluster *cluster, const rs_evidence *evidence, const rs_layout *layout,
                        uint32_t settled)
{
    const char **kinds = rs_alloc(evidence->observations.count, sizeof *kinds);
    for (size_t i = 0; i < evidence->observations.count; i++) {
        const rs_observation *seen = &evidence->observations.at[i];
        if (seen->role != RS_ROLE_COUNT || (seen->may_be_world && !seen->hint))
            continue;
        uint32_t roles = rs_match_observation(evidence, layout, seen).roles;
        rs_role role = only_role(layout, roles, settled, seen->members.first);
        if (role != RS_ROLE_COUNT)
            kinds[i] = seen->may_be_world && role >= RS_ROLE_MP ? "world" : rs_role_name(role);
        else if (seen->members.count == layout->world_size && !rs_hint_is_point_to_point(seen->hint))
            kinds[i] = "world";
    }
    for (size_t g = 0; g < cluster->groups.count; g++)
        if (evidence->observation_of[g] != RS_UNOBSERVED && kinds[evidence->observation_of[g]])
            infer_kind(&cluster->groups.at[g], kinds[evidence->observation_of[g]]);
    free(kinds);
}

/* A chain may lack its first stages, unless no rank is missing. */
static bool is_whole_pipeline(const rs_evidence *evidence, const rs_observation *seen, bool labelled)
{
    bool none_missing = evidence->cluster->ranks.count == (size_t)evidence->least_world_size;
    return (labelled ? seen->role == RS_ROLE_PP
                     : seen->role == RS_ROLE_COUNT && seen->hint == RS_HINT_PIPELINE) &&
           (seen->extent == RS_WHOLE_GROUP || none_missing);
}

static int32_t longest_pipeline(const rs_evidence *evidence, bool labelled)
{
    int32_t longest = 0;
    RS_EACH (const rs_observation, seen, evidence->observations)
        if (is_whole_pipeline(evidence, seen, labelled))
            longest = (int32_t)rs_max(longest, seen->members.count);
    return longest;
}

/* The stages by the pipelines of this length. False when a rank is in none, or at two stages. */
static bool read_stages(const rs_evidence *evidence, bool labelled, int32_t length, int32_t *stages)
{
    const rs_cluster *cluster = evidence->cluster;
    size_t placed = 0;
    bool agree = true;
    for (size_t i = 0; i < cluster->ranks.count; i++)
        stages[i] = RS_NO_RANK;
    RS_EACH (const rs_observation, seen, evidence->observations) {
        if (!is_whole_pipeline(evidence, seen, labelled) || seen->members.count != length)
            continue;
        /* A recorded group lists its members in the order of the stages. */
        const rs_rank_list *members = seen->extent == RS_WHOLE_GROUP ? &seen->group->members : &seen->members;
        for (int32_t stage = 0; stage < length; stage++) {
            const rs_rank *rank = rs_cluster_rank(cluster, rs_rank_list_at(members, stage));
            int32_t *slot = rank ? &stages[rank - cluster->ranks.at] : NULL;
            if (!slot)
                continue;
            placed += *slot == RS_NO_RANK;
            agree &= *slot == RS_NO_RANK || *slot == stage;
            *slot = stage;
        }
    }
    return agree && placed == cluster->ranks.count;
}

/* Labels speak for the ranks that have them; traffic must place every rank to be believed. */
static void place_by_pipelines(rs_cluster *cluster, const rs_evidence *evidence, bool labelled)
{
    int32_t length = longest_pipeline(evidence, labelled);
    int32_t *stages = rs_alloc(cluster->ranks.count, sizeof *stages);
    if (length > !labelled && (read_stages(evidence, labelled, length, stages) || labelled)) {
        cluster->stage_count = length;
        for (size_t i = 0; i < cluster->ranks.count; i++)
            if (stages[i] != RS_NO_RANK)
                cluster->ranks.at[i].stage = stages[i];
        for (size_t g = 0; g < cluster->groups.count; g++) {
            uint32_t index = evidence->observation_of[g];
            if (index != RS_UNOBSERVED &&
                is_whole_pipeline(evidence, &evidence->observations.at[index], labelled))
                infer_kind(&cluster->groups.at[g], rs_role_name(RS_ROLE_PP));
        }
    }
    free(stages);
}

static void place_along(rs_cluster *cluster, const rs_cut *pipeline)
{
    cluster->stage_count = pipeline->size;
    RS_EACH (rs_rank, rank, cluster->ranks)
        rank->stage = rs_cut_position(pipeline, rank->id);
}

static void place_as_recorded(rs_cluster *cluster, const rs_evidence *evidence)
{
    for (size_t i = 0; cluster->recorded_stages && i < cluster->ranks.count; i++) {
        if (cluster->recorded_stages[i] == RS_NO_RANK)
            continue;
        cluster->ranks.at[i].stage = cluster->recorded_stages[i];
        cluster->stage_count = (int32_t)rs_max(cluster->stage_count, cluster->recorded_stages[i] + 1);
    }
    place_by_pipelines(cluster, evidence, true);
}

void rs_place_by_strategy(rs_cluster *cluster, const rs_evidence *evidence)
{
    const rs_settled_strategy *strategy = &cluster->strategy;
    RS_EACH (rs_group, group, cluster->groups) {
        group->kind = rs_group_recorded_kind(group);
        group->kind_is_inferred = false;
    }
    cluster->stage_count = 0;
    RS_EACH (rs_rank, rank, cluster->ranks)
        rank->stage = RS_NO_RANK;

    if (strategy->candidates.count) {
        rs_layout layout = rs_layout_of(&strategy->candidates.at[0].strategy);
        uint32_t settled = settled_roles(&strategy->candidates, &layout);
        name_groups(cluster, evidence, &layout, settled);
        /* With the sizes known and nothing against it, the usual order is taken, and marked as assumed. */
        if (settled & RS_ROLE_BIT(PP) || !strategy->sizes_are_inferred)
            place_along(cluster, &layout.cuts[RS_ROLE_PP]);
    }
    if (strategy->source == RS_STRATEGY_USER && cluster->stage_count)
        return;
    place_as_recorded(cluster, evidence);
    if (!cluster->stage_count)
        place_by_pipelines(cluster, evidence, false);
    if (!cluster->stage_count && (evidence->receives == RS_NO || cluster->world_size == 1))
        place_along(cluster, &(rs_cut){.size = 1});
}
