#include "collective/options.h"

#include "base/version.h"
#include "collective/option_values.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

const char *const rs_mode_names[RS_MODE_COUNT] = {"default",  "host_ts", "aicpu_ts",  "aiv",
                                                  "aiv_only", "ccu_ms",  "ccu_sched", "aicpu"};
const char *const rs_time_choice_names[RS_TIME_CHOICE_COUNT] = {"root", "mean", "max"};

typedef enum {
    HELP,
    FLAG,
    SWITCH,
    TEXT,
    SIZE,
    COUNT,
    POSITIVE_COUNT,
    SECONDS,
    CHECK_LEVEL,
    STEP,
    FACTOR,
    OPERATION,
    DATATYPE,
    MODE,
    TIME_CHOICE,
    FLOOR,
    PERCENTAGE
} value_kind;

enum { IN_TESTS = 1, IN_SCAN = 2, IN_BOTH = 3 };

typedef struct {
    char letter; /* HCCL Test's options have one, and ours none */
    const char *name, *value_name;
    unsigned programs;
    value_kind kind;
    size_t field;
    const char *help;
} option;

#define AT(member) offsetof(rs_settings, member)

static const option options[] = {
    {'b', "minbytes", "SIZE", IN_TESTS, SIZE, AT(min_bytes), "the first size: bytes, or K, M or G (64M)"},
    {'b', "minbytes", "SIZE", IN_SCAN, SIZE, AT(min_bytes), "the message: bytes, or K, M or G (8M)"},
    {'e', "maxbytes", "SIZE", IN_TESTS, SIZE, AT(max_bytes), "the largest size (64M)"},
    {'i', "stepbytes", "SIZE", IN_TESTS, STEP, 0, "the step (a tenth of the range); 0 repeats -b for ever"},
    {'f', "stepfactor", "FACTOR", IN_TESTS, FACTOR, 0, "multiply the size instead, by more than 1"},
    {'o', "op", "OP", IN_TESTS, OPERATION, 0, "sum, prod, max or min (sum)"},
    {'d', "datatype", "TYPE", IN_TESTS, DATATYPE, 0, "one of the types below (fp32)"},
    {'r', "root", "RANK", IN_TESTS, COUNT, AT(root), "the root, which also prints the table (0)"},
    {'n', "iters", "N", IN_TESTS, POSITIVE_COUNT, AT(iters), "timed calls for each size (20)"},
    {'n', "iters", "N", IN_SCAN, POSITIVE_COUNT, AT(iters), "timed messages in each direction (5)"},
    {'w', "warmup_iters", "N", IN_TESTS, COUNT, AT(warmup_iters), "calls before those (10)"},
    {'w', "warmup_iters", "N", IN_SCAN, POSITIVE_COUNT, AT(warmup_iters), "messages before those (1)"},
    {'c', "check", "0/1/2", IN_BOTH, CHECK_LEVEL, AT(check),
     "no check; check; also list more wrong ranks (1)"},
    {'p', "npus", "N", IN_BOTH, POSITIVE_COUNT, AT(devices_per_node), "devices to use on each node (all)"},
    {'z', "zero_copy", "0/1", IN_TESTS, SWITCH, AT(zero_copy), "zero copy (0)"},
    {'m', "symmetric_memory", "0/1", IN_TESTS, SWITCH, AT(symmetric_memory), "symmetric memory (0)"},
    {'s', "nslb", "0/1", IN_BOTH, SWITCH, AT(nslb), "NSLB-DP load balancing (0)"},
    {'a', "accelerator", "MODE", IN_BOTH, MODE, 0, "on Atlas 350: default, aicpu_ts, ccu_sched, ..."},
    {'t', "onlydevicetime", "0/1", IN_TESTS, SWITCH, AT(device_time_only), "leave the host's time out (0)"},
    {'h', "help", NULL, IN_BOTH, HELP, 0, "this text"},
    {0, "backend", "NAME", IN_BOTH, TEXT, AT(backend), "hccl, nccl or mpi (by the hardware)"},
    {0, "json", "FILE", IN_BOTH, TEXT, AT(json_path), "save the results as JSON"},
    {0, "csv", "FILE", IN_TESTS, TEXT, AT(csv_path), "save the results as CSV"},
    {0, "time-of", "WHO", IN_TESTS, TIME_CHOICE, 0,
     "the table's time: root, mean or max of the ranks (root)"},
    {0, "min-bandwidth", "GB/S", IN_TESTS, FLOOR, 0, "fail when the largest size stays below this"},
    {0, "min-bandwidth", "GB/S", IN_SCAN, FLOOR, 0, "a link below this is slow, whatever the others reach"},
    {0, "uneven", NULL, IN_TESTS, FLAG, AT(uneven), "the v programs: blocks of unequal length, some empty"},
    {0, "timestamps", NULL, IN_TESTS, FLAG, AT(timestamps), "tell on stderr when each row was done"},
    {0, "duration", "TIME", IN_TESTS, SECONDS, AT(duration_s), "stop after this, such as 90, 10m or 2h"},
    {0, "slow-below", "PERCENT", IN_SCAN, PERCENTAGE, 0, "slow is below this share of like links (70)"},
    {0, "repeats", "N", IN_SCAN, COUNT, AT(repeats), "how often a slow pair is measured again (3)"},
    {0, "rounds", "N", IN_SCAN, POSITIVE_COUNT, AT(most_rounds),
     "pair each node with only so many others (all)"},
    {0, "all-pairs", NULL, IN_SCAN, FLAG, AT(all_pairs), "between nodes, pair every card with every card"},
    {0, "pairs-at-once", "N", IN_SCAN, POSITIVE_COUNT, AT(pairs_at_once),
     "let the pairs of a round take turns (all)"},
    {0, "timeout", "TIME", IN_BOTH, SECONDS, AT(timeout_s),
     "end a job without progress for so long (300); 0: never"},
    {0, "list-ranks", NULL, IN_BOTH, FLAG, AT(lists_ranks), "tell each rank's host and device"},
    {0, "product", "NAME", IN_BOTH, TEXT, AT(product), "apply this Ascend product's or SoC's support matrix"},
    {0, "no-support-check", NULL, IN_BOTH, FLAG, AT(ignores_matrix), "run what the support matrix refuses"},
};

static bool set_choice(const option *o, const char *text, rs_settings *settings, rs_error *err)
{
    int index;
    const char *type_names[RS_DATATYPE_COUNT];
    for (int i = 0; i < RS_DATATYPE_COUNT; i++)
        type_names[i] = rs_datatypes[i].name;
    if (o->kind == DATATYPE && rs_parse_name(text, type_names, RS_DATATYPE_COUNT, &index, err))
        settings->type = &rs_datatypes[index];
    else if (o->kind == OPERATION && rs_parse_name(text, rs_reduction_names, RS_REDUCTION_COUNT, &index, err))
        settings->op = (rs_reduction)index;
    else if (o->kind == MODE && rs_parse_name(text, rs_mode_names, RS_MODE_COUNT, &index, err))
        settings->mode = (rs_accelerator_mode)index;
    else if (o->kind == TIME_CHOICE &&
             rs_parse_name(text, rs_time_choice_names, RS_TIME_CHOICE_COUNT, &index, err))
        settings->time_choice = (rs_time_choice)index;
    else
        return false;
    settings->has_op |= o->kind == OPERATION;
    return true;
}

static bool set_real(const option *o, const char *text, rs_settings *settings, rs_error *err)
{
    double value;
    char suffix;
    bool is_number = rs_parse_real(text, o->kind == PERCENTAGE ? "%" : "", &value, &suffix);
    if (o->kind == FACTOR) {
        /* In single precision, as HCCL Test has it, so that the sizes are the same. */
        settings->step_factor = is_number && value <= FLT_MAX ? (float)value : 0;
        return settings->step_factor > 1 || rs_fail(err, RS_ERR_USAGE, "takes a number above 1");
    }
    if (o->kind == PERCENTAGE) {
        settings->slow_below = value / 100;
        return (is_number && value >= 1 && value < 100) ||
               rs_fail(err, RS_ERR_USAGE, "takes a percentage from 1 to 99");
    }
    settings->floor_gb_per_s = value;
    return (is_number && value > 0) || rs_fail(err, RS_ERR_USAGE, "takes a number of GB/s above 0");
}

static bool set_value(const option *o, const char *text, rs_settings *settings, rs_error *err)
{
    void *field = (char *)settings + o->field;
    switch (o->kind) {
    case SWITCH:
        return rs_parse_switch(text, field, err);
    case TEXT:
        *(const char **)field = text;
        return *text || rs_fail(err, RS_ERR_USAGE, "takes a %s", o->value_name);
    case SIZE:
        return rs_parse_size(text, 1, field, err);
    case COUNT:
    case POSITIVE_COUNT:
    case CHECK_LEVEL:
        return rs_parse_whole(rs_str_of(text), o->kind == POSITIVE_COUNT,
                              o->kind == CHECK_LEVEL ? 2 : INT_MAX - 1, field, err);
    case SECONDS:
        return rs_parse_seconds(text, field, err);
    case STEP:
        settings->has_step = true;
        return rs_parse_size(text, 0, &settings->step_bytes, err);
    case FACTOR:
    case FLOOR:
    case PERCENTAGE:
        return set_real(o, text, settings, err);
    default:
        return set_choice(o, text, settings, err);
    }
}

static bool is_offered(const option *o, const rs_settings *settings)
{
    return o->programs & (settings->collective ? IN_TESTS : IN_SCAN);
}

/* Only HCCL Test's own long names may be abbreviated, so that none of ours makes a user's script ambiguous.
 */
static const option *find_long(rs_str name, const rs_settings *settings)
{
    const option *abbreviated = NULL;
    int matches = 0;
    for (const option *o = options; o < options + RS_COUNT(options); o++) {
        if (!is_offered(o, settings) || strncmp(o->name, name.at, name.len) != 0)
            continue;
        if (!o->name[name.len])
            return o;
        if (o->letter && !matches++)
            abbreviated = o;
    }
    return matches == 1 ? abbreviated : NULL;
}

/* `value` gets what is joined to the option, as in -b8K and --minbytes=8K, or NULL. */
static const option *find_option(const char *word, const rs_settings *settings, const char **value)
{
    if (word[1] == '-') {
        rs_str name = {word + 2, strcspn(word + 2, "=")};
        *value = name.at[name.len] ? name.at + name.len + 1 : NULL;
        return find_long(name, settings);
    }
    *value = word[2] ? word + 2 : NULL;
    for (const option *o = options; o < options + RS_COUNT(options); o++)
        if (is_offered(o, settings) && o->letter == word[1])
            return o;
    return NULL;
}

static bool refuse(const option *o, const char *complaint, const char *value, rs_error *err)
{
    char shown[200], reason[300];
    snprintf(reason, sizeof reason, "%.*s", (int)sizeof reason - 1, complaint);
    snprintf(shown, sizeof shown, ", not \"%.100s\"", value ? value : "");
    return rs_fail(err, RS_ERR_USAGE, "[%s--%s] %s%s", o->letter ? (char[]){'-', o->letter, ',', 0} : "",
                   o->name, reason, value ? shown : "");
}

static bool check_combination(const rs_settings *s, rs_error *err)
{
    enum { MOST_HELD_CALLS = 100 };
    if (s->collective && s->max_bytes < s->min_bytes)
        return rs_fail(err, RS_ERR_USAGE,
                       "[-e,--maxbytes] is %" PRIu64 ", below the %" PRIu64
                       " of [-b,--minbytes]; give an -e of at "
                       "least -b (both default to 64M)",
                       s->max_bytes, s->min_bytes);
    if (s->zero_copy && s->symmetric_memory)
        return rs_fail(err, RS_ERR_USAGE,
                       "[-z,--zero_copy] and [-m,--symmetric_memory] cannot both be 1; choose one");
    if (s->device_time_only && (s->iters > MOST_HELD_CALLS || s->warmup_iters > MOST_HELD_CALLS))
        return rs_fail(err, RS_ERR_USAGE, "[-t,--onlydevicetime] needs -n and -w of at most %d",
                       MOST_HELD_CALLS);
    if (s->device_time_only && s->mode == RS_MODE_AICPU_TS)
        return rs_fail(err, RS_ERR_USAGE,
                       "[-t,--onlydevicetime] cannot be used with -a aicpu_ts; choose one");
    if (s->json_path && s->csv_path && strcmp(s->json_path, s->csv_path) == 0)
        return rs_fail(err, RS_ERR_USAGE, "[--json] and [--csv] name the same file; give each its own");
    return true;
}

static void set_defaults(rs_settings *settings)
{
    bool scans = !settings->collective;
    settings->min_bytes = settings->max_bytes = scans ? 8 << 20 : 64 << 20;
    settings->type = &rs_datatypes[scans ? RS_INT8 : RS_FP32];
    settings->iters = scans ? 5 : 20;
    settings->warmup_iters = scans ? 1 : 10;
    settings->check = 1;
    settings->mode = RS_MODE_UNSET;
    settings->timeout_s = -1; /* the environment has a say */
    settings->repeats = 3;
}

bool rs_settings_parse(int argc, char **argv, rs_settings *settings, bool *wants_help, rs_error *err)
{
    set_defaults(settings);
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *value;
        if (strcmp(word, "--") == 0 && i + 1 == argc)
            break;
        if (word[0] != '-' || !word[1])
            return rs_fail(err, RS_ERR_USAGE, "\"%.100s\" is not an option, nor the value of one; see --help",
                           word);
        const option *o = find_option(word, settings, &value);
        if (!o)
            return rs_fail(err, RS_ERR_USAGE, "%s has no option \"%.100s\"; see --help", settings->program,
                           word);
        if (!o->value_name && value)
            return refuse(o, "takes no value", NULL, err);
        if (o->value_name && !value && ++i == argc)
            return refuse(o, "needs a value", NULL, err);
        value = value ? value : argv[i];
        *wants_help = o->kind == HELP;
        if (*wants_help)
            return true;
        if (o->kind == FLAG)
            *((bool *)settings + o->field) = true;
        else if (!set_value(o, value, settings, err))
            return refuse(o, err->message, value, err);
    }
    settings->pads_alltoall = settings->zero_copy && settings->collective == &rs_collectives[RS_ALLTOALL];
    return check_combination(settings, err);
}

void rs_settings_print_help(const rs_settings *settings)
{
    printf("Usage: mpirun [-f hostfile] -n RANKS %s [OPTION]...\n", settings->program);
    if (settings->collective)
        printf("Times and checks %s on HCCL, NCCL or MPI, as HCCL Test does.", settings->collective->name);
    else
        printf("Measures the links within and between nodes, and names the slow card, node or link.");
    printf(" Part of ringside " RS_VERSION ".\n");
    for (const option *o = options; o < options + RS_COUNT(options); o++) {
        if (o == options || !o->letter != !o[-1].letter)
            printf("\n");
        if (!is_offered(o, settings))
            continue;
        int width = o->letter ? printf("  -%c, ", o->letter) : printf("      ");
        width += printf("--%s %s", o->name, o->value_name ? o->value_name : "");
        printf("%*s%s\n", 31 - width, "", o->help);
    }
    if (settings->collective) {
        printf("\nTypes:");
        for (int i = 0; i < RS_DATATYPE_COUNT; i++)
            printf("%s %s", i == RS_FP32 ? "\n      " : "", rs_datatypes[i].name);
        printf("\nColumns: the size; the mean time of a call; size over time, in decimal GB/s; all ranks' "
               "verdict.");
    }
    printf("\nVariables: HCCL_TEST_USE_DEVS, HCCL_TEST_PROFILING, HCCL_TEST_PROFILING_PATH, HCCL_BUFFSIZE,\n"
           "           HCCL_SOCKET_IFNAME, RINGSIDE_MPI\n"
           "Exit codes: 0 passed, 1 wrong data, 2 back-end error, 3 timeout, 4 too slow, 255 wrong usage\n");
}

void rs_settings_free(rs_settings *settings)
{
    RS_FREE(settings->devices);
}
