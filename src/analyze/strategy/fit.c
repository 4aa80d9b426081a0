#include "analyze/strategy/fit.h"

#include "base/sort.h"

#define ROLE RS_ROLE_BIT
#define ANY_ROLE ((1u << RS_ROLE_COUNT) - 1)
#define RINGS (ROLE(CP) | ROLE(CP_RING) | ROLE(CP_RING_INTRA))
#define TENSOR_SHARDS                                                                           \
    (ROLE(TP) | ROLE(MOE_TP) | ROLE(TP_EP) | ROLE(ND1_DIM1) | ROLE(ND1_DIM2) | ROLE(ND2_DIM1) | \
     ROLE(ND2_DIM2))

#define TENSOR_AND_DATA (ROLE(TP_CP) | ROLE(TP_DP) | ROLE(TP_DP_CP))

enum { SUGGESTED, PLAUSIBLE, DOUBTFUL, UNLIKELY, DOUBT_COUNT };

/* For each hint, the roles that it leaves at each degree of doubt. */
static const uint32_t roles_by_hint[RS_HINT_COUNT][UNLIKELY] = {
    [RS_HINT_NONE] = {ANY_ROLE},
    [RS_HINT_PIPELINE] = {ROLE(PP), [DOUBTFUL] = RINGS},
    [RS_HINT_EXCHANGE] = {ROLE(PP) | RINGS},
    [RS_HINT_ALL_TO_ALL] = {ROLE(EP) | ROLE(CP_ULYSSES), [DOUBTFUL] = ANY_ROLE & ~ROLE(PP)},
    [RS_HINT_BUSY] = {TENSOR_SHARDS, [DOUBTFUL] = ANY_ROLE & ~ROLE(PP)},
    [RS_HINT_GATHERS] = {TENSOR_SHARDS, ROLE(CP), ANY_ROLE & ~ROLE(PP)},
    [RS_HINT_LATE] = {ANY_ROLE & ~(ROLE(TP) | ROLE(MOE_TP) | ROLE(PP) | ROLE(EP) | ROLE(TP_EP) | RINGS |
                                   TENSOR_AND_DATA),
                      [DOUBTFUL] = ANY_ROLE},
};

bool rs_hint_suggests(rs_hint hint, rs_role role)
{
    return roles_by_hint[hint][SUGGESTED] & 1u << role;
}

static bool is_witness(const rs_evidence *evidence, const rs_observation *seen, int32_t rank)
{
    return rank < evidence->least_world_size &&
           evidence->witness[rank] &
               (rs_hint_is_point_to_point(seen->hint) ? RS_WITNESS_OF_RECEIVES : RS_WITNESS_OF_ALL);
}

static bool is_within(const rs_layout *layout, rs_role role, const rs_rank_list *members)
{
    int32_t lowest = rs_layout_member(layout, role, members->first, 0);
    const rs_cut *cut = &layout->cuts[role];
    /* The last member is the likeliest stranger, and of an even spacing it speaks for all. */
    bool in_step = !members->uneven && role != RS_ROLE_EMBD && cut->run_count == 1 &&
                   members->stride % cut->runs[0].stride == 0;
    for (int32_t i = members->count - 1; i > 0; i = in_step ? 0 : i - 1) {
        int32_t rank = rs_rank_list_at(members, i);
        if (rank >= layout->world_size || !rs_layout_group_size(layout, role, rank) ||
            rs_layout_member(layout, role, rank, 0) != lowest)
            return false;
    }
    return true;
}

/* Whether a witness at one of these positions of the layout's group is not among the members. */
static bool omits_a_witness(const rs_evidence *evidence, const rs_layout *layout, rs_role role,
                            const rs_observation *seen, int32_t from, int32_t to)
{
    for (int32_t position = from, listed = 0; position <= to; position++) {
        int32_t rank = rs_layout_member(layout, role, seen->members.first, position);
        if (listed < seen->members.count && rs_rank_list_at(&seen->members, listed) == rank)
            listed++;
        else if (is_witness(evidence, seen, rank))
            return true;
    }
    return false;
}

static bool is_stretch_of(const rs_evidence *evidence, const rs_layout *layout, rs_role role,
                          const rs_observation *seen)
{
    const rs_cut *cut = &layout->cuts[role];
    int32_t count = seen->members.count, from = rs_cut_position(cut, seen->members.first),
            to = rs_cut_position(cut, rs_rank_list_at(&seen->members, count - 1));
    /* Interleaved stages and rings send from the last member to the first. */
    if (count == 2 && from == 0 && to == cut->size - 1)
        return true;
    return (!seen->gapless || to - from + 1 == count) &&
           !omits_a_witness(evidence, layout, role, seen, from - (from > 0), to + (to < cut->size - 1));
}

/* A rank that sends where no captured rank receives has a neighbour that is missing. */
static bool lacks_a_neighbour(const rs_evidence *evidence, const rs_layout *layout, rs_role role,
                              const rs_observation *seen)
{
    const rs_cut *cut = &layout->cuts[role];
    int32_t rank = seen->members.first, position = rs_cut_position(cut, rank);
    return !is_witness(evidence, seen, rs_cut_member(cut, rank, (position + 1) % cut->size)) ||
           !is_witness(evidence, seen, rs_cut_member(cut, rank, (position + cut->size - 1) % cut->size));
}

static bool has_role(const rs_evidence *evidence, const rs_layout *layout, rs_role role,
                     const rs_observation *seen)
{
    int32_t count = seen->members.count, size = rs_layout_group_size(layout, role, seen->members.first);
    if (size == layout->world_size && seen->may_be_world && size >= seen->least_size)
        return seen->extent != RS_WHOLE_GROUP || size == count;
    if (size < seen->least_size || seen->members.first >= layout->world_size ||
        (seen->extent == RS_WHOLE_GROUP && size != count) ||
        (seen->extent == RS_WITNESSED_MEMBERS && size - count > layout->world_size - evidence->witnesses) ||
        !is_within(layout, role, &seen->members))
        return false;
    if (seen->extent == RS_CHAIN)
        return is_stretch_of(evidence, layout, role, seen);
    if (seen->extent != RS_WITNESSED_MEMBERS)
        return true;
    if (count == 1 && seen->role == RS_ROLE_COUNT && rs_hint_is_point_to_point(seen->hint))
        return lacks_a_neighbour(evidence, layout, role, seen);
    return size == count || !omits_a_witness(evidence, layout, role, seen, 0, size - 1);
}

rs_match rs_match_observation(const rs_evidence *evidence, const rs_layout *layout,
                              const rs_observation *seen)
{
    if (seen->role != RS_ROLE_COUNT) {
        if (!layout->cuts[seen->role].size)
            return (rs_match){.result = RS_UNCHECKED};
        return has_role(evidence, layout, seen->role, seen) ? (rs_match){RS_FITS, 1u << seen->role, 0}
                                                            : (rs_match){.result = RS_CONTRADICTS};
    }
    /* Any job may add up its loss over all ranks, or shard something over them. */
    bool says_little =
        seen->may_be_world && (seen->hint == RS_HINT_LATE || seen->hint == RS_HINT_GATHERS || !seen->hint);
    const uint32_t *by_doubt =
        roles_by_hint[says_little && seen->hint == RS_HINT_GATHERS ? RS_HINT_NONE : seen->hint];
    uint32_t tried = 0;
    for (int doubt = SUGGESTED; doubt < (says_little ? PLAUSIBLE : UNLIKELY); tried |= by_doubt[doubt++]) {
        uint32_t roles = 0;
        for (rs_role role = 0; role < RS_ROLE_COUNT; role++)
            if (by_doubt[doubt] & ~tried & 1u << role && has_role(evidence, layout, role, seen))
                roles |= 1u << role;
        if (roles)
            return (rs_match){RS_FITS, roles, doubt};
    }
    return seen->may_be_world ? (rs_match){RS_FITS, 0, says_little ? SUGGESTED : UNLIKELY}
                              : (rs_match){.result = RS_UNEXPLAINED};
}

const rs_rank *rs_misplaced_rank(const rs_cluster *cluster, const rs_layout *layout, size_t step)
{
    for (size_t i = 0; cluster->recorded_stages && i < cluster->ranks.count; i += step)
        if (cluster->recorded_stages[i] != RS_NO_RANK &&
            cluster->recorded_stages[i] !=
                rs_cut_position(&layout->cuts[RS_ROLE_PP], cluster->ranks.at[i].id))
            return &cluster->ranks.at[i];
    return NULL;
}

int rs_cost_order(const rs_cost *a, const rs_cost *b)
{
    return a->contradicted != b->contradicted ? RS_ORDER(a->contradicted, b->contradicted)
           : a->unexplained != b->unexplained ? RS_ORDER(a->unexplained, b->unexplained)
           : a->doubts != b->doubts           ? RS_ORDER(a->doubts, b->doubts)
                                              : RS_ORDER(a->assumptions, b->assumptions);
}

/* The data axis may be silent where nothing is reduced late: replicas that serve requests never meet. */
static int silent_axes(const rs_evidence *evidence, const rs_layout *layout, uint32_t roles_seen,
                       bool has_experts)
{
    const rs_cut *cuts = layout->cuts;
    int silent = evidence->receives == RS_NO ? cuts[RS_ROLE_PP].size > 1
                                             : evidence->receives == RS_YES && cuts[RS_ROLE_PP].size == 1 &&
                                                   cuts[RS_ROLE_CP].size <= 1;
    uint32_t expected = ROLE(TP) | ROLE(CP) | ROLE(PP) | (has_experts ? ROLE(EP) | ROLE(EXPERT_DP) : 0);
    if (evidence->reduces_late)
        expected |= cuts[RS_ROLE_DP_CP].size ? ROLE(DP_CP) : ROLE(DP);
    if (roles_seen & ROLE(DP) && cuts[RS_ROLE_CP].size <= 1)
        roles_seen |= ROLE(DP_CP);
    if (roles_seen & (ROLE(CP_ULYSSES) | RINGS))
        roles_seen |= ROLE(CP);
    if (roles_seen & ROLE(EXPERT_DP_CP))
        roles_seen |= ROLE(EXPERT_DP);
    for (rs_role role = 0; evidence->lists_all_groups && role < RS_ROLE_COUNT; role++)
        silent += expected & ~roles_seen & 1u << role && cuts[role].size > 1;
    return silent;
}

static bool may_be_of_experts(const rs_observation *seen)
{
    return seen->role == RS_ROLE_COUNT ? !rs_hint_is_point_to_point(seen->hint)
                                       : RS_EXPERT_ROLES & 1u << seen->role;
}

rs_cost rs_cost_of(const rs_evidence *evidence, const rs_strategy *strategy, const rs_layout *layout,
                   bool any_experts, const rs_cost *bound)
{
    enum { STAGES_LOOKED_AT = 61 };
    const rs_cluster *cluster = evidence->cluster;
    rs_cost cost = {0};
    if (rs_misplaced_rank(cluster, layout, cluster->ranks.count / STAGES_LOOKED_AT | 1))
        cost.contradicted = (int64_t)cluster->ranks.count;
    uint32_t roles_seen = 0, doubted_hints[DOUBT_COUNT] = {0};
    RS_EACH (const rs_pattern, pattern, evidence->sample) {
        if (bound && rs_cost_order(&cost, bound) > 0)
            return cost;
        for (size_t i = 0; i < RS_EXAMPLES; i++) {
            const rs_observation *seen = pattern->examples[i];
            if (i && seen == pattern->examples[i - 1])
                continue;
            rs_match match = rs_match_observation(evidence, layout, seen);
            if (any_experts && may_be_of_experts(seen)) {
                roles_seen |= match.roles;
                break;
            }
            if (match.result != RS_FITS) {
                *(match.result == RS_CONTRADICTS ? &cost.contradicted : &cost.unexplained) += pattern->weight;
                break;
            }
            /* Context is exchanged in every layer, so a group that is seen to do little is no sign of it. */
            bool is_quiet = !seen->hint && seen->role == RS_ROLE_COUNT && evidence->witnesses;
            roles_seen |= match.roles & ~(is_quiet ? RINGS : 0);
            /* By hint and not by pattern, since missing ranks split an axis into many patterns. */
            doubted_hints[match.doubt] |= 1u << seen->hint;
        }
    }
    cost.doubts = DOUBTFUL * silent_axes(evidence, layout, roles_seen, strategy->ep > 1);
    for (int doubt = PLAUSIBLE; doubt < DOUBT_COUNT; doubt++)
        cost.doubts += doubt * __builtin_popcount(doubted_hints[doubt]);
    return cost;
}
