#include "cli/fabric_options.h"

#include "analyze/fabric/pfc.h"
#include "read/counters/load.h"
#include "read/topology/load.h"

typedef struct {
    const char *name;
    double factor;
} unit;

/* A number that is not negative, and one of `units`, which end in an entry without a name. */
static bool parse_amount(rs_str text, const unit *units, double *amount)
{
    enum { DIGITS = 6 };
    const double one = 1e6;
    for (; units->name; units++) {
        size_t length = strlen(units->name);
        int64_t scaled;
        if (text.len > length && rs_str_starts_nocase(rs_str_after(text, text.len - length), units->name) &&
            rs_decimal_parse(rs_str_trim((rs_str){text.at, text.len - length}), DIGITS, &scaled)) {
            *amount = (double)scaled * units->factor / one;
            return scaled >= 0;
        }
    }
    return false;
}

/* "500K", "1.5MB" or "64KiB", from 0. K, M and G are powers of 1000. */
static bool parse_bytes(rs_str text, double *bytes, rs_error *err)
{
    static const unit units[] = {{"", 1},          {"b", 1},    {"k", 1e3},       {"kb", 1e3},
                                 {"kib", 1 << 10}, {"m", 1e6},  {"mb", 1e6},      {"mib", 1 << 20},
                                 {"g", 1e9},       {"gb", 1e9}, {"gib", 1 << 30}, {0}};
    return parse_amount(text, units, bytes) ||
           rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a size such as 500K or 1.5M", RS_SHOW(text));
}

/* "2us", "500ns", "0.1ms" or "1s", from 0. A bare number is microseconds. */
static bool parse_duration(rs_str text, double *ns, rs_error *err)
{
    static const unit units[] = {{"", 1e3},   {"ns", 1},  {"us", 1e3}, {"µs", 1e3},
                                 {"ms", 1e6}, {"s", 1e9}, {0}};
    return parse_amount(text, units, ns) ||
           rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a time such as 2us or 500ns", RS_SHOW(text));
}

bool rs_add_topology(rs_options *options, const char *value, rs_error *err)
{
    rs_assumed_layout asked = strcmp(value, "rail") == 0         ? RS_RAIL_LAYOUT
                              : strcmp(value, "per-server") == 0 ? RS_PER_SERVER_LAYOUT
                                                                 : RS_ONE_SWITCH;
    if (asked == RS_ONE_SWITCH) {
        RS_PUSH(options->topologies, value);
        return true;
    }
    if (options->fabric.assumed != RS_ONE_SWITCH && options->fabric.assumed != asked)
        return rs_fail(err, RS_ERR_USAGE, "give rail or per-server, but not both");
    options->fabric.assumed = asked;
    return true;
}

bool rs_add_counters(rs_options *options, const char *value, rs_error *err)
{
    (void)err;
    RS_PUSH(options->counter_paths, value);
    return true;
}

bool rs_set_port_speed(rs_options *options, const char *value, rs_error *err)
{
    static const unit units[] = {{"", 1}, {"g", 1}, {"gbps", 1}, {"gbit/s", 1}, {0}};
    const double slowest = 0.1, fastest = 1e4;
    /* GB/s would be eight times as much, so here the case counts. */
    rs_str text = rs_str_of(value);
    text.len -= rs_str_ends(text, "Gb/s") ? strlen("b/s") : 0;
    double gbps;
    if (!parse_amount(text, units, &gbps) || gbps < slowest || gbps > fastest)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a speed in Gb/s from %g to %g, such as 200", value,
                       slowest, fastest);
    options->fabric.port_bytes_per_ns = gbps * RS_GBPS;
    return true;
}

bool rs_set_xoff(rs_options *options, const char *value, rs_error *err)
{
    options->fabric.has_pfc = true;
    return parse_bytes(rs_str_of(value), &options->fabric.pfc.xoff_bytes, err) &&
           (options->fabric.pfc.xoff_bytes >= 1 || rs_fail(err, RS_ERR_USAGE, "it must be a byte or more"));
}

bool rs_set_xon(rs_options *options, const char *value, rs_error *err)
{
    options->fabric.has_pfc = true;
    return parse_bytes(rs_str_of(value), &options->fabric.pfc.xon_bytes, err);
}

bool rs_set_pause_delay(rs_options *options, const char *value, rs_error *err)
{
    options->fabric.has_pfc = true;
    return parse_duration(rs_str_of(value), &options->fabric.pfc.delay_ns, err);
}

bool rs_load_fabric_inputs(rs_options *options, rs_log *log, rs_error *err)
{
    rs_fabric_inputs *fabric = &options->fabric;
    if (!rs_load_topology(&options->topologies, &fabric->topology, log, err))
        return false;
    double xoff_bytes =
        rs_pfc_settle(&fabric->pfc, fabric->topology.has_pfc ? &fabric->topology.pfc : NULL).xoff_bytes;
    if (fabric->pfc.xon_bytes >= xoff_bytes)
        return rs_fail(err, RS_ERR_USAGE, "--xon must be below --xoff, which is %.0f bytes", xoff_bytes);
    return !options->counter_paths.count ||
           rs_load_counters(&options->counter_paths, &options->arena, &fabric->counters, log, err);
}

bool rs_load_paths_as_counters(rs_options *options, rs_log *log, rs_error *err)
{
    rs_log own = {0};
    rs_error fault;
    bool ok =
        rs_load_counters(&options->request.paths, &options->arena, &options->fabric.counters, &own, &fault);
    if (ok || fault.kind != RS_ERR_ABSENT)
        rs_log_adopt(log, &own);
    if (!ok && fault.kind != RS_ERR_ABSENT)
        *err = fault;
    rs_log_free(&own);
    return ok;
}
