/* strategy.h: a job's parallel sizes and the order of its ranks: as text, and the rules that they obey.
 * strategy_layout.h turns one into groups. */
#pragma once
#include "base/error.h"
#include "model/rank_list.h"

/* The vendor calls an order of the ranks an algorithm. */
typedef enum {
    RS_ALGORITHM_UNSET,
    RS_MEGATRON_PP_LAST,
    RS_MEGATRON_DP_LAST,
    RS_MINDSPEED,
    RS_MINDIE,
    RS_VLLM,
    RS_MEGATRON_TP_DP_PP, /* the first two under their old names, which know no cp or ep */
    RS_MEGATRON_TP_PP_DP,
    RS_ALGORITHM_COUNT
} rs_algorithm;

/* Megatron nests the experts in the data axis up to core 0.9, and folds them over a whole stage since. */
typedef enum { RS_EXPERTS_UNSET, RS_EXPERTS_NESTED, RS_EXPERTS_FOLDED } rs_expert_folding;

typedef enum {
    RS_CP_UNSET,
    RS_CP_ULYSSES,
    RS_CP_RING,
    RS_CP_HYBRID,
    RS_CP_HYBRID_ADAPTIVE,
    RS_CP_ADAPTIVE,
    RS_CP_KV_ALL_GATHER
} rs_cp_algo;

/* Whatever is not given is 0. The world is tp * cp * pp * dp: `ep` and `moe_tp` cut it a second way. */
typedef struct {
    rs_algorithm algorithm;
    int32_t tp, cp, pp, dp, ep, moe_tp;
    rs_expert_folding expert_layout;
    rs_cp_algo cp_algo; /* this and the rest are MindSpeed's */
    int32_t ulysses_degree, cp_window, nd1_dim1, nd2_dim1;
} rs_strategy;

/* Reads sizes such as "tp=2,pp=4,expert_layout=folded" and an order's name. Either may be NULL or "auto".
 * Only the spelling is checked. */
bool rs_strategy_parse(const char *sizes, const char *order, rs_strategy *strategy, rs_error *err);
/* Fills in what was not given, `dp` from `world_size` unless that is 0. Fails with the rule that the sizes
 * break; `err` may be NULL. */
bool rs_strategy_complete(rs_strategy *strategy, int32_t world_size, rs_error *err);
/* The sizes of a complete strategy as rs_strategy_parse reads them, without those that it would fill in. */
const char *rs_strategy_text(rs_arena *arena, const rs_strategy *strategy);

/* These give the vendor's spelling, and NULL for what is unset. */
const char *rs_algorithm_name(rs_algorithm algorithm);
const char *rs_expert_layout_name(rs_expert_folding layout);
const char *rs_cp_algo_name(rs_cp_algo algo);

/* Of a complete strategy. */
static inline int32_t rs_strategy_world_size(const rs_strategy *strategy)
{
    return strategy->tp * strategy->cp * strategy->pp * strategy->dp;
}

static inline bool rs_strategy_has_sizes(const rs_strategy *strategy)
{
    return strategy->tp || strategy->cp || strategy->pp || strategy->dp || strategy->ep || strategy->moe_tp;
}

static inline bool rs_strategy_has_mindspeed_options(const rs_strategy *strategy)
{
    return strategy->cp_algo || strategy->ulysses_degree || strategy->cp_window || strategy->nd1_dim1 ||
           strategy->nd2_dim1;
}

static inline bool rs_strategy_is_given(const rs_strategy *strategy)
{
    return strategy->algorithm || strategy->expert_layout || rs_strategy_has_sizes(strategy) ||
           rs_strategy_has_mindspeed_options(strategy);
}

/* Whether the data axis comes after the pipeline's. */
static inline bool rs_algorithm_is_dp_last(rs_algorithm algorithm)
{
    return algorithm == RS_MEGATRON_DP_LAST || algorithm == RS_MEGATRON_TP_PP_DP || algorithm == RS_VLLM;
}

/* Whether it lets `expert_layout` be chosen. */
static inline bool rs_algorithm_may_fold(rs_algorithm algorithm)
{
    return algorithm == RS_MEGATRON_PP_LAST || algorithm == RS_MEGATRON_DP_LAST;
}
