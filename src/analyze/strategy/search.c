#include "analyze/strategy/search.h"

#include "base/names.h"

enum { MOST_WORLD_SIZES = 6 };

typedef RS_VEC(int32_t) sizes;

typedef struct {
    const rs_evidence *evidence;
    rs_strategy fixed;
    rs_strategy labelled; /* MindSpeed's options, as the labels of its sub-groups give them */
    bool names_experts;   /* a label does */
    bool may_have_experts;
    rs_rank_list ep_group; /* one that is labelled so and whole; else empty */
    sizes divisors;        /* of the world size being tried */
    rs_cost plain_cost;    /* the least of the dense sizes being tried, without experts */
    rs_search_result result;
    rs_names keys;
    uint32_t first_key; /* that of the first of the best */
} search;

/* The ranks over which an expert's weights are split. */
static int32_t expert_shards(const rs_strategy *s)
{
    return s->expert_layout == RS_EXPERTS_FOLDED || s->algorithm == RS_MINDIE ||
                   (s->algorithm == RS_VLLM && s->ep > 1)
               ? s->moe_tp
               : s->tp;
}

static const rs_cost *bound_of(const search *s)
{
    return s->result.best.count ? &s->result.cost : NULL;
}

static void consider(search *s, rs_strategy strategy)
{
    if (!rs_strategy_complete(&strategy, 0, NULL) ||
        (s->fixed.moe_tp > 1 && strategy.moe_tp != s->fixed.moe_tp && !s->fixed.algorithm &&
         !s->fixed.expert_layout))
        return;
    rs_layout layout = rs_layout_of(&strategy);
    rs_cost cost = rs_cost_of(s->evidence, &strategy, &layout, false, bound_of(s));
    /* Experts can hide in any data axis, so they are claimed only where they explain more. */
    bool gains = rs_cost_order(&cost, &s->plain_cost) < 0;
    if (strategy.ep == 1 && gains)
        s->plain_cost = cost;
    else if (strategy.ep > 1 && !gains)
        return;
    cost.assumptions =
        (expert_shards(&strategy) != strategy.tp) + 2 * (layout.world_size - s->evidence->least_world_size);
    int order = bound_of(s) ? rs_cost_order(&cost, &s->result.cost) : -1;
    if (order > 0)
        return;
    if (order < 0) {
        s->result.best.count = 0;
        s->result.cost = cost;
        s->first_key = (uint32_t)s->keys.texts.count;
    }
    /* The other kinds follow from these. */
    const rs_cut none = {0}, *cuts = layout.cuts;
    const rs_cut key[] = {{.size = (int32_t)s->first_key, .run_count = expert_shards(&strategy)},
                          cuts[RS_ROLE_TP],
                          cuts[RS_ROLE_PP],
                          cuts[RS_ROLE_DP],
                          layout.replicas,
                          {.size = strategy.cp},
                          strategy.ep > 1 ? cuts[RS_ROLE_EP] : none};
    uint32_t index = rs_names_add(&s->keys, RS_KEY(key)) - s->first_key;
    if (index == s->result.best.count)
        RS_PUSH(s->result.best, (rs_candidate){.strategy = strategy});
    s->result.best.at[index].same_algorithms |= 1u << strategy.algorithm;
}

/* Whether an observed group that may have this role can have this many members. */
static bool may_be_observed(const search *s, rs_role role, int32_t size, int32_t world_size)
{
    if (role == RS_ROLE_EP && s->ep_group.count)
        return size == s->ep_group.count;
    /* Experts come right after their tensor shards, so that group's spacing is their number. */
    if (s->ep_group.count > 1)
        return size == s->ep_group.stride;
    int32_t missing = world_size - s->evidence->witnesses;
    RS_EACH (const rs_pattern, pattern, s->evidence->sample) {
        const rs_observation *seen = pattern->examples[0];
        /* With half of the ranks captured, so is half of some group of each kind. */
        int64_t unseen = seen->extent == RS_WHOLE_GROUP ? 0
                         : 2 * missing > world_size     ? missing
                                                        : rs_min(missing, seen->members.count);
        if (size >= seen->least_size && size <= seen->members.count + unseen &&
            rs_hint_suggests(seen->hint, role))
            return true;
    }
    return s->names_experts;
}

static void try_moe_tp(search *s, rs_strategy strategy)
{
    int32_t stage = strategy.tp * strategy.cp * strategy.dp;
    consider(s, strategy);
    if (strategy.expert_layout != RS_EXPERTS_FOLDED || strategy.moe_tp ||
        (strategy.ep == 1 && !s->names_experts))
        return;
    RS_EACH (const int32_t, size, s->divisors) {
        strategy.moe_tp = *size;
        if (*size != strategy.tp && stage % ((int64_t)*size * strategy.ep) == 0 &&
            (*size == 1 || may_be_observed(s, RS_ROLE_MOE_TP, *size, stage * strategy.pp)))
            consider(s, strategy);
    }
}

static void try_algorithms(search *s, rs_strategy strategy, bool dp_last)
{
    for (rs_algorithm algorithm = RS_MEGATRON_PP_LAST; algorithm < RS_ALGORITHM_COUNT; algorithm++) {
        rs_strategy tried = strategy;
        tried.algorithm = algorithm;
        if (rs_algorithm_is_dp_last(algorithm) != dp_last ||
            (s->fixed.algorithm ? algorithm != s->fixed.algorithm
                                : algorithm > RS_VLLM || (algorithm >= RS_MINDIE && strategy.ep == 1 &&
                                                          (algorithm == RS_VLLM || !s->names_experts))))
            continue;
        if (algorithm == RS_MINDSPEED && !rs_strategy_has_mindspeed_options(&strategy) &&
            rs_strategy_has_mindspeed_options(&s->labelled)) {
            rs_strategy split = tried;
            split.cp_algo = s->labelled.cp_algo;
            split.ulysses_degree = s->labelled.ulysses_degree;
            split.cp_window = s->labelled.cp_window;
            split.nd1_dim1 = s->labelled.nd1_dim1;
            split.nd2_dim1 = s->labelled.nd2_dim1;
            consider(s, split);
        }
        try_moe_tp(s, tried);
        tried.expert_layout = RS_EXPERTS_FOLDED;
        if (rs_algorithm_may_fold(algorithm) && !strategy.expert_layout &&
            (strategy.ep > 1 || s->names_experts))
            try_moe_tp(s, tried);
    }
}

static void try_experts(search *s, rs_strategy dense, bool dp_last)
{
    rs_strategy plain = {
        dp_last ? RS_MEGATRON_DP_LAST : RS_MEGATRON_PP_LAST, dense.tp, dense.cp, dense.pp, dense.dp, .ep = 1};
    int32_t world_size = rs_strategy_world_size(&plain);
    if (!dense.ep && s->may_have_experts && bound_of(s)) {
        rs_layout layout = rs_layout_of(&plain);
        rs_cost least = rs_cost_of(s->evidence, &plain, &layout, true, NULL);
        /* vLLM may cut a labelled data axis short, and MindSpeed's sub-groups are not in this layout. */
        if (!rs_strategy_has_mindspeed_options(&s->labelled) && !rs_strategy_has_mindspeed_options(&dense) &&
            !(dp_last && s->evidence->has_labels) && rs_cost_order(&least, &s->result.cost) > 0)
            return;
    }
    s->plain_cost = (rs_cost){.contradicted = INT64_MAX};
    RS_EACH (const int32_t, size, s->divisors) {
        bool plausible =
            *size == 1 || (s->may_have_experts && may_be_observed(s, RS_ROLE_EP, *size, world_size));
        dense.ep = *size;
        if (world_size / dense.pp % *size == 0 && (s->fixed.ep ? *size == s->fixed.ep : plausible))
            try_algorithms(s, dense, dp_last);
    }
}

static bool allows(int32_t fixed, int32_t size, int32_t whole)
{
    return whole % size == 0 && (!fixed || fixed == size);
}

static void try_world_size(search *s, int32_t world_size)
{
    s->divisors.count = 0;
    for (int32_t size = 1; size <= world_size; size++)
        if (world_size % size == 0)
            RS_PUSH(s->divisors, size);
    const rs_strategy *fixed = &s->fixed;
    rs_strategy dense = *fixed;
    for (int dp_last = 0; dp_last < 2; dp_last++) {
        RS_EACH (const int32_t, cp, s->divisors) {
            RS_EACH (const int32_t, tp, s->divisors) {
                if (!allows(fixed->cp, *cp, world_size) || !allows(fixed->tp, *tp, world_size / *cp))
                    continue;
                int32_t rest = world_size / *cp / *tp;
                RS_EACH (const int32_t, pp, s->divisors) {
                    if (!allows(fixed->pp, *pp, rest) || !allows(fixed->dp, rest / *pp, rest))
                        continue;
                    dense.cp = *cp;
                    dense.tp = *tp;
                    dense.pp = *pp;
                    dense.dp = rest / *pp;
                    try_experts(s, dense, dp_last);
                }
            }
        }
    }
}

/* When the last ranks may be missing, the world ends with a whole group of some observed shape. */
static rs_ranks possible_world_sizes(const rs_evidence *evidence)
{
    rs_ranks world_sizes = {0};
    int64_t least = evidence->least_world_size;
    RS_PUSH(world_sizes, (int32_t)least);
    RS_EACH (const rs_pattern, pattern, evidence->sample) {
        const rs_observation *seen = pattern->examples[0];
        int64_t period = (int64_t)seen->members.stride * seen->least_size,
                whole = (least + period - 1) / period * period;
        if (!evidence->cluster->world_size && !seen->members.uneven && whole <= RS_MOST_RANKS &&
            world_sizes.count < MOST_WORLD_SIZES)
            RS_PUSH(world_sizes, (int32_t)whole);
        rs_ranks_make_set(&world_sizes);
    }
    return world_sizes;
}

static void read_labels(search *s)
{
    int32_t size[RS_ROLE_COUNT + 1] = {0};
    bool has_all_to_all = false;
    RS_EACH (const rs_pattern, pattern, s->evidence->sample) {
        const rs_observation *seen = pattern->examples[0];
        size[seen->role] = (int32_t)rs_max(size[seen->role], seen->least_size);
        has_all_to_all |= seen->hint == RS_HINT_ALL_TO_ALL && seen->role == RS_ROLE_COUNT &&
                          !(seen->may_be_world && seen->group->label);
        if (seen->role == RS_ROLE_EP && seen->extent == RS_WHOLE_GROUP)
            s->ep_group = seen->members;
        s->names_experts |= (RS_EXPERT_ROLES & 1u << seen->role) != 0;
    }
    /* Experts would explain many a stray group, so they need a sign, where the profile can give one. */
    s->may_have_experts =
        s->names_experts || has_all_to_all ||
        (!s->evidence->has_labels && !s->evidence->witnesses && s->evidence->lists_all_groups);
    int32_t ulysses = size[RS_ROLE_CP_ULYSSES], window = size[RS_ROLE_CP_RING_INTRA];
    s->labelled = (rs_strategy){.cp_algo = ulysses  ? RS_CP_HYBRID
                                           : window ? RS_CP_RING
                                                    : RS_CP_UNSET,
                                .ulysses_degree = ulysses,
                                .cp_window = window,
                                .nd1_dim1 = size[RS_ROLE_ND1_DIM1],
                                .nd2_dim1 = size[RS_ROLE_ND2_DIM1]};
    /* The two hybrids differ only in their windows. */
    if (ulysses && !window)
        s->labelled.cp_algo = RS_CP_HYBRID_ADAPTIVE;
}

rs_search_result rs_search_strategies(const rs_evidence *evidence, const rs_strategy *fixed)
{
    rs_arena scratch = {0};
    search s = {.evidence = evidence, .fixed = *fixed, .keys.arena = &scratch};
    read_labels(&s);
    rs_ranks world_sizes = {0};
    if (fixed->dp)
        RS_PUSH(world_sizes, rs_strategy_world_size(fixed));
    else
        world_sizes = possible_world_sizes(evidence);
    RS_EACH (const int32_t, world_size, world_sizes)
        try_world_size(&s, *world_size);
    RS_FREE(world_sizes);
    RS_FREE(s.divisors);
    rs_names_free(&s.keys);
    rs_arena_free(&scratch);
    return s.result;
}
