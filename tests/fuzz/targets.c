/* Most targets write the input as files and run a whole command on them, so that what a parser lets through
 * meets the analyses too. The input's first byte chooses the command. */
#include "fuzz/targets.h"

#include "cli/options.h"
#include "fuzz/benchmark_options.h"
#include "fuzz/bundle.h"
#include "serve/routes.h"

#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_COMMANDS = 10, MOST_WORDS = 64, LONGEST_COMMAND = 256 };

typedef struct {
    const char *name;
    void (*run)(rs_str input);
    const char *commands[MOST_COMMANDS];
} target;

/* src/cli/main.c, compiled under this name. */
int ringside_main(int argc, char **argv);

/* With every checksum 0, a changed byte of a pack reaches the decoder. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's --wrap chooses the name
uint32_t __wrap_rs_checksum(uint32_t checksum, rs_str bytes);
// NOLINTNEXTLINE(bugprone-reserved-identifier)
uint32_t __wrap_rs_checksum(uint32_t checksum, rs_str bytes)
{
    (void)checksum;
    (void)bytes;
    return 0;
}

static const target *chosen;
static char folder[PATH_MAX];

static void require(bool holds, const char *rule)
{
    if (holds)
        return;
    fprintf(stderr, "broken: %s\n", rule);
    abort();
}

static int split_words(char *text, const char *separators, char **words)
{
    int count = 0;
    words[count++] = "ringside";
    for (char *word; count < MOST_WORDS && (word = strsep(&text, separators));)
        words[count++] = word;
    words[count] = NULL;
    return count;
}

static void check_output(void)
{
    char bytes[BUFSIZ];
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    for (ssize_t count; (count = read(STDOUT_FILENO, bytes, sizeof bytes)) > 0;)
        require(!memchr(bytes, '\033', (size_t)count), "no escape code reaches the terminal");
    require(!ftruncate(STDOUT_FILENO, 0) && !lseek(STDOUT_FILENO, 0, SEEK_SET), "the output can be emptied");
}

static int run_command(const char *command)
{
    char text[LONGEST_COMMAND], *words[MOST_WORDS + 1];
    snprintf(text, sizeof text, "%s", command);
    int code = ringside_main(split_words(text, " ", words), words);
    check_output();
    return code;
}

static void run_chosen_command(rs_str input)
{
    size_t count = 0;
    while (count < MOST_COMMANDS && chosen->commands[count])
        count++;
    if (count)
        run_command(chosen->commands[(unsigned char)input.at[0] % count]);
    remove_tree("in");
    remove_tree("out");
}

static void fuzz_files(rs_str input)
{
    bundle_write_files(input, "in");
    run_chosen_command(input);
}

static void fuzz_zip(rs_str input)
{
    mkdir("in", S_IRWXU);
    bundle_write_zip(input, "in/load.pt");
    run_chosen_command(input);
}

static rs_profile *served_job(void)
{
    static const char *paths[] = {"job"};
    static const rs_fabric_inputs fabric = {.pfc = RS_PFC_UNSET};
    static rs_profile profile;
    if (profile.state == RS_READY)
        return &profile;
    rs_request request = {.paths = {paths, 1, 1}, .only_rank = RS_EVERY_RANK, .threads = 1};
    rs_error err;
    require(rs_profile_open(&profile, &request, &(rs_bench_request){0}, &fabric, NULL, NULL, &err),
            "the job opens");
    rs_profile_read(&profile);
    require(profile.state == RS_READY, "the job is read");
    return &profile;
}

/* The input is a route and its query. Only GET, so that no input changes what the next one meets. */
static void fuzz_query(rs_str input)
{
    char *text = strndup(input.at, input.len), *query = text;
    const char *name = strsep(&query, "?");
    struct evkeyvalq parameters;
    if (evhttp_parse_query_str(query ? query : "", &parameters) == 0) {
        rs_error err;
        for (const rs_api_route *route = rs_routes; route->name; route++)
            if (strcmp(route->name, name) == 0 && strcmp(route->method, "GET") == 0)
                rs_answer_route(
                    route, &(rs_exchange){.profile = served_job(), .parameters = &parameters, .body = stdout},
                    &err);
        fflush(stdout);
        check_output();
        evhttp_clear_headers(&parameters);
    }
    free(text);
}

static void parse_as_analyser(int count, char **words)
{
    rs_options options;
    rs_strategy strategy;
    rs_error err;
    if (rs_options_parse(count, words, &options, &err))
        rs_strategy_parse(options.strategy, options.strategy_order, &strategy, &err);
    rs_options_free(&options);
}

/* The input has an argument on each line. They are only parsed, and name nothing outside the folder. */
static void fuzz_options(rs_str input)
{
    char *text = strndup(input.at, input.len), *words[MOST_WORDS + 1];
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '_';
    int count = split_words(text, "\n", words);
    parse_as_analyser(count, words);
    parse_as_benchmark(input.len, count, words);
    free(text);
}

#define ON_PROFILE(command) command " in --threads 1"
#define PROFILE_COMMANDS                                                                                     \
    ON_PROFILE("analyze"), "analyze in --json --threads 2", ON_PROFILE("comm --matrix"), ON_PROFILE("comm"), \
        ON_PROFILE("ops --rank 0"), ON_PROFILE("incast --all"), ON_PROFILE("experts"),                       \
        ON_PROFILE("export --to perfetto -o out"), ON_PROFILE("compare job")

static const target targets[] = {
    {"json", fuzz_files, {PROFILE_COMMANDS}},
    {"csv", fuzz_files, {PROFILE_COMMANDS}},
    {"pack", fuzz_files, {PROFILE_COMMANDS}},
    {"pt", fuzz_zip, {"experts in/load.pt", "experts in --devices 2 --json"}},
    {"topology", fuzz_files, {"incast job --topology in --threads 1", "pfc in/scenario.json"}},
    {"logs", fuzz_files, {"bandwidth in --sizes", "bandwidth in --json", "incast in"}},
    {"query", fuzz_query, {0}},
    {"options", fuzz_options, {0}},
};

static void remove_folder(void)
{
    remove_tree(folder);
}

static void start(void)
{
    const char *name = getenv("RS_FUZZ_TARGET"), *parent = getenv("TMPDIR");
    for (size_t i = 0; name && i < RS_COUNT(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            chosen = &targets[i];
    require(chosen != NULL, "RS_FUZZ_TARGET names a target");
    snprintf(folder, sizeof folder, "%s/ringside-fuzz-XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(folder) && !chdir(folder) && !atexit(remove_folder) &&
                !setenv("XDG_STATE_HOME", folder, 1),
            "there is a folder to work in");
    require(dup2(memfd_create("output", 0), STDOUT_FILENO) >= 0, "the output can be kept");
    const char *format = chosen->run == fuzz_query ? "ascend-db" : "kineto";
    char command[LONGEST_COMMAND];
    snprintf(command, sizeof command,
             "simulate -o job --format %s --strategy tp=1,dp=4,pp=1 --ranks-per-host 2 --steps 1 --layers 1 "
             "--micro-batches 1 --fault slow_device:ranks=1",
             format);
    require(!run_command(command), "a job can be simulated");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!chosen)
        start();
    if (chosen && size)
        chosen->run((rs_str){(const char *)data, size});
    return 0;
}
