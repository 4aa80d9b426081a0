#include "analyze/experts/plan_sizes.h"

#include <stdio.h>

enum { MOST_SLOTS = 1 << 14 };

static bool is_shared(const rs_expert_map *map, int32_t column)
{
    for (int32_t row = 0; row < map->row_count; row++)
        if (map->experts[row * map->column_count + column] != RS_NO_EXPERT)
            return false;
    return true;
}

/* Counts the devices and slots of routed experts. A device's columns lie side by side. */
static rs_shared_slots survey(const rs_expert_map *map, rs_plan_sizes *found)
{
    rs_shared_slots shared = {0};
    int32_t last_slots = 0, own = 0;
    for (int32_t column = 0; column < map->column_count; column++) {
        bool is_routed = !is_shared(map, column);
        bool is_last = column + 1 == map->column_count || map->ranks[column + 1] != map->ranks[column];
        own += is_routed;
        if (!is_routed && is_last && own)
            last_slots++;
        else if (!is_routed && is_last && !found->devices)
            shared.devices++;
        else if (!is_routed)
            shared.is_irregular = true;
        if (is_last) {
            found->devices += own && map->ranks[column] != RS_NO_RANK;
            found->slots += own;
            own = 0;
        }
    }
    shared.has_last_slots = last_slots;
    bool is_regular = !shared.is_irregular && (!last_slots || last_slots == found->devices);
    return is_regular ? shared : (rs_shared_slots){.is_irregular = true};
}

static bool check_divides(const char *option, int32_t given, int32_t whole, const char *noun, rs_error *err)
{
    if (whole % given == 0)
        return true;
    int32_t below = (int32_t)rs_min(given, whole), above = given;
    while (whole % below)
        below--;
    while (above < whole && whole % above)
        above++;
    char other[32] = "";
    if (above <= whole)
        snprintf(other, sizeof other, " or %d", above);
    return rs_fail(err, RS_ERR_USAGE, "%s %d does not divide the %d %s; %d%s would", option, given, whole,
                   noun, below, other);
}

static int32_t round_up(int32_t count, int32_t unit)
{
    return (count + unit - 1) / unit * unit;
}

static bool check_slots(rs_plan_sizes s, int32_t row_count, rs_error *err)
{
    int32_t limit = (int32_t)rs_min(MOST_SLOTS, RS_MOST_EXPERT_CELLS / row_count);
    int32_t least = round_up(s.experts, s.devices);
    int32_t most = (int32_t)rs_min(s.experts / s.nodes, limit / s.devices) * s.devices;
    if (least > most)
        return rs_fail(err, RS_ERR_USAGE,
                       "%d experts on %d devices need %d slots, and a plan of these layers can have %d",
                       s.experts, s.devices, least, limit);
    if (s.slots < s.experts)
        return rs_fail(err, RS_ERR_USAGE,
                       "--slots %d cannot hold %d experts. It counts the slots of all %d devices: give %d, "
                       "or more in steps of %d",
                       s.slots, s.experts, s.devices, least, s.devices);
    if (s.slots > most)
        return rs_fail(err, RS_ERR_USAGE, "%d slots are too many, as %s; give --slots from %d to %d", s.slots,
                       s.slots > limit ? "the plan would be too large"
                                       : "a device would have more slots than its node has experts",
                       least, most);
    int32_t above = round_up(s.slots, s.devices);
    return above == s.slots ||
           rs_fail(err, RS_ERR_USAGE, "--slots %d cannot be shared equally by %d devices; %d or %d can",
                   s.slots, s.devices, (int32_t)rs_max(above - s.devices, least),
                   above > least ? above : above + s.devices);
}

bool rs_settle_plan_sizes(const rs_expert_map *map, rs_planned_experts *plan, rs_error *err)
{
    rs_plan_sizes found = {0}, *asked = &plan->asked;
    plan->shared = survey(map, &found);
    asked->devices = asked->devices ? asked->devices : found.devices;
    if (!asked->devices)
        return rs_fail(err, RS_ERR_USAGE, "the files do not tell how many devices there are; give --devices");
    asked->slots =
        asked->slots ? asked->slots : round_up((int32_t)rs_max(found.slots, asked->experts), asked->devices);
    asked->nodes = asked->nodes ? asked->nodes : 1;
    asked->groups = asked->groups ? asked->groups : 1;
    plan->sizes = *asked;
    if (asked->groups % asked->nodes)
        plan->sizes.groups = plan->sizes.nodes = 1;
    return check_divides("--groups", plan->sizes.groups, asked->experts, "experts", err) &&
           check_divides("--nodes", plan->sizes.nodes, asked->devices, "devices", err) &&
           check_slots(plan->sizes, map->row_count, err);
}
