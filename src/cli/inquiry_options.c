#include "cli/inquiry_options.h"

#include "cli/simulate_options.h"

/* "2x" and "20%" are speeds, and "0" is no time at all. The result is what the time is multiplied by. */
static bool parse_speed(rs_str text, double *factor, rs_error *err)
{
    enum { DIGITS = 6 };
    const double one = 1e6, fastest = 1e3;
    bool times = rs_str_ends(text, "x"), percent = rs_str_ends(text, "%");
    rs_str number = rs_str_after((rs_str){text.at, text.len - (times || percent)}, rs_str_starts(text, "+"));
    int64_t scaled;
    bool is_number = rs_decimal_parse(number, DIGITS, &scaled);
    double speed = !is_number ? 0 : times ? (double)scaled / one : 1 + (double)scaled / one / 100;
    *factor = 0;
    if (is_number && !times && !percent && !scaled)
        return true;
    if (!(times || percent) || speed < 1 / fastest || speed > fastest)
        return rs_fail(err, RS_ERR_USAGE,
                       "\"%.*s\" is not a speed; say 2x for twice as fast, 20%% for faster, -20%% for "
                       "slower, or 0 for no time at all",
                       RS_SHOW(text));
    *factor = 1 / speed;
    return true;
}

typedef enum { COMPUTING, IDLE, TRANSFER, RANKS, STAGE, GROUP } part;

static bool set_part(rs_change *change, int which, const char *value, rs_error *err)
{
    double *const factors[] = {&change->computing, &change->idle, &change->transfer};
    if (which == RANKS)
        return rs_parse_list(rs_str_of(value), "ranks", &change->ranks, err);
    if (which == STAGE)
        return rs_parse_number(rs_str_of(value), 0, RS_MOST_RANKS - 1, &change->stage, err);
    if (which == IDLE && rs_str_ends(rs_str_of(value), "%"))
        return rs_fail(
            err, RS_ERR_USAGE,
            "idle=%s could be read two ways; say idle=2x for half the idle time, or idle=0 for none", value);
    if (which == GROUP)
        change->group = value;
    return which == GROUP || parse_speed(rs_str_of(value), factors[which], err);
}

bool rs_add_what_if(rs_options *options, const char *text, rs_error *err)
{
    static const rs_choice parts[] = {{COMPUTING, {"compute", "computing"}},
                                      {IDLE, {"idle", "free"}},
                                      {TRANSFER, {"links", "link", "transfer"}},
                                      {RANKS, {"ranks", "rank"}},
                                      {STAGE, {"stage"}},
                                      {GROUP, {"group"}},
                                      {0}};
    RS_PUSH(options->changes, (rs_change){text, 1, 1, 1, .stage = RS_NO_RANK});
    rs_change *change = RS_LAST(options->changes);
    unsigned given = 0;
    int which = COMPUTING;
    for (rs_str rest = rs_str_of(text), piece, key; rs_str_split(&rest, ',', &piece);) {
        /* A list of ranks has commas of its own. */
        if (rs_str_contains(piece, "=")
                ? !rs_str_split(&piece, '=', &key) ||
                      !rs_choose(parts, rs_arena_copy(&options->arena, key), &which, err)
                : which != RANKS &&
                      !rs_fail(err, RS_ERR_USAGE,
                               "\"%.*s\" is not a setting such as compute=20%%, links=2x or idle=0",
                               RS_SHOW(piece)))
            return false;
        if (!set_part(change, which, rs_arena_copy(&options->arena, rs_str_trim(piece)), err))
            return false;
        given |= 1u << which;
    }
    if (!(given & (1u << COMPUTING | 1u << IDLE | 1u << TRANSFER)))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" changes nothing; add compute=, links= or idle=", text);
    return !change->group || given & 1u << TRANSFER || rs_fail(err, RS_ERR_USAGE, "group= goes with links=");
}

bool rs_set_threshold(rs_options *options, const char *text, rs_error *err)
{
    options->has_thresholds = true;
    static const rs_choice names[] = {{offsetof(rs_thresholds, outlier), {"outlier"}},
                                      {offsetof(rs_thresholds, few_peers), {"few-peers"}},
                                      {offsetof(rs_thresholds, link), {"link"}},
                                      {offsetof(rs_thresholds, stage), {"stage"}},
                                      {offsetof(rs_thresholds, late), {"late"}},
                                      {offsetof(rs_thresholds, gain), {"gain"}},
                                      {offsetof(rs_thresholds, idle), {"idle"}},
                                      {offsetof(rs_thresholds, replay_error), {"replay-error"}},
                                      {0}};
    rs_str value = rs_str_of(text), name;
    int offset;
    if (!rs_str_contains(value, "=") || !rs_str_split(&value, '=', &name))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a setting such as gain=5%%", text);
    return rs_choose(names, rs_arena_copy(&options->arena, name), &offset, err) &&
           rs_parse_fraction(value, (double *)(void *)((char *)&options->thresholds + offset), err);
}
