#include "collective/run.h"

#include "base/log.h"
#include "base/text.h"
#include "collective/backends/products.h"
#include "collective/message.h"
#include "collective/options.h"
#include "launch/interrupt.h"
#include "launch/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool choose_device(rs_backend *backend, rs_error *err)
{
    const rs_settings *s = backend->settings;
    int rank = backend->world->rank, count = backend->device_count;
    backend->device = -1;
    if (!count)
        return true;
    if (s->devices.count && *RS_LAST(s->devices) >= count)
        return rs_fail(err, RS_ERR_USAGE,
                       "HCCL_TEST_USE_DEVS names device %d, but this node has devices 0 to %d",
                       *RS_LAST(s->devices), count - 1);
    if (s->devices_per_node > count)
        return rs_fail(err, RS_ERR_USAGE, "[-p,--npus] is %d, but this node has %d device%s",
                       s->devices_per_node, count, rs_plural((size_t)count));
    backend->device = s->devices.count ? s->devices.at[(size_t)rank % s->devices.count]
                                       : rank % (s->devices_per_node ? s->devices_per_node : count);
    return true;
}

static bool check_shared_settings(rs_run *run)
{
    const rs_settings *s = &run->settings;
    const rs_shared_setting shared[] = {
        {"the program", s->collective ? (int)s->collective->id : -1},
        {"-b", (double)s->min_bytes},
        {"-e", (double)s->max_bytes},
        {"-i", s->has_step ? (double)s->step_bytes : -1},
        {"-f", s->step_factor},
        {"-o", s->op},
        {"-d", s->type->id},
        {"-r", s->root},
        {"-n", s->iters},
        {"-w", s->warmup_iters},
        {"-c", s->check > 0},
        {"-z", s->zero_copy},
        {"-m", s->symmetric_memory},
        {"-s", s->nslb},
        {"-a", s->mode},
        {"-t", s->device_time_only},
        {"HCCL_BUFFSIZE", s->device_time_only ? (double)s->library_buffer_mb : 0},
        {"--json or --csv", s->json_path || s->csv_path},
        {"--time-of", s->time_choice},
        {"--min-bandwidth", s->floor_gb_per_s},
        {"--uneven", s->uneven},
        {"--duration", s->duration_s},
        {"--repeats", s->repeats},
        {"--rounds", s->most_rounds},
        {"--all-pairs", s->all_pairs},
        {"--pairs-at-once", s->pairs_at_once},
    };
    return rs_world_check_shared(&run->world, shared, RS_COUNT(shared), &run->err);
}

/* A run that fails early must not leave an earlier one's "passed" under its name. */
static void empty_old_results(const rs_run *run)
{
    const char *paths[] = {run->settings.json_path, run->settings.csv_path};
    struct stat status;
    for (size_t i = 0; run->world.rank == run->settings.root && i < RS_COUNT(paths); i++)
        if (paths[i] && stat(paths[i], &status) == 0 && S_ISREG(status.st_mode) && truncate(paths[i], 0) != 0)
            rs_say("Warning: %s still holds an earlier result: %s", paths[i], strerror(errno));
}

static bool admit(rs_run *run)
{
    enum { LEAST_HELD_BUFFER_MB = 100 };
    rs_settings *s = &run->settings;
    rs_backend *backend = &run->backend;
    if (s->library_buffer_mb <= LEAST_HELD_BUFFER_MB && backend->ops != &rs_nccl_backend)
        rs_backend_ignore(backend, &s->device_time_only, "-t 1", "it needs an HCCL_BUFFSIZE above 100");
    const rs_product *product = s->product ? rs_product_find(s->product) : NULL;
    if (s->product && !product)
        return rs_fail(&run->err, RS_ERR_USAGE, "[--product] takes a SoC's name or one of %s, not \"%.100s\"",
                       rs_product_names(), s->product);
    if (product && backend->ops != &rs_hccl_backend && !rs_product_admit(product, backend, &run->err))
        return false;
    return backend->ops->admit(backend, &run->err) && choose_device(backend, &run->err);
}

/* Only a warning, since a scheduler may show each rank another card under the same number. */
static void warn_of_shared_devices(const rs_run *run)
{
    const rs_world *world = &run->world;
    int count = run->backend.device_count;
    if (count < 2 || world->rank)
        return;
    int *users = rs_alloc((size_t)world->node_count * (size_t)count, sizeof *users);
    for (int rank = 0; rank < world->size; rank++) {
        if (run->devices[rank] >= count)
            continue;
        int *user = &users[world->members[rank].node * count + run->devices[rank]];
        if (*user) {
            rs_world_warn(world, "ranks %d and %d both use device %d on %s; check -p against the hostfile",
                          *user - 1, rank, run->devices[rank], world->members[rank].host);
            break;
        }
        *user = rank + 1;
    }
    free(users);
}

static void introduce(rs_run *run)
{
    const rs_world *world = &run->world;
    const rs_backend *backend = &run->backend;
    run->devices = rs_alloc((size_t)world->size, sizeof *run->devices);
    rs_world_all_gather(world, &backend->device, sizeof backend->device, run->devices);
    rs_world_say(world, "%s: back end %s (%s, %s), %d rank%s on %d node%s", world->program,
                 backend->ops->name, backend->library,
                 !backend->device_count ? "host memory"
                 : *backend->hardware   ? backend->hardware
                                        : "unnamed devices",
                 world->size, rs_plural((size_t)world->size), world->node_count,
                 rs_plural((size_t)world->node_count));
    for (int rank = 0; run->settings.lists_ranks && rank < world->size; rank++) {
        char device[32] = "";
        if (run->devices[rank] >= 0)
            snprintf(device, sizeof device, ", device %d", run->devices[rank]);
        rs_world_say(world, "  rank %d: %s, process %d%s", rank, world->members[rank].host,
                     world->members[rank].process_id, device);
    }
    if (world->size == 1)
        rs_world_warn(world, "with one rank nothing crosses a link; start several with mpirun -n");
    warn_of_shared_devices(run);
}

static bool check_memory(rs_run *run)
{
    rs_backend *backend = &run->backend;
    uint64_t free_bytes, library_bytes;
    if (!backend->ops->measure_memory(backend, &free_bytes, &library_bytes, &run->err))
        return false;
    uint64_t buffer_bytes = backend->send_bytes + backend->recv_bytes;
    if (buffer_bytes + library_bytes <= free_bytes)
        return true;
    rs_arena arena = {0};
    int sharers = run->world.machine_ranks;
    rs_error_set(&run->err, RS_ERR_INPUT,
                 "not enough memory: each rank needs %s for its buffers and %s for the library, and has "
                 "%s%s; lower %s",
                 rs_size_text(&arena, (int64_t)buffer_bytes), rs_size_text(&arena, (int64_t)library_bytes),
                 rs_size_text(&arena, (int64_t)free_bytes),
                 backend->device_count ? " on its device"
                 : sharers > 1         ? rs_arena_format(&arena, " as one of %d on its host", sharers)
                                       : "",
                 run->settings.collective ? "-e" : "-b");
    rs_arena_free(&arena);
    return false;
}

static bool set_up(const rs_program *program, rs_run *run)
{
    rs_backend *backend = &run->backend;
    const rs_backend_ops *ops = backend->ops;
    if (!rs_run_agree(run, ops->load(backend, &run->err)) || !rs_run_agree(run, admit(run)) ||
        !rs_run_agree(run, program->plan(run)))
        return false;
    introduce(run);
    if (!rs_run_agree(run, ops->open(backend, &run->err)) || !rs_run_agree(run, check_memory(run)))
        return false;
    if (program->announce)
        program->announce(run);
    rs_watch_phase(RS_PHASE_CONNECTING, 0);
    if (ops->connect && !rs_run_agree(run, ops->connect(backend, &run->err)))
        return false;
    rs_watch_phase(RS_PHASE_ALLOCATING, 0);
    return rs_run_agree(run, ops->allocate(backend, &run->err));
}

static rs_exit_code use_backend(const rs_program *program, rs_run *run)
{
    rs_exit_code code = RS_EXIT_PASSED;
    empty_old_results(run);
    bool is_sound = set_up(program, run) && program->measure(run, &code);
    if (!is_sound)
        code = rs_exit_code_of(&run->err);
    rs_watch_phase(RS_PHASE_CLOSING, 0);
    /* After an error, whatever fails next is its consequence. */
    bool closed = run->backend.ops->close(&run->backend, is_sound, &run->err) || !is_sound;
    if (closed && (fflush(stdout) != 0 || ferror(stdout)))
        closed = rs_fail(&run->err, RS_ERR_INPUT, "the table could not be written to stdout");
    return rs_run_agree(run, closed) || code != RS_EXIT_PASSED ? code : RS_EXIT_BACKEND;
}

static void keep_code_after_interrupt(const rs_world *world, rs_exit_code code)
{
    double any_interrupted = rs_was_interrupted();
    rs_world_maximum(world, &any_interrupted, 1);
    rs_stop_heeding_interrupts();
    if (any_interrupted > 0 && code != RS_EXIT_PASSED && world->rank == 0 && rs_launcher_may_lose_codes())
        rs_world_abort(world, code);
}

/* Without MPI the ranks cannot agree, and a launcher ends them all as soon as one fails. */
static rs_exit_code fail_alone(const rs_error *err)
{
    rs_sleep(rs_launcher_rank() ? 2 + rs_turn_s(rs_launcher_rank()) : 0);
    rs_say("Error: %s", err->message);
    return rs_exit_code_of(err);
}

int rs_run_main(const rs_program *program, const char *name, const rs_collective *collective, int argc,
                char **argv)
{
    rs_run run = {.settings = {.program = name, .collective = collective}, .started = rs_date_now()};
    run.backend = (rs_backend){.world = &run.world, .settings = &run.settings};
    bool wants_help = false;
    bool understood = rs_settings_parse(argc, argv, &run.settings, &wants_help, &run.err);
    if (wants_help) {
        if (!rs_launcher_rank())
            rs_settings_print_help(&run.settings);
        return RS_EXIT_PASSED;
    }
    understood = understood && rs_settings_read_environment(&run.settings, &run.err);
    setvbuf(stdout, NULL, _IOLBF, 0);
    rs_watch_start(run.settings.timeout_s);
    rs_exit_code code;
    rs_error join_err;
    if (rs_world_join(&run.world, name, run.settings.timeout_s != 0, &join_err)) {
        rs_watch_attach(&run.world);
        rs_catch_interrupts(run.world.mpi, run.world.rank, "Error: ");
        rs_watch_phase(RS_PHASE_SET_UP, 0);
        code = rs_run_agree(&run, understood) && rs_run_agree(&run, check_shared_settings(&run)) &&
                       rs_run_agree(&run, rs_backend_choose(&run.backend, &run.err))
                   ? use_backend(program, &run)
                   : rs_exit_code_of(&run.err);
        keep_code_after_interrupt(&run.world, code);
        rs_watch_phase(RS_PHASE_LEAVING, 0);
        rs_watch_attach(NULL);
        rs_world_leave(&run.world);
    } else {
        code = fail_alone(understood ? &join_err : &run.err);
    }
    rs_watch_stop();
    rs_settings_free(&run.settings);
    free(run.devices);
    return (int)code;
}
