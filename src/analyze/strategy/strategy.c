#include "analyze/strategy/strategy.h"

#include "analyze/strategy/check.h"
#include "analyze/strategy/placement.h"

/* Whether the groups say enough, and are explained well enough, for the best strategies to mean anything. */
static bool is_supported(const rs_evidence *evidence, const rs_search_result *found)
{
    const rs_cluster *cluster = evidence->cluster;
    /* Without a recorded world size, only links show that a group of all captured ranks has no others. */
    bool knows_world = cluster->world_size || (cluster->ranks.at[0].parts & RS_PART_LINKS &&
                                               cluster->ranks.count == (size_t)evidence->least_world_size);
    int64_t weight = 0;
    RS_EACH (const rs_pattern, pattern, evidence->sample) {
        const rs_observation *seen = pattern->examples[0];
        weight += seen->may_be_world        ? knows_world * pattern->weight
                  : seen->members.count > 1 ? pattern->weight
                                            : 0;
    }
    return found->best.count && !found->cost.contradicted &&
           (evidence->has_labels || (weight && 4 * found->cost.unexplained <= weight));
}

static rs_search_result infer(const rs_evidence *evidence, const rs_strategy *fixed)
{
    rs_search_result found = {0};
    if (evidence->sample.count)
        found = rs_search_strategies(evidence, fixed);
    if (!is_supported(evidence, &found))
        RS_FREE(found.best);
    return found;
}

static bool explains_more(const rs_search_result *a, const rs_search_result *b)
{
    return a->best.count && !a->cost.contradicted &&
           (!b->best.count || b->cost.contradicted || a->cost.unexplained < b->cost.unexplained);
}

/* `strategy` with the dense sizes and `ep` of `sizes`. */
static rs_strategy with_sizes(rs_strategy strategy, const rs_strategy *sizes)
{
    strategy.tp = sizes->tp;
    strategy.cp = sizes->cp;
    strategy.pp = sizes->pp;
    strategy.dp = sizes->dp;
    strategy.ep = sizes->ep;
    return strategy;
}

static int32_t covered_ranks(const rs_cluster *cluster)
{
    return (int32_t)rs_max(cluster->world_size, RS_LAST(cluster->ranks)->id + 1);
}

/* All zero when the profile records none that can be right. */
static rs_strategy recorded_sizes(const rs_cluster *cluster, rs_log *log)
{
    const rs_sizes *recorded = &cluster->sizes;
    rs_strategy sizes = {.tp = recorded->tp, .cp = recorded->cp, .pp = recorded->pp, .dp = recorded->dp};
    if (!sizes.tp)
        return (rs_strategy){0};
    /* Older frameworks leave out cp, which the world size then gives. */
    if (!sizes.cp)
        sizes.cp = (int32_t)rs_max(cluster->world_size / sizes.tp / sizes.pp / sizes.dp, 1);
    if (rs_strategy_complete(&sizes, 0, NULL) &&
        rs_strategy_world_size(&sizes) > RS_LAST(cluster->ranks)->id &&
        (!recorded->ep || sizes.tp * sizes.cp * sizes.dp % recorded->ep == 0)) {
        sizes.ep = recorded->ep;
        return with_sizes((rs_strategy){0}, &sizes);
    }
    rs_warn(
        log, NULL,
        "the recorded sizes tp=%d,pp=%d,dp=%d,cp=%d,ep=%d cannot be those of a job with rank %d, and are not "
        "used; give --strategy",
        sizes.tp, sizes.pp, sizes.dp, sizes.cp, (int)rs_max(recorded->ep, 1), RS_LAST(cluster->ranks)->id);
    return (rs_strategy){0};
}

static bool complete_given_sizes(const rs_evidence *evidence, rs_strategy *given, rs_error *err)
{
    const rs_cluster *cluster = evidence->cluster;
    int64_t replica = rs_max(given->tp, 1) * rs_max(given->cp, 1) * rs_max(given->pp, 1);
    rs_strategy complete = *given;
    if (!complete.dp && !cluster->world_size)
        complete.dp = (int32_t)((evidence->least_world_size + replica - 1) / replica);
    if (!rs_strategy_complete(&complete, covered_ranks(cluster), err))
        return false;
    if (rs_strategy_world_size(&complete) < covered_ranks(cluster))
        return rs_fail(err, RS_ERR_USAGE,
                       "the world size, tp x cp x pp x dp (%d), must cover the profile's %d ranks",
                       rs_strategy_world_size(&complete), covered_ranks(cluster));
    *given = with_sizes(*given, &complete);
    return true;
}

static void warn_of_other_sizes(const rs_cluster *cluster, const rs_strategy *given,
                                const rs_strategy *recorded, rs_log *log)
{
    if (recorded->tp &&
        (given->tp != recorded->tp || given->pp != recorded->pp || given->dp != recorded->dp ||
         given->cp != recorded->cp || (recorded->ep && given->ep != recorded->ep)))
        rs_warn(log, NULL, "--strategy overrides the recorded sizes tp=%d,pp=%d,dp=%d,cp=%d,ep=%d",
                recorded->tp, recorded->pp, recorded->dp, recorded->cp, (int)rs_max(recorded->ep, 1));
    else if (cluster->world_size && rs_strategy_world_size(given) > covered_ranks(cluster))
        rs_warn(log, NULL, "--strategy describes %d ranks, but the profile records a world of %d",
                rs_strategy_world_size(given), cluster->world_size);
}

static bool search_valid(const rs_evidence *evidence, rs_strategy fixed, rs_search_result *found,
                         rs_error *err)
{
    *found = rs_search_strategies(evidence, &fixed);
    if (found->best.count)
        return true;
    if (!rs_strategy_complete(&fixed, 0, err))
        return false;
    RS_PUSH(found->best, (rs_candidate){fixed, 1u << fixed.algorithm});
    return true;
}

/* A wrong order must not bend the sizes, so they are inferred without it unless it does as well. */
static bool infer_in_order(const rs_evidence *evidence, const rs_strategy *given, rs_search_result *found,
                           rs_error *err)
{
    rs_search_result unbound = infer(evidence, &(rs_strategy){0});
    bool ok = true;
    *found = infer(evidence, given);
    if (explains_more(&unbound, found) || (unbound.best.count && unbound.cost.doubts < found->cost.doubts)) {
        RS_FREE(found->best);
        ok = search_valid(evidence, with_sizes(*given, &unbound.best.at[0].strategy), found, err);
    }
    RS_FREE(unbound.best);
    return ok;
}

/* Another order of the same sizes, or else any strategy, that explains what `found` does not. */
static rs_search_result find_better(const rs_evidence *evidence, const rs_search_result *found)
{
    rs_search_result better = {0};
    if (!found->cost.contradicted && !found->cost.unexplained)
        return better;
    rs_strategy sizes = with_sizes((rs_strategy){0}, &found->best.at[0].strategy);
    better = rs_search_strategies(evidence, &sizes);
    if (better.cost.contradicted || better.cost.unexplained) {
        rs_search_result inferred = infer(evidence, &(rs_strategy){0});
        if (explains_more(&inferred, &better)) {
            RS_MOVE(better.best, inferred.best);
            better.cost = inferred.cost;
        }
        RS_FREE(inferred.best);
    }
    if (!explains_more(&better, found))
        RS_FREE(better.best);
    return better;
}

/* An ep group can have the members of another, so only its label or its traffic gives it away. */
static bool would_show_experts(const rs_evidence *evidence)
{
    return evidence->witnesses || (evidence->lists_all_groups && evidence->has_labels);
}

static bool settle(const rs_evidence *evidence, rs_strategy given, rs_settled_strategy *settled, rs_log *log,
                   rs_error *err)
{
    bool has_sizes = rs_strategy_has_sizes(&given), is_given = rs_strategy_is_given(&given), ok = true;
    if (has_sizes && !complete_given_sizes(evidence, &given, err))
        return rs_wrap(err, "--strategy");
    rs_strategy recorded = recorded_sizes(evidence->cluster, log);
    rs_search_result found;
    if (has_sizes || recorded.tp)
        ok = search_valid(evidence, has_sizes ? given : with_sizes(given, &recorded), &found, err);
    else if (is_given)
        ok = infer_in_order(evidence, &given, &found, err);
    else
        found = infer(evidence, &given);
    if (!ok)
        return rs_wrap(err, "the profile's sizes");
    if (!found.best.count) {
        if (is_given)
            rs_warn(log, NULL,
                    "the order is not used, since the profile shows no sizes; add them with --strategy");
        return true;
    }

    *settled =
        (rs_settled_strategy){.source = is_given      ? RS_STRATEGY_USER
                                        : recorded.tp ? RS_STRATEGY_PROFILE
                                                      : RS_STRATEGY_INFERRED,
                              .candidates = found.best,
                              .sizes_are_inferred = !has_sizes && !recorded.tp,
                              .ep_is_unknown = !has_sizes && !recorded.ep && !would_show_experts(evidence) &&
                                               found.best.at[0].strategy.ep == 1};
    rs_search_result better = is_given || recorded.tp ? find_better(evidence, &found) : (rs_search_result){0};
    rs_check_strategy(evidence, better.best.count ? &better.best.at[0].strategy : NULL, settled, log);
    if (has_sizes && !settled->contradicted)
        warn_of_other_sizes(evidence->cluster, &given, &recorded, log);
    /* What does not fit has no alternatives worth naming. */
    if (settled->contradicted)
        settled->candidates.count = 1;
    RS_FREE(better.best);
    return true;
}

bool rs_apply_strategy(rs_cluster *cluster, const rs_strategy *given, rs_log *log, rs_error *err)
{
    rs_evidence evidence;
    rs_settled_strategy settled = {0};
    rs_evidence_gather(cluster, &evidence);
    bool ok = settle(&evidence, *given, &settled, log, err);
    if (ok) {
        RS_FREE(cluster->strategy.candidates);
        cluster->strategy = settled;
        rs_place_by_strategy(cluster, &evidence);
    }
    rs_evidence_free(&evidence);
    return ok;
}
