#include "view/strategy.h"

#include "model/strategy_layout.h"

enum { MOST_ALTERNATIVES = 32 };

static int32_t if_equal(int32_t a, int32_t b)
{
    return a == b ? a : 0;
}

/* The first candidate, less the sizes that the data does not settle. */
static rs_strategy agreed_sizes(const rs_settled_strategy *settled)
{
    rs_strategy agreed = settled->candidates.at[0].strategy;
    RS_EACH (const rs_candidate, candidate, settled->candidates) {
        const rs_strategy *other = &candidate->strategy;
        agreed.tp = if_equal(agreed.tp, other->tp);
        agreed.pp = if_equal(agreed.pp, other->pp);
        agreed.dp = if_equal(agreed.dp, other->dp);
        agreed.cp = if_equal(agreed.cp, other->cp);
        agreed.ep = if_equal(agreed.ep, other->ep);
    }
    agreed.ep = settled->ep_is_unknown ? 0 : agreed.ep;
    return agreed;
}

static bool is_order_assumed(const rs_settled_strategy *settled)
{
    RS_EACH (const rs_candidate, candidate, settled->candidates)
        if (!(candidate->same_algorithms & 1u << settled->candidates.at[0].strategy.algorithm))
            return true;
    return false;
}

static const char *size_text(rs_arena *arena, int32_t size)
{
    return size ? rs_arena_format(arena, "%d", size) : "-";
}

static const char *options_text(rs_arena *arena, const rs_strategy *strategy)
{
    const char *text = "";
    if (strategy->expert_layout == RS_EXPERTS_FOLDED || strategy->algorithm == RS_MINDIE)
        text = rs_arena_format(arena, ", MOE-TP %d", strategy->moe_tp);
    if (strategy->cp_algo)
        text = rs_arena_format(arena, "%s, %s", text, rs_cp_algo_name(strategy->cp_algo));
    return text;
}

const char *rs_strategy_line(const rs_question *question)
{
    const rs_settled_strategy *settled = &question->cluster->strategy;
    rs_language language = question->language;
    rs_arena *arena = question->arena;
    if (!settled->candidates.count)
        return rs_translate(language, "not recorded, and the groups do not tell; --strategy gives it");
    rs_strategy sizes = agreed_sizes(settled);
    const char *source = settled->source == RS_STRATEGY_INFERRED ? " (inferred)"
                         : settled->source == RS_STRATEGY_USER   ? " (given)"
                         : settled->source == RS_STRATEGY_SAVED  ? " (saved)"
                                                                 : "";
    const char *doubt = settled->contradicted ? rs_translate(language, "; does not fit the groups")
                        : settled->candidates.count > 1
                            ? rs_arena_format(arena, rs_translate(language, "; ambiguous, one of %zu"),
                                              settled->candidates.count)
                            : "";
    return rs_arena_format(arena, "TP %s, PP %s, DP %s, CP %s, EP %s%s; %s%s%s%s", size_text(arena, sizes.tp),
                           size_text(arena, sizes.pp), size_text(arena, sizes.dp), size_text(arena, sizes.cp),
                           size_text(arena, sizes.ep), options_text(arena, &sizes),
                           rs_algorithm_name(sizes.algorithm),
                           is_order_assumed(settled) ? rs_translate(language, " assumed") : "",
                           rs_translate(language, source), doubt);
}

static void put_sizes(rs_json_writer *out, const rs_strategy *strategy)
{
    const struct {
        const char *key;
        int32_t size;
    } sizes[] = {{"tp", strategy->tp}, {"pp", strategy->pp}, {"dp", strategy->dp},
                 {"cp", strategy->cp}, {"ep", strategy->ep}, {"moe_tp", strategy->moe_tp}};
    for (size_t i = 0; i < RS_COUNT(sizes); i++)
        rs_put_size(out, sizes[i].key, sizes[i].size);
    rs_put_string(out, "expert_layout", rs_expert_layout_name(strategy->expert_layout));
}

static void put_alternatives(rs_json_writer *out, const rs_candidates *candidates, rs_arena *arena)
{
    rs_put_bool(out, "ambiguous", candidates->count > 1);
    rs_put_int(out, "alternative_count", candidates->count > 1 ? (int64_t)candidates->count : 0);
    rs_put_array(out, "alternatives");
    for (size_t i = 0; candidates->count > 1 && i < candidates->count && i < MOST_ALTERNATIVES; i++) {
        rs_put_object(out, NULL);
        rs_put_string(out, "order", rs_algorithm_name(candidates->at[i].strategy.algorithm));
        put_sizes(out, &candidates->at[i].strategy);
        rs_put_string(out, "text", rs_strategy_text(arena, &candidates->at[i].strategy));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_put_strategy(rs_json_writer *out, const rs_settled_strategy *settled, rs_arena *arena)
{
    static const char *const sources[] = {[RS_STRATEGY_PROFILE] = "profile",
                                          [RS_STRATEGY_INFERRED] = "inferred",
                                          [RS_STRATEGY_USER] = "user",
                                          [RS_STRATEGY_SAVED] = "saved"};
    if (!settled->candidates.count) {
        rs_put_null(out, "strategy");
        return;
    }
    const rs_candidate *first = settled->candidates.at;
    rs_strategy agreed = agreed_sizes(settled);
    bool has_sizes = agreed.tp && agreed.pp && agreed.dp && agreed.cp;
    rs_put_object(out, "strategy");
    rs_put_string(out, "order", rs_algorithm_name(agreed.algorithm));
    rs_put_bool(out, "order_assumed", is_order_assumed(settled));
    put_sizes(out, &agreed);
    rs_put_string(out, "text", has_sizes ? rs_strategy_text(arena, &first->strategy) : NULL);
    rs_put_string(out, "source", sources[settled->source]);
    if (settled->groups_checked || settled->contradicted)
        rs_put_bool(out, "fits", !settled->contradicted);
    else
        rs_put_null(out, "fits");
    rs_put_int(out, "groups_checked", (int64_t)settled->groups_checked);
    rs_put_int(out, "groups_unexplained", (int64_t)settled->groups_unexplained);
    rs_put_array(out, "equivalent_orders");
    for (rs_algorithm other = RS_MEGATRON_PP_LAST; other < RS_ALGORITHM_COUNT; other++)
        if (other != agreed.algorithm && first->same_algorithms & 1u << other)
            rs_put_string(out, NULL, rs_algorithm_name(other));
    rs_put_array_end(out);
    put_alternatives(out, &settled->candidates, arena);
    rs_put_object_end(out);
}

bool rs_imply_groups(const rs_strategy *given, rs_cluster *cluster, rs_error *err)
{
    rs_strategy strategy = *given;
    *cluster = (rs_cluster){.strategy.source = RS_STRATEGY_USER};
    if (!rs_strategy_complete(&strategy, 0, err))
        return rs_wrap(err, "--strategy");
    rs_layout layout = rs_layout_of(&strategy);
    cluster->world_size = layout.world_size;
    RS_PUSH(cluster->strategy.candidates, (rs_candidate){strategy, 1u << strategy.algorithm});
    for (rs_role role = 0; role < RS_ROLE_COUNT; role++) {
        for (int32_t rank = 0, number = 0; layout.cuts[role].size && rank < layout.world_size; rank++) {
            if (rs_cut_position(&layout.cuts[role], rank))
                continue;
            rs_rank_list members = rs_layout_group(&layout, role, rank, &cluster->arena);
            RS_PUSH(cluster->groups, (rs_group){.id = RS_NO_GROUP,
                                                .name = rs_arena_format(&cluster->arena, "%s-%d",
                                                                        rs_role_name(role), number++),
                                                .kind = rs_role_name(role),
                                                .members = members,
                                                .source = RS_MEMBERS_IMPLIED,
                                                .least_size = members.count,
                                                .complete = true,
                                                .cross_host = RS_UNCERTAIN});
        }
    }
    return true;
}
