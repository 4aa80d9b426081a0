#include "cli/simulate_options.h"

#include "model/strategy.h"

bool rs_parse_number(rs_str text, int32_t least, int32_t most, int32_t *number, rs_error *err)
{
    uint64_t value;
    if (!rs_unsigned_parse(text, &value) || value < (uint64_t)least || value > (uint64_t)most)
        return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a whole number from %d to %d", RS_SHOW(text),
                       least, most);
    *number = (int32_t)value;
    return true;
}

bool rs_parse_fraction(rs_str text, double *fraction, rs_error *err)
{
    enum { DIGITS = 8, ONE = 100000000 };
    bool is_percent = rs_str_ends(text, "%");
    int64_t scaled;
    if (!rs_decimal_parse((rs_str){text.at, text.len - is_percent}, is_percent ? DIGITS - 2 : DIGITS,
                          &scaled) ||
        scaled < 0 || scaled >= ONE)
        return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a share below 100%%, such as 3%% or 0.03",
                       RS_SHOW(text));
    *fraction = (double)scaled / ONE;
    return true;
}

static int32_t size_or_one(int32_t size)
{
    return size ? size : 1;
}

static bool set_strategy(rs_options *options, const char *value, rs_error *err)
{
    rs_strategy given;
    if (!rs_strategy_parse(value, NULL, &given, err))
        return false;
    if (!rs_strategy_has_sizes(&given) || given.moe_tp || given.expert_layout == RS_EXPERTS_FOLDED ||
        given.cp_algo || given.ulysses_degree || given.cp_window || given.nd1_dim1 || given.nd2_dim1)
        return rs_fail(err, RS_ERR_USAGE,
                       "a simulation takes the sizes tp, cp, ep, dp and pp, and nothing else");
    rs_sim_job *job = &options->simulation;
    job->tp = size_or_one(given.tp);
    job->cp = size_or_one(given.cp);
    job->ep = size_or_one(given.ep);
    job->dp = given.dp ? given.dp : job->ep;
    job->pp = size_or_one(given.pp);
    return true;
}

static const rs_choice formats[] = {{RS_SIM_ASCEND_TEXT, {"ascend-text"}},
                                    {RS_SIM_ASCEND_DB, {"ascend-db"}},
                                    {RS_SIM_KINETO, {"kineto"}},
                                    {0}};

static bool set_format(rs_options *options, const char *value, rs_error *err)
{
    int format = 0;
    bool known = rs_choose(formats, value, &format, err);
    options->simulation.format = (rs_sim_format)format;
    return known;
}

static bool set_steps(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, 10000, &options->simulation.steps, err);
}

static bool set_layers(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, 1000, &options->simulation.layers, err);
}

static bool set_micro_batches(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, 10000, &options->simulation.micro_batches, err);
}

static bool set_extra_kernels(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 0, 10000, &options->simulation.extra_kernels, err);
}

static bool set_ranks_per_host(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_number(rs_str_of(value), 1, 32, &options->simulation.ranks_per_host, err);
}

static bool set_noise(rs_options *options, const char *value, rs_error *err)
{
    const double most = 0.3;
    rs_sim_job *job = &options->simulation;
    const char *comma = strchr(value, ',');
    if (!rs_parse_fraction((rs_str){value, strcspn(value, ",")}, &job->lasting_noise, err) ||
        !rs_parse_fraction(rs_str_of(comma ? comma + 1 : value), &job->segment_noise, err))
        return false;
    return (job->lasting_noise <= most && job->segment_noise <= most) ||
           rs_fail(err, RS_ERR_USAGE, "it can be at most 30%%");
}

static bool set_skew(rs_options *options, const char *value, rs_error *err)
{
    static const struct {
        const char *name;
        int scale;
    } units[] = {{"us", 3}, {"ms", 6}, {"s", 9}, {"", 6}};
    const int64_t most_ns = INT64_C(10000000000);
    rs_str text = rs_str_of(value);
    size_t unit = 0;
    while (!rs_str_ends(text, units[unit].name))
        unit++;
    text.len -= strlen(units[unit].name);
    int64_t *skew_ns = &options->simulation.skew_ns;
    return (rs_decimal_parse(text, units[unit].scale, skew_ns) && *skew_ns >= 0 && *skew_ns <= most_ns) ||
           rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a time of at most 10s, such as 50ms or 200us", value);
}

static bool parse_seed(const char *value, uint64_t *seed, rs_error *err)
{
    int32_t number = 0;
    bool ok = rs_parse_number(rs_str_of(value), 0, INT32_MAX, &number, err);
    *seed = (uint64_t)number;
    return ok;
}

static bool set_seed(rs_options *options, const char *value, rs_error *err)
{
    return parse_seed(value, &options->simulation.seed, err);
}

static bool set_run_seed(rs_options *options, const char *value, rs_error *err)
{
    return parse_seed(value, &options->simulation.run_seed, err);
}

static bool add_omitted(rs_options *options, const char *value, rs_error *err)
{
    return rs_parse_list(rs_str_of(value), "ranks", &options->simulation.omitted, err);
}

#define OPTION(name, value_name, help, ...)                  \
    {                                                        \
        name, value_name, RS_FOR_SIMULATE, help, __VA_ARGS__ \
    }
#define FIELD(name) .field = offsetof(rs_options, simulation.name)

const rs_option rs_simulate_options[] = {
    OPTION("-o", "DIR", "The folder to write: a new or empty one, or an earlier simulation", FIELD(folder)),
    OPTION("--format", "NAME", "ascend-text (the default), ascend-db or kineto", .set = set_format,
           .choices = formats),
    OPTION("--strategy", "SIZES",
           "Any of tp, cp, ep, dp and pp; dp includes ep. The default is tp=2,dp=4,pp=2",
           .set = set_strategy),
    OPTION("--fault", "SPEC",
           "Plant a fault: slow_device:ranks=LIST, slow_host:ranks=LIST[,cause=loader], "
           "slow_link:ranks=LIST[,link=rdma|hccs][,peer=N], stage_imbalance:stage=N, "
           "load_imbalance:replica=N|rotating, expert_imbalance:ep_rank=N|rotating[,stage=N], "
           "slow_kernel:name=TEXT[,ranks=LIST], "
           "late_rank:ranks=LIST, incast:case=npu[,target=RANK][,senders=LIST] or "
           "incast:case=one_group|multi_group[,leaf=N][,uplinks=N][,senders=LIST]. host=N may stand for "
           "ranks. Add cost=10% (the default) of the step or "
           "factor=1.5, and "
           "steps=LIST. May be repeated",
           .set = rs_add_fault),
    OPTION("--steps", "N", "Training steps; 5 by default", .set = set_steps),
    OPTION("--layers", "N", "Transformer layers in each stage; 2 by default", .set = set_layers),
    OPTION("--micro-batches", "N", "Micro-batches in each step; 4 by default", .set = set_micro_batches),
    OPTION("--extra-kernels", "N", "Add N small kernels to each pass through a layer",
           .set = set_extra_kernels),
    OPTION("--ranks-per-host", "N", "8 by default", .set = set_ranks_per_host),
    OPTION("--overlap", NULL, "Reduce gradients layer by layer beside the last backward pass",
           FIELD(overlap)),
    OPTION("--plain-send", NULL, "Send and receive one by one instead of in batches", FIELD(plain_send)),
    OPTION("--noise", "LASTING,SEGMENT",
           "The scatter of each rank's speed, for good and between operations; 1%,3% by default",
           .set = set_noise),
    OPTION("--skew", "TIME", "How far two hosts' clocks may differ; 5ms by default", .set = set_skew),
    OPTION("--seed", "N", "The same seed gives the same files; 1 by default", .set = set_seed),
    OPTION("--run-seed", "N", "Another run on the cluster of --seed: only the passing noise is drawn anew",
           .set = set_run_seed),
    OPTION("--no-metadata", NULL,
           "Leave out the parallel sizes and the groups' roles; for kineto also shapes and host names",
           FIELD(no_metadata)),
    OPTION("--no-trace", NULL,
           "For ascend-text, leave out trace_view.json, the largest file and the one with the tasks",
           FIELD(no_trace)),
    OPTION("--port-counters", NULL,
           "For ascend-db, add NETDEV_STATS: each port's bytes and pauses, at 100 Hz", FIELD(port_counters)),
    OPTION("--omit-ranks", "LIST", "Write no profile for these ranks, such as 0-7,12", .set = add_omitted),
    OPTION("--json", NULL, "Print simulation.json instead of text", .field = offsetof(rs_options, json)),
    OPTION("--threads", "N", "Write with N threads instead of one per core", .set = rs_set_threads),
    {0},
};
