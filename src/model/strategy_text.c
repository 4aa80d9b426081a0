#include "base/decimal.h"
#include "model/strategy.h"

enum { MOST_SPELLINGS = 5 };

/* The vendor's spelling of a value, then its short forms. */
typedef const char *const spellings[MOST_SPELLINGS];

static spellings algorithms[RS_ALGORITHM_COUNT] = {
    [RS_MEGATRON_PP_LAST] = {"Megatron-LM(tp-cp-ep-dp-pp)", "tp-cp-ep-dp-pp", "megatron", "megatron-lm",
                             "pp-last"},
    [RS_MEGATRON_DP_LAST] = {"Megatron-LM(tp-cp-pp-ep-dp)", "tp-cp-pp-ep-dp", "tp-cp-ep-pp-dp", "dp-last"},
    [RS_MINDSPEED] = {"MindSpeed(tp-cp-ep-dp-pp)", "mindspeed"},
    [RS_MINDIE] = {"MindIE-LLM(tp-dp-ep-pp-moetp)", "mindie", "mindie-llm", "tp-dp-ep-pp-moetp"},
    [RS_VLLM] = {"vLLM(tp-pp-dp-ep)", "vllm", "tp-pp-dp-ep"},
    [RS_MEGATRON_TP_DP_PP] = {"Megatron-LM(tp-dp-pp)", "tp-dp-pp"},
    [RS_MEGATRON_TP_PP_DP] = {"Megatron-LM(tp-pp-dp)", "tp-pp-dp"},
};

static spellings expert_layouts[] = {[RS_EXPERTS_NESTED] = {"nested"}, [RS_EXPERTS_FOLDED] = {"folded"}};

/* "hybird" is how MindStudio Insight spells it. */
static spellings cp_algos[] = {
    [RS_CP_ULYSSES] = {"ulysses_cp_algo", "ulysses"},
    [RS_CP_RING] = {"megatron_cp_algo", "ring", "megatron"},
    [RS_CP_HYBRID] = {"hybrid_cp_algo", "hybrid", "hybird_cp_algo"},
    [RS_CP_HYBRID_ADAPTIVE] = {"hybrid_adaptive_cp_algo", "hybrid_adaptive", "hybird_adaptive_cp_algo"},
    [RS_CP_ADAPTIVE] = {"adaptive_cp_algo", "adaptive"},
    [RS_CP_KV_ALL_GATHER] = {"kvallgather_cp_algo", "kvallgather"},
};

const char *rs_algorithm_name(rs_algorithm algorithm)
{
    return algorithms[algorithm][0];
}

const char *rs_expert_layout_name(rs_expert_folding layout)
{
    return expert_layouts[layout][0];
}

const char *rs_cp_algo_name(rs_cp_algo algo)
{
    return cp_algos[algo][0];
}

/* The value that `text` spells, or 0 with `err` set. */
static unsigned value_spelled(spellings *values, size_t count, rs_str text, rs_error *err)
{
    for (unsigned value = 1; value < count; value++)
        for (size_t i = 0; i < MOST_SPELLINGS && values[value][i]; i++)
            if (rs_str_like(text, values[value][i]))
                return value;
    rs_arena scratch = {0};
    const char *known = values[1][0];
    for (size_t value = 2; value < count; value++)
        known = rs_arena_format(&scratch, "%s, %s", known, values[value][0]);
    rs_error_set(err, RS_ERR_USAGE, "\"%.*s\" is not one of %s", RS_SHOW(text), known);
    rs_arena_free(&scratch);
    return 0;
}

static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
#define NUMBER(field)                        \
    {                                        \
#field, offsetof(rs_strategy, field) \
    }
    NUMBER(tp),       NUMBER(pp),       NUMBER(dp),        NUMBER(cp),
    NUMBER(ep),       NUMBER(moe_tp),   NUMBER(cp_window), NUMBER(ulysses_degree),
    NUMBER(nd1_dim1), NUMBER(nd2_dim1),
#undef NUMBER
};

static int32_t *number_in(rs_strategy *strategy, size_t index)
{
    return (int32_t *)((char *)strategy + numbers[index].offset);
}

static bool is_first_mention(bool was_set, rs_str key, rs_error *err)
{
    return !was_set || rs_fail(err, RS_ERR_USAGE, "%.*s is given twice", RS_SHOW(key));
}

static bool set_key(rs_str key, rs_str value, rs_strategy *strategy, rs_error *err)
{
    if (rs_str_like(key, "expert_layout"))
        return is_first_mention(strategy->expert_layout, key, err) &&
               (strategy->expert_layout =
                    value_spelled(expert_layouts, RS_COUNT(expert_layouts), value, err));
    if (rs_str_like(key, "cp_algo"))
        return is_first_mention(strategy->cp_algo, key, err) &&
               (strategy->cp_algo = value_spelled(cp_algos, RS_COUNT(cp_algos), value, err));
    for (size_t i = 0; i < RS_COUNT(numbers); i++) {
        uint64_t size;
        if (!rs_str_like(key, numbers[i].key))
            continue;
        if (!is_first_mention(*number_in(strategy, i), key, err))
            return false;
        if (!rs_unsigned_parse(value, &size) || size < 1 || size > RS_MOST_RANKS)
            return rs_fail(err, RS_ERR_USAGE, "%s must be a whole number from 1 to %d, not \"%.*s\"",
                           numbers[i].key, RS_MOST_RANKS, RS_SHOW(value));
        *number_in(strategy, i) = (int32_t)size;
        return true;
    }
    return rs_fail(err, RS_ERR_USAGE,
                   "\"%.*s\" is not one of tp, pp, dp, cp, ep, moe_tp, expert_layout, cp_algo, cp_window, "
                   "ulysses_degree, nd1_dim1, nd2_dim1",
                   RS_SHOW(key));
}

static bool parse_sizes(const char *sizes, rs_strategy *strategy, rs_error *err)
{
    for (rs_str rest = rs_str_of(*sizes ? sizes : ","), pair, key = {0}; rs_str_split(&rest, ',', &pair);) {
        if (!rs_str_contains(pair, "=") || !rs_str_split(&pair, '=', &key))
            return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a list such as tp=2,pp=2,dp=4",
                           RS_SHOW(rs_str_of(sizes)));
        if (!set_key(rs_str_trim(key), rs_str_trim(pair), strategy, err))
            return false;
    }
    return true;
}

static bool is_given(const char *text)
{
    return text && !rs_str_like(rs_str_of(text), "auto");
}

bool rs_strategy_parse(const char *sizes, const char *order, rs_strategy *strategy, rs_error *err)
{
    *strategy = (rs_strategy){0};
    if (is_given(sizes) && !parse_sizes(sizes, strategy, err))
        return rs_wrap(err, "--strategy");
    if (is_given(order))
        strategy->algorithm = value_spelled(algorithms, RS_ALGORITHM_COUNT, rs_str_of(order), err);
    return !is_given(order) || strategy->algorithm || rs_wrap(err, "--order");
}

const char *rs_strategy_text(rs_arena *arena, const rs_strategy *strategy)
{
    rs_strategy shown = *strategy;
    bool folded = shown.expert_layout == RS_EXPERTS_FOLDED;
    shown.cp = shown.cp > 1 ? shown.cp : 0;
    shown.ep = shown.ep > 1 ? shown.ep : 0;
    shown.moe_tp = folded || shown.algorithm == RS_MINDIE ? shown.moe_tp : 0;
    const char *text = "";
    for (size_t i = 0; i < RS_COUNT(numbers); i++)
        if (*number_in(&shown, i))
            text = rs_arena_format(arena, "%s%s%s=%d", text, *text ? "," : "", numbers[i].key,
                                   *number_in(&shown, i));
    if (shown.cp_algo)
        text = rs_arena_format(arena, "%s,cp_algo=%s", text, rs_cp_algo_name(shown.cp_algo));
    return folded ? rs_arena_format(arena, "%s,expert_layout=folded", text) : text;
}
