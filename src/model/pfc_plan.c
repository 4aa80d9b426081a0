#include "model/pfc_plan.h"

typedef struct {
    const char *name;
    double factor;
} unit;

/* Case matters: a b is a bit. Each list ends in an entry without a name. */
static const unit bare[] = {{"", 1}, {"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {0}};
static const unit sizes[] = {{"B", 1},     {"kB", 1e3},     {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                             {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {0}};
static const unit rates[] = {
    {"Mb/s", 0.125e-3}, {"Mbps", 0.125e-3}, {"Gb/s", 0.125}, {"Gbps", 0.125}, {"Gbit/s", 0.125},
    {"Tb/s", 125},      {"Tbps", 125},      {"MB/s", 1e-3},  {"GB/s", 1},     {0}};
static const unit times[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {0}};

/* The limits keep a pause well above the rounding of the time at which it happens. */
#define LARGEST 1e12
static const struct {
    const unit *units;
    double least;
    const char *form, *range;
} measures[] = {
    [RS_PFC_SIZE] = {sizes, 1e-3, "a size, such as 10MB, 512KiB or 1.3M", "from 0.001 to 1TB"},
    [RS_PFC_LEVEL] = {sizes, 0, "a size, such as 400kB, 512KiB or 0.9M", "from 0 to 1TB"},
    [RS_PFC_RATE] = {rates, 1e-6, "a rate, such as 200Gb/s, 25GB/s or, per tick, 1.5M",
                     "from 1e-6 to 1e12 a tick or nanosecond"},
    [RS_PFC_TIME] = {times, 0, "a time, such as 2us, 1.5ms or, in ticks, 0.1",
                     "from 0 to 1000s, or 1e12 ticks"},
};

static const unit *find_unit(const unit *units, const char *name)
{
    for (; units->name; units++)
        if (rs_str_is(rs_str_trim(rs_str_of(name)), units->name))
            return units;
    return NULL;
}

static bool settle_units(rs_pfc_plan *plan, rs_pfc_units units, rs_str text, rs_error *err)
{
    if (plan->units != RS_UNITS_OPEN && plan->units != units)
        return rs_fail(
            err, RS_ERR_USAGE,
            "\"%.*s\" has %s. Give every rate and time a unit (200Gb/s, 2us), or none to count in ticks",
            RS_SHOW(text),
            units == RS_UNITS_REAL ? "a unit, but another rate or time has none"
                                   : "no unit, but another rate or time has one");
    plan->units = units;
    return true;
}

bool rs_pfc_plan_amount(rs_pfc_plan *plan, rs_pfc_measure measure, rs_str text, double *value, rs_error *err)
{
    char copy[64] = "", *rest;
    if (text.len && text.len < sizeof copy)
        memcpy(copy, text.at, text.len);
    double number = strtod(copy, &rest);
    const unit *real = find_unit(measures[measure].units, rest), *found = real ? real : find_unit(bare, rest);
    if (rest == copy || !found)
        return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not %s", RS_SHOW(text), measures[measure].form);
    *value = number * found->factor;
    if (!(*value >= measures[measure].least && *value <= LARGEST))
        return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is out of range; give a value %s", RS_SHOW(text),
                       measures[measure].range);
    bool tells_units = measures[measure].units != sizes && *value > 0;
    return !tells_units || settle_units(plan, real ? RS_UNITS_REAL : RS_UNITS_TICKS, text, err);
}

bool rs_pfc_plan_service(rs_pfc_plan *plan, rs_str text, rs_error *err)
{
    plan->by_priority = rs_str_is(text, "priority");
    return plan->by_priority || rs_str_is(text, "fair") ||
           rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not one of fair, priority", RS_SHOW(text));
}

void rs_pfc_plan_free(rs_pfc_plan *plan)
{
    RS_FREE(plan->hops);
    RS_FREE(plan->flows);
    RS_FREE(plan->steps);
}
