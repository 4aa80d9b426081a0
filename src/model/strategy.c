#include "model/strategy.h"

#include <inttypes.h>

/* Inference tries thousands of strategies, and has no use for the words. */
#define BREAKS(err, ...) ((err) ? rs_fail(err, RS_ERR_USAGE, __VA_ARGS__) : false)

static bool divides(const rs_strategy *s, const char *part_name, int64_t part, const char *whole_name,
                    int64_t whole, rs_error *err)
{
    return whole % part == 0 || BREAKS(err, "%s (%" PRId64 ") must divide %s (%" PRId64 ") in %s", part_name,
                                       part, whole_name, whole, rs_algorithm_name(s->algorithm));
}

static bool complete_dense_sizes(rs_strategy *s, int32_t world_size, rs_error *err)
{
    s->tp = s->tp ? s->tp : 1;
    s->cp = s->cp ? s->cp : 1;
    s->pp = s->pp ? s->pp : 1;
    int64_t replica = (int64_t)s->tp * s->cp * s->pp;
    if (!s->dp && world_size % replica)
        return BREAKS(err, "tp x cp x pp (%" PRId64 ") must divide the world size (%d)", replica, world_size);
    if (!s->dp)
        s->dp = world_size ? (int32_t)(world_size / replica) : 1;
    return (replica <= RS_MOST_RANKS && replica * s->dp <= RS_MOST_RANKS) ||
           BREAKS(err, "the world size, tp x cp x pp x dp, must be at most %d", RS_MOST_RANKS);
}

static void complete_experts(rs_strategy *s)
{
    int32_t stage = s->tp * s->cp * s->dp;
    if (s->algorithm == RS_MINDIE) {
        /* Either size leaves one choice for the other. */
        s->ep = s->ep ? s->ep : s->moe_tp ? (int32_t)rs_max(stage / s->moe_tp, 1) : 1;
        s->moe_tp = s->moe_tp ? s->moe_tp : (int32_t)rs_max(stage / s->ep, 1);
        return;
    }
    s->ep = s->ep ? s->ep : 1;
    if (rs_algorithm_may_fold(s->algorithm) && !s->expert_layout)
        s->expert_layout = s->moe_tp > 1 ? RS_EXPERTS_FOLDED : RS_EXPERTS_NESTED;
    s->moe_tp = s->expert_layout != RS_EXPERTS_FOLDED ? 1 : s->moe_tp ? s->moe_tp : s->tp;
}

static bool check_megatron_experts(const rs_strategy *s, rs_error *err)
{
    int64_t experts = (int64_t)s->moe_tp * s->ep;
    if (s->expert_layout == RS_EXPERTS_NESTED)
        return s->dp % s->ep == 0 ||
               BREAKS(err,
                      "ep (%d) must divide dp (%d), which includes it; for Megatron 0.10 or later, add "
                      "expert_layout=folded",
                      s->ep, s->dp);
    if (!divides(s, "moe_tp x ep", experts, "tp x cp x dp", s->tp * s->cp * s->dp, err))
        return false;
    return s->algorithm == RS_MEGATRON_PP_LAST || s->pp == 1 || experts == s->tp * s->cp ||
           BREAKS(err,
                  "moe_tp x ep (%" PRId64 ") must equal tp x cp (%d) when pp comes before folded experts' dp",
                  experts, s->tp * s->cp);
}

static bool check_algorithm(const rs_strategy *s, rs_error *err)
{
    const char *name = rs_algorithm_name(s->algorithm);
    if (s->expert_layout && !rs_algorithm_may_fold(s->algorithm))
        return BREAKS(err, "expert_layout is for %s and %s, not %s", rs_algorithm_name(RS_MEGATRON_PP_LAST),
                      rs_algorithm_name(RS_MEGATRON_DP_LAST), name);
    if (rs_strategy_has_mindspeed_options(s) && s->algorithm != RS_MINDSPEED)
        return BREAKS(err, "cp_algo, cp_window, ulysses_degree, nd1_dim1 and nd2_dim1 are for %s, not %s",
                      rs_algorithm_name(RS_MINDSPEED), name);
    if (s->cp > 1 && (s->algorithm == RS_MINDIE || s->algorithm == RS_VLLM))
        return BREAKS(err, "cp must be 1 in %s", name);
    switch (s->algorithm) {
    case RS_MEGATRON_TP_DP_PP:
    case RS_MEGATRON_TP_PP_DP:
        return (s->cp == 1 && s->ep == 1) ||
               BREAKS(err, "cp and ep must be 1 in %s; the same order with them is %s", name,
                      rs_algorithm_name(rs_algorithm_is_dp_last(s->algorithm) ? RS_MEGATRON_DP_LAST
                                                                              : RS_MEGATRON_PP_LAST));
    case RS_MINDSPEED:
        return divides(s, "ep", s->ep, "cp x dp", s->cp * s->dp, err);
    case RS_MINDIE:
        return (int64_t)s->moe_tp * s->ep == s->tp * s->dp ||
               BREAKS(err, "moe_tp x ep (%d x %d) must equal tp x dp (%d) in %s", s->moe_tp, s->ep,
                      s->tp * s->dp, name);
    case RS_VLLM:
        return s->ep == 1 || (divides(s, "tp", s->tp, "ep", s->ep, err) &&
                              divides(s, "ep", s->ep, "tp x dp", s->tp * s->dp, err));
    default:
        return check_megatron_experts(s, err);
    }
}

static bool splits(const rs_strategy *s, const char *part_name, int32_t part, const char *whole_name,
                   int32_t whole, rs_error *err)
{
    return divides(s, part_name, part, whole_name, whole, err) &&
           (part < whole ||
            BREAKS(err, "%s (%d) must be less than %s (%d)", part_name, part, whole_name, whole));
}

static bool check_sub_groups(const rs_strategy *s, rs_error *err)
{
    bool hybrid = s->cp_algo == RS_CP_HYBRID || s->cp_algo == RS_CP_HYBRID_ADAPTIVE;
    if (hybrid && !s->ulysses_degree)
        return BREAKS(err, "%s needs a ulysses_degree", rs_cp_algo_name(s->cp_algo));
    if (s->ulysses_degree && !hybrid)
        return BREAKS(err, "ulysses_degree needs cp_algo=hybrid_cp_algo or hybrid_adaptive_cp_algo");
    if (s->cp_window && s->cp_algo != RS_CP_RING && s->cp_algo != RS_CP_HYBRID)
        return BREAKS(err, "cp_window needs cp_algo=megatron_cp_algo or hybrid_cp_algo");
    return (!hybrid || splits(s, "ulysses_degree", s->ulysses_degree, "cp", s->cp, err)) &&
           (!s->cp_window || splits(s, "cp_window", s->cp_window, hybrid ? "cp / ulysses_degree" : "cp",
                                    hybrid ? s->cp / s->ulysses_degree : s->cp, err)) &&
           (!s->nd1_dim1 || divides(s, "nd1_dim1", s->nd1_dim1, "tp", s->tp, err)) &&
           (!s->nd2_dim1 || divides(s, "nd2_dim1", s->nd2_dim1, "tp", s->tp, err));
}

bool rs_strategy_complete(rs_strategy *strategy, int32_t world_size, rs_error *err)
{
    if (!strategy->algorithm)
        strategy->algorithm =
            rs_strategy_has_mindspeed_options(strategy) ? RS_MINDSPEED : RS_MEGATRON_PP_LAST;
    if (!complete_dense_sizes(strategy, world_size, err))
        return false;
    complete_experts(strategy);
    return check_algorithm(strategy, err) && check_sub_groups(strategy, err);
}
