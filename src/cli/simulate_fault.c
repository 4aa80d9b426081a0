/* The text of --fault. */
#include "cli/simulate_options.h"

typedef enum {
    RANKS,
    HOST,
    STAGE,
    REPLICA,
    PEER,
    LINK,
    CAUSE,
    CASE,
    TARGET,
    LEAF,
    UPLINKS,
    SENDERS,
    NAME,
    EP_RANK,
    STEPS,
    FACTOR,
    COST,
    KEY_COUNT
} key;

static const char *const key_names[KEY_COUNT] = {
    "ranks", "host",    "stage",   "replica", "peer",    "link",  "cause",  "case", "target",
    "leaf",  "uplinks", "senders", "name",    "ep_rank", "steps", "factor", "cost"};

enum { ON_RANKS = 1 << RANKS | 1 << HOST, STRENGTHS = 1 << FACTOR | 1 << COST };

/* Exactly one of a kind's subjects must be given. */
static const struct {
    unsigned subjects, others;
} keys_of[RS_SIM_FAULT_KINDS] = {
    [RS_SIM_SLOW_DEVICE] = {ON_RANKS, 0},
    [RS_SIM_SLOW_HOST] = {ON_RANKS, 1 << CAUSE},
    [RS_SIM_SLOW_LINK] = {ON_RANKS, 1 << PEER | 1 << LINK},
    [RS_SIM_STAGE_IMBALANCE] = {1 << STAGE, 0},
    [RS_SIM_LOAD_IMBALANCE] = {1 << REPLICA, 0},
    [RS_SIM_LATE_RANK] = {ON_RANKS, 0},
    [RS_SIM_INCAST] = {1 << CASE, 1 << TARGET | 1 << LEAF | 1 << UPLINKS | 1 << SENDERS},
    [RS_SIM_SLOW_KERNEL] = {1 << NAME, ON_RANKS},
    [RS_SIM_EXPERT_IMBALANCE] = {1 << EP_RANK, 1 << STAGE},
};

static const char *keys_text(rs_arena *arena, unsigned keys)
{
    const char *text = NULL;
    for (int i = 0; i < KEY_COUNT; i++)
        if (keys >> i & 1)
            text = text ? rs_arena_format(arena, "%s, %s", text, key_names[i]) : key_names[i];
    return text;
}

static bool parse_factor(const char *value, rs_sim_fault *fault, rs_error *err)
{
    enum { DIGITS = 6, ONE = 1000000 };
    int64_t scaled, most = rs_sim_most_factor(fault->kind);
    rs_str text = rs_str_of(value);
    text.len -= rs_str_ends(text, "x");
    if (!rs_decimal_parse(text, DIGITS, &scaled) || scaled <= ONE || scaled > most * ONE)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a factor above 1 and up to %d", value, (int)most);
    fault->factor = (double)scaled / ONE;
    return true;
}

static bool parse_value(key which, const char *value, rs_sim_fault *fault, rs_error *err)
{
    static const rs_choice links[] = {{RS_SIM_ACROSS_HOSTS, {"rdma"}},
                                      {RS_SIM_INSIDE_HOST, {"hccs"}},
                                      {RS_SIM_INSIDE_HOST, {"nvlink"}},
                                      {0}};
    static const rs_choice causes[] = {{false, {"launch"}}, {true, {"loader"}}, {0}};
    static const rs_choice cases[] = {{RS_SIM_AT_CARD, {"npu", "npu_incast"}},
                                      {RS_SIM_ONE_GROUP, {"one_group", "switch_one_group"}},
                                      {RS_SIM_MULTI_GROUP, {"multi_group", "switch_multi_group"}},
                                      {0}};
    int32_t *const indices[] = {
        [HOST] = &fault->host,      [STAGE] = &fault->stage,          [REPLICA] = &fault->replica,
        [PEER] = &fault->peer,      [TARGET] = &fault->incast.target, [LEAF] = &fault->incast.leaf,
        [EP_RANK] = &fault->ep_rank};
    int choice = 0;
    bool ok;
    switch (which) {
    case RANKS:
    case STEPS:
        return rs_parse_list(rs_str_of(value), key_names[which],
                             which == RANKS ? &fault->ranks : &fault->steps, err);
    case LINK:
        ok = rs_choose(links, value, &choice, err);
        fault->link = (rs_sim_link)choice;
        return ok;
    case CAUSE:
        ok = rs_choose(causes, value, &choice, err);
        fault->stalls_loader = choice;
        return ok;
    case CASE:
        ok = rs_choose(cases, value, &choice, err);
        fault->incast.kind = (rs_sim_incast_case)choice;
        return ok;
    case SENDERS:
        return rs_parse_list(rs_str_of(value), "ranks", &fault->incast.senders, err);
    case NAME:
        return rs_sim_kernel_named(value, &fault->kernel, err);
    case UPLINKS:
        return rs_parse_number(rs_str_of(value), 1, RS_SIM_MOST_SENDERS / 2, &fault->incast.uplinks, err);
    case FACTOR:
        return parse_factor(value, fault, err);
    case COST:
        return rs_parse_fraction(rs_str_of(value), &fault->cost, err) &&
               (fault->cost > 0 || rs_fail(err, RS_ERR_USAGE, "it must be above 0"));
    default:
        if ((which == REPLICA || which == EP_RANK) && strcmp(value, "rotating") == 0) {
            *indices[which] = RS_SIM_ROTATING;
            return true;
        }
        return rs_parse_number(rs_str_of(value), 0, RS_MOST_RANKS - 1, indices[which], err);
    }
}

/* Lists have commas too, so a setting ends only at a comma before a letter. */
static size_t setting_length(const char *text)
{
    size_t length = 0;
    while (text[length] && !(text[length] == ',' && rs_is_letter(text[length + 1])))
        length++;
    return length;
}

static bool parse_settings(const char *text, rs_arena *arena, rs_sim_fault *fault, rs_error *err)
{
    const double usual_cost = 0.1;
    unsigned given = 0, subjects = keys_of[fault->kind].subjects,
             allowed = subjects | keys_of[fault->kind].others | 1 << STEPS | STRENGTHS;
    while (*text++) {
        size_t length = setting_length(text);
        rs_str name = {text, strcspn(text, "=,")};
        key which = RANKS;
        while (which < KEY_COUNT && !rs_str_is(name, key_names[which]) && !rs_str_is(name, "rank"))
            which++;
        if (which == KEY_COUNT || !(allowed >> which & 1) || text[name.len] != '=')
            return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not NAME=VALUE with one of %s", (int)length, text,
                           keys_text(arena, allowed));
        if (given >> which & 1)
            return rs_fail(err, RS_ERR_USAGE, "%s is given twice", key_names[which]);
        given |= 1U << which;
        if (!parse_value(which, rs_arena_copy(arena, rs_str_after((rs_str){text, length}, name.len + 1)),
                         fault, err))
            return rs_wrap(err, "%s", key_names[which]);
        text += length;
    }
    if (__builtin_popcount(given & subjects) != 1)
        return rs_fail(err, RS_ERR_USAGE, "%s needs %s%s", rs_sim_fault_names[fault->kind],
                       subjects == ON_RANKS ? "one of " : "", keys_text(arena, subjects));
    fault->cost = given & STRENGTHS ? fault->cost : usual_cost;
    return (given & STRENGTHS) != STRENGTHS ||
           rs_fail(err, RS_ERR_USAGE, "give a factor or a cost, not both");
}

bool rs_add_fault(rs_options *options, const char *spec, rs_error *err)
{
    rs_choice kinds[RS_SIM_FAULT_KINDS + 1] = {0};
    for (int i = 0; i < RS_SIM_FAULT_KINDS; i++)
        kinds[i] = (rs_choice){i, {rs_sim_fault_names[i]}};
    rs_arena scratch = {0};
    size_t length = strcspn(spec, ":,");
    int kind;
    bool ok = rs_choose(kinds, rs_arena_copy(&scratch, (rs_str){spec, length}), &kind, err);
    if (ok) {
        RS_PUSH(options->simulation.faults,
                (rs_sim_fault){.kind = (rs_sim_fault_kind)kind,
                               .spec = spec,
                               .host = RS_SIM_UNSET,
                               .stage = RS_SIM_UNSET,
                               .replica = RS_SIM_UNSET,
                               .peer = RS_SIM_UNSET,
                               .ep_rank = RS_SIM_UNSET,
                               .incast = {.target = RS_SIM_UNSET, .leaf = RS_SIM_UNSET}});
        ok = parse_settings(spec + length, &scratch, RS_LAST(options->simulation.faults), err);
    }
    rs_arena_free(&scratch);
    return ok;
}
