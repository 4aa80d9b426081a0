#include "cli/options.h"

#include "base/parallel.h"
#include "cli/archive_options.h"
#include "cli/benchmark_options.h"
#include "cli/dump_options.h"
#include "cli/fabric_options.h"
#include "cli/inquiry_options.h"
#include "export/report.h"
#include "view/ops.h"

#include <unistd.h>

enum { MOST_THREADS = 1024 };

const rs_command *const rs_commands[] = {&rs_analyze_command,
                                         &rs_summary_command,
                                         &rs_ops_command,
                                         &rs_groups_command,
                                         &rs_comm_command,
                                         &rs_incast_command,
                                         &rs_pfc_command,
                                         &rs_experts_command,
                                         &rs_compare_command,
                                         &rs_bandwidth_command,
                                         &rs_serve_command,
                                         &rs_export_command,
                                         &rs_pack_command,
                                         &rs_simulate_command,
                                         &rs_manual_command,
                                         &rs_completion_command,
                                         NULL};

const char *rs_choices_text(rs_arena *arena, const rs_choice *choices)
{
    const char *text = choices->names[0];
    while ((++choices)->names[0])
        text = rs_arena_format(arena, "%s, %s", text, choices->names[0]);
    return text;
}

bool rs_choose(const rs_choice *choices, const char *name, int *value, rs_error *err)
{
    /* The names of JSON fields serve too. */
    rs_str wanted = rs_str_of(name);
    wanted.len -= rs_str_ends(wanted, "_us") ? strlen("_us") : 0;
    for (const rs_choice *choice = choices; choice->names[0]; choice++) {
        for (size_t i = 0; i < RS_COUNT(choice->names) && choice->names[i]; i++) {
            if (rs_str_like(wanted, choice->names[i])) {
                *value = choice->value;
                return true;
            }
        }
    }
    rs_arena scratch = {0};
    rs_error_set(err, RS_ERR_USAGE, "\"%s\" is not one of %s", name, rs_choices_text(&scratch, choices));
    rs_arena_free(&scratch);
    return false;
}

static bool parse_count(rs_str text, uint64_t least, uint64_t most, uint64_t *count)
{
    return rs_unsigned_parse(rs_str_trim(text), count) && *count >= least && *count <= most;
}

static bool set_step(rs_options *options, const char *value, rs_error *err)
{
    uint64_t step = 0;
    options->steps = strcmp(value, "all") == 0    ? RS_STEPS_MEAN
                     : strcmp(value, "each") == 0 ? RS_STEPS_EACH
                                                  : RS_STEPS_UNSET;
    if (options->steps == RS_STEPS_UNSET && !parse_count(rs_str_of(value), 0, RS_DECIMAL_MAX, &step))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a step's number, all or each", value);
    options->question.selection.one_step = options->steps == RS_STEPS_UNSET;
    options->question.selection.step = (int64_t)step;
    return true;
}

static bool set_ranks(rs_options *options, const char *value, rs_error *err)
{
    return strcmp(value, "all") == 0 ||
           rs_parse_list(rs_str_of(value), "ranks", &options->question.selection.ranks, err);
}

static bool set_rank(rs_options *options, const char *value, rs_error *err)
{
    uint64_t rank;
    if (!parse_count(rs_str_of(value), 0, RS_MOST_RANKS - 1, &rank))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not one rank below 1048576", value);
    options->rank = (int32_t)rank;
    return true;
}

static bool set_top(rs_options *options, const char *value, rs_error *err)
{
    uint64_t top = RS_TOP_ALL;
    if (strcmp(value, "all") != 0 && !parse_count(rs_str_of(value), 1, SIZE_MAX, &top))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a count from 1, or all", value);
    options->question.top = (size_t)top;
    return true;
}

bool rs_set_threads(rs_options *options, const char *value, rs_error *err)
{
    uint64_t threads;
    if (!parse_count(rs_str_of(value), 1, MOST_THREADS, &threads))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a count from 1 to %d", value, MOST_THREADS);
    options->request.threads = (int)threads;
    return true;
}

bool rs_check_html_option(rs_options *options, rs_error *err)
{
    return !options->html || rs_check_report_path(options->html, err) || rs_wrap(err, "--html");
}

static bool set_order(rs_options *options, const char *value, rs_error *err)
{
    options->has_order = true;
    return rs_choose(options->command->orders, value, &options->order, err);
}

static const rs_choice kinds[] = {
    {RS_COMPUTING_ONLY, {"computing", "compute"}}, {RS_COMMUNICATION_ONLY, {"communication", "comm"}}, {0}};

static bool set_kinds(rs_options *options, const char *value, rs_error *err)
{
    return rs_choose(kinds, value, &options->kinds, err);
}

static const rs_choice groupings[] = {{RS_BY_NAME, {"name"}},
                                      {RS_BY_TYPE, {"type"}},
                                      {RS_BY_CORE, {"core"}},
                                      {RS_BY_SHAPE, {"shape", "shapes"}},
                                      {0}};

static bool set_grouping(rs_options *options, const char *value, rs_error *err)
{
    return rs_choose(groupings, value, &options->grouping, err);
}

static bool set_language(rs_options *options, const char *value, rs_error *err)
{
    static const rs_choice languages[] = {{RS_ENGLISH, {"en"}}, {RS_CHINESE, {"zh", "zh-CN"}}, {0}};
    int language = RS_ENGLISH;
    bool known = rs_choose(languages, value, &language, err);
    options->question.language = (rs_language)language;
    return known;
}

static bool add_pattern(rs_options *options, const char *value, rs_error *err)
{
    if (!value[strspn(value, "*.|")] || strpbrk(value, "^$\\"))
        return rs_fail(err, RS_ERR_USAGE,
                       "\"%s\" is not part of a kernel's name; only * and | are special in it", value);
    RS_PUSH(options->request.comm_patterns, value);
    return true;
}

#define FIELD(name) .field = offsetof(rs_options, name)

const rs_option rs_option_table[] = {
    {"--what-if", "CHANGE", RS_FOR_ANALYZE,
     "Predict the step after a change, such as compute=20%,ranks=5 or links=2x or idle=0. May be repeated",
     .set = rs_add_what_if},
    {"--threshold", "NAME=VALUE", RS_FOR_ANALYZE | RS_FOR_EXPORT,
     "Change a threshold of the findings, such as gain=5%. May be repeated", .set = rs_set_threshold},
    {"--html", "FILE", RS_FOR_EXPERTS | RS_FOR_ANALYZE | RS_FOR_BANDWIDTH,
     "Also save the page as one file, which opens without a server", FIELD(html)},
    {"--benchmark", "FILE", RS_FOR_ANALYZE | RS_FOR_SERVE | RS_FOR_COMM,
     "Benchmark results to set beside the profile and the bandwidth that it reached. May be repeated",
     .set = rs_add_benchmark},
    {"--baseline", "PATH", RS_FOR_BANDWIDTH | RS_FOR_SERVE | RS_FOR_ANALYZE,
     "Benchmark results to compare each run with, or a profile that the page compares with. May be repeated",
     .set = rs_add_baseline},
    {"--collective", "NAME", RS_FOR_BANDWIDTH | RS_FOR_ANALYZE | RS_FOR_SERVE | RS_FOR_COMM,
     "The collective of benchmark logs that do not name it, such as all_reduce", .set = rs_set_collective},
    {"--rank-count", "N", RS_FOR_BANDWIDTH | RS_FOR_ANALYZE | RS_FOR_SERVE | RS_FOR_COMM,
     "The number of ranks of benchmark logs that do not list them", .set = rs_set_rank_count},
    {"--expert-load", "PATH", RS_FOR_ANALYZE | RS_FOR_SERVE,
     "Dumps of MoE expert load before balancing, for the page's Experts view. May be repeated",
     .set = rs_add_unbalanced_dump},
    {"--balanced", "PATH", RS_FOR_ANALYZE | RS_FOR_SERVE,
     "Dumps after balancing, to set beside them. May be repeated", .set = rs_add_balanced_dump},
    {"--topology", "PATH", RS_FOR_FABRIC,
     "Which card hangs on which switch: a rank table, saved LLDP output, topology.conf, a hostfile, a list "
     "of "
     "cables, or a folder of them; or rail or per-server, to assume that layout. May be repeated",
     .set = rs_add_topology},
    {"--counters", "PATH", RS_FOR_FABRIC,
     "Saved counters of the cards' ports, from hccn_tool or ethtool, or a folder of them. May be repeated",
     .set = rs_add_counters},
    {"--port-speed", "GBPS", RS_FOR_FABRIC, "The speed of every card's port in Gb/s, such as 200",
     .set = rs_set_port_speed},
    {"--xoff", "SIZE", RS_FOR_FABRIC,
     "The backlog of one ingress at which a switch pauses its neighbour, such as 500K; M is 10^6 bytes",
     .set = rs_set_xoff},
    {"--xon", "SIZE", RS_FOR_FABRIC, "The lower backlog at which it lets the neighbour continue",
     .set = rs_set_xon},
    {"--pause-delay", "TIME", RS_FOR_FABRIC, "How long a pause takes to act, such as 2us",
     .set = rs_set_pause_delay},
    {"--timing", NULL, RS_FOR_ANALYZE | RS_FOR_INCAST, "Say on stderr how long reading and analysing took",
     FIELD(timing)},
    {"--matrix", NULL, RS_FOR_COMM, "Show the links from rank to rank", FIELD(matrix)},
    {"--rank", "N", RS_FOR_OPS, "The rank to show; needed when there are several", .set = set_rank},
    {"--step", "N|all|each", RS_FOR_BREAKDOWNS, "One step, the mean per step, or a row for each step",
     .set = set_step},
    {"--step", "N|all", (RS_FOR_ALL & ~RS_FOR_BREAKDOWNS) | RS_FOR_INCAST, "One step, or the sum over all",
     .set = set_step},
    {"--ranks", "LIST", RS_FOR_ANALYZE,
     "Show only these ranks' times, such as 0-7,12; the verdict is still of all", .set = set_ranks},
    {"--ranks", "LIST", RS_FOR_SUMMARY, "Show and compare only these ranks, such as 0-7,12",
     .set = set_ranks},
    {"--ranks", "LIST", RS_FOR_GROUPS | RS_FOR_COMM | RS_FOR_INCAST,
     "Only what involves one of these ranks, such as 0-7,12", .set = set_ranks},
    {"--ranks", "LIST", RS_FOR_EXPORT, "Only these ranks, such as 0-7,12; all still help to align the clocks",
     .set = set_ranks},
    {"--group", "GROUP", RS_FOR_GROUPS | RS_FOR_COMM, "Only the groups of this kind (such as dp), name or id",
     FIELD(group)},
    {"--kind", "KIND", RS_FOR_OPS, "Only computing or communication operators", .set = set_kinds,
     .choices = kinds},
    {"--core", "CORE", RS_FOR_OPS, "Only operators on this accelerator core, such as AI_CORE", FIELD(core)},
    {"--filter", "TEXT", RS_FOR_OPS, "Only operators whose name or type holds this text", FIELD(filter)},
    {"--group-by", "KEY", RS_FOR_OPS, "Add operators up by name, type, core or shape", .set = set_grouping,
     .choices = groupings},
    {"--order-by", "KEY", RS_FOR_ALL & ~RS_FOR_GROUPS, "Sort by", .set = set_order},
    {"--reverse", NULL, RS_FOR_ALL & ~RS_FOR_GROUPS, "Sort the other way", FIELD(question.reverse)},
    {"--top", "N|all", RS_FOR_ALL | RS_FOR_INCAST | RS_FOR_EXPERTS | RS_FOR_COMPARE,
     "Show only the first N rows, or all however many", .set = set_top},
    {"--strategy", "SIZES", RS_FOR_PROFILES & ~RS_FOR_OPS,
     "The parallel sizes, such as tp=2,pp=2,dp=4,ep=2, in place of those saved, recorded or inferred; auto "
     "ignores the saved ones",
     FIELD(strategy)},
    {"--order", "NAME", RS_FOR_PROFILES & ~RS_FOR_OPS,
     "The order of the ranks, such as Megatron-LM(tp-cp-ep-dp-pp), tp-pp-dp, mindspeed, mindie or vllm",
     FIELD(strategy_order)},
    {"--comm-pattern", "TEXT", RS_FOR_PROFILES | RS_FOR_PACK,
     "Count kernels whose name holds this text as communication; * stands for anything and | separates "
     "choices. May be repeated",
     .set = add_pattern},
    {"--archive-limit", "NAME=VALUE", RS_FOR_PROFILES | RS_FOR_PACK | RS_FOR_BANDWIDTH | RS_FOR_EXPERTS,
     "Change how far an archive may expand: size=256G, ratio=1000, members=2000000 or depth=3. May be "
     "repeated",
     .set = rs_set_archive_limit},
    {"--json", NULL, RS_FOR_ANSWERS, "Write JSON, with every row", FIELD(json)},
    {"--wide", NULL, RS_FOR_ANSWERS, "Never shorten or wrap to fit the terminal", FIELD(wide)},
    {"--lang", "en|zh", RS_FOR_ANSWERS, "The language of labels and advice", .set = set_language},
    {"--strict", NULL, RS_FOR_PACK | RS_FOR_ANSWERS | RS_FOR_EXPORT, "Exit with 1 when there is a warning",
     FIELD(strict)},
    {"--threads", "N", RS_FOR_PROFILES | RS_FOR_PACK, "Read with N threads instead of one per core",
     .set = rs_set_threads},
    {"--help", NULL,
     RS_FOR_PACK | RS_FOR_MANUALS | RS_FOR_ANSWERS | RS_FOR_SERVE | RS_FOR_EXPORT | RS_FOR_SIMULATE,
     "Show this help", FIELD(help)},
    {"--version", NULL, RS_FOR_PACK | RS_FOR_ANSWERS | RS_FOR_SERVE | RS_FOR_EXPORT | RS_FOR_SIMULATE,
     "Show the version", FIELD(version)},
    {0},
};

static const rs_option *find_option(const rs_option *table, const char *argument, unsigned commands)
{
    rs_str name = strcmp(argument, "-h") == 0 ? RS_STR("--help") : (rs_str){argument, strcspn(argument, "=")};
    for (const rs_option *option = table; option && option->name; option++)
        if (option->commands & commands && rs_str_is(name, option->name))
            return option;
    return NULL;
}

static const rs_command *find_command(const char *name)
{
    name = strcmp(name, "analyse") == 0 ? "analyze" : name;
    for (const rs_command *const *command = rs_commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1];
}

/* The first argument that is neither an option nor an option's value. */
static int first_word(int argc, char **argv)
{
    int i = 1;
    for (; i < argc && is_option(argv[i]) && strcmp(argv[i], "--") != 0; i++) {
        const rs_option *option = find_option(rs_option_table, argv[i], RS_FOR_ANSWERS);
        for (const rs_command *const *command = rs_commands; !option && *command; command++)
            option = find_option((*command)->own_options, argv[i], (*command)->bit);
        i += option && option->value_name && !strchr(argv[i], '=');
    }
    return i;
}

/* Moves `*index` to the option's value, when that is the next argument. */
static bool take_option(int argc, char **argv, int *index, rs_options *options, rs_error *err)
{
    const char *argument = argv[*index], *equals = strchr(argument, '=');
    const rs_option *option = find_option(options->command->own_options, argument, options->command->bit);
    option = option ? option : find_option(rs_option_table, argument, options->command->bit);
    if (!option)
        return rs_fail(err, RS_ERR_USAGE, "%s has no option %.*s; see `ringside %s --help`",
                       options->command->name, (int)strcspn(argument, "="), argument, options->command->name);
    if (!option->value_name) {
        *(bool *)((char *)options + option->field) = true;
        return !equals || rs_fail(err, RS_ERR_USAGE, "%s takes no value", option->name);
    }
    if (!equals && *index + 1 == argc)
        return rs_fail(err, RS_ERR_USAGE, "%s needs a value: %s", option->name, option->value_name);
    const char *value = equals ? equals + 1 : argv[++*index];
    if (option->set)
        return option->set(options, value, err) || rs_wrap(err, "%s", option->name);
    memcpy((char *)options + option->field, &value, sizeof value);
    return true;
}

bool rs_options_parse(int argc, char **argv, rs_options *options, rs_error *err)
{
    *options = (rs_options){.request = {.only_rank = RS_EVERY_RANK, .threads = rs_core_count()},
                            .rank = RS_NO_RANK,
                            .thresholds = rs_default_thresholds,
                            .fabric = {.pfc = RS_PFC_UNSET},
                            .simulation = rs_sim_job_default()};
    int word = first_word(argc, argv);
    if (word < argc && strcmp(argv[word], "help") == 0) {
        options->help = true;
        options->command = word + 1 < argc ? find_command(argv[word + 1]) : NULL;
        return true;
    }
    const rs_command *named = word < argc ? find_command(argv[word]) : NULL;
    if (!named && word < argc && !is_option(argv[word]) && !strpbrk(argv[word], "/.") &&
        access(argv[word], F_OK) != 0)
        return rs_fail(err, RS_ERR_USAGE,
                       "\"%s\" is neither a command nor a path that exists; see `ringside --help`",
                       argv[word]);
    options->command = named ? named : &rs_analyze_command;
    options->request.parts = options->command->parts;
    options->order = options->command->orders ? options->command->orders[0].value : 0;

    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        if (!options_ended && strcmp(argv[i], "--") == 0)
            options_ended = true;
        else if (!options_ended && is_option(argv[i])) {
            if (!take_option(argc, argv, &i, options, err))
                return false;
        } else if (!named || i != word)
            RS_PUSH(options->request.paths, argv[i]);
    }
    if (options->help || options->version) {
        options->command = named;
        return true;
    }
    /* Benchmark results need no profile beside them, and the server tells the two apart. */
    if (!options->request.paths.count && options->command == &rs_serve_command)
        RS_MOVE(options->request.paths, options->benchmarks.paths);
    if (!options->request.paths.count && !options->command->run_alone)
        return rs_fail(err, RS_ERR_USAGE,
                       "give %s folder or files, as in `ringside %s`; see `ringside --help`",
                       options->command->inputs && !options->command->parts ? "the results'" : "a profile's",
                       options->command->examples[0]);
    return !options->command->finish_options || options->command->finish_options(options, err);
}

void rs_options_free(rs_options *options)
{
    rs_sim_job_free(&options->simulation);
    RS_EACH (rs_change, change, options->changes)
        RS_FREE(change->ranks);
    RS_FREE(options->changes);
    rs_arena_free(&options->arena);
    RS_FREE(options->request.paths);
    RS_FREE(options->topologies);
    RS_FREE(options->counter_paths);
    rs_topology_free(&options->fabric.topology);
    rs_counters_free(&options->fabric.counters);
    rs_experts_options_free(&options->experts);
    rs_pfc_options_free(&options->pfc);
    RS_FREE(options->benchmarks.paths);
    RS_FREE(options->benchmarks.baselines);
    RS_FREE(options->request.comm_patterns);
    RS_FREE(options->question.selection.ranks);
}
