#include "collective/world.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"
#include "collective/host.h"
#include "collective/message.h"
#include "collective/watchdog.h"
#include "launch/launcher.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* What each rank tells the others when it joins. */
typedef struct {
    rs_member member;
    int node_leader;
    cpu_set_t cores;
} greeting;

void rs_world_abort(const rs_world *world, rs_exit_code code)
{
    rs_launcher_abort(world && world->members ? world->mpi : NULL, (int)code);
}

bool rs_world_mpi_passed(const rs_world *world, int error, rs_error *err)
{
    char reason[256];
    if (!error)
        return true;
    world->mpi->explain(error, reason, sizeof reason);
    return rs_fail(err, RS_ERR_INPUT, "MPI failed, retcode: %d (%s)", error, reason);
}

static void insist(const rs_world *world, int error)
{
    rs_error err;
    if (rs_world_mpi_passed(world, error, &err))
        return;
    rs_say("Error: rank %d on %s: %s", world->rank, world->facts.host, err.message);
    rs_world_abort(world, RS_EXIT_BACKEND);
}

/* For what was begun on the control channel. False when it is not done by `end_s`. */
static bool await(const rs_world *world, double end_s)
{
    const double short_wait_s = 0.002, nap_s = 0.0002;
    for (double start_s = rs_seconds_now();;) {
        bool is_done;
        insist(world, world->mpi->test(RS_MPI_CONTROL, &is_done));
        double now_s = rs_seconds_now();
        if (is_done || now_s > end_s)
            return is_done;
        if (world->is_crowded && now_s > start_s + short_wait_s)
            rs_sleep(nap_s);
        else if (world->is_crowded)
            sched_yield();
    }
}

/* After one non-blocking collective, Open MPI polls for them in every later call, which shows in the times.
 */
static void converse(const rs_world *world, rs_mpi_call call)
{
    insist(world, (world->is_crowded ? world->mpi->begin : world->mpi->run)(RS_MPI_CONTROL, &call));
    await(world, INFINITY);
}

/* A barrier from plain messages, so that one rank can give up on it. Each round passes on what was heard,
 * twice as far. */
static bool spread(const rs_world *world, bool *is_raised, double end_s)
{
    /* After giving up, MPI may still use them. */
    static bool told, heard;
    for (int64_t distance = 1, size = world->size; distance < size; distance *= 2) {
        told = *is_raised;
        insist(world, world->mpi->begin_transfer(RS_MPI_CONTROL, &heard, sizeof heard,
                                                 (int)((world->rank + size - distance) % size), false));
        insist(world, world->mpi->begin_transfer(RS_MPI_CONTROL, &told, sizeof told,
                                                 (int)((world->rank + distance) % size), true));
        if (!await(world, end_s))
            return false;
        *is_raised |= heard;
    }
    return true;
}

void rs_world_broadcast(const rs_world *world, void *bytes, size_t size, int root)
{
    converse(
        world,
        (rs_mpi_call){.kind = RS_MPI_BROADCAST, .width = 1, .recv = bytes, .count = (int)size, .root = root});
}

void rs_world_all_gather(const rs_world *world, const void *item, size_t item_size, void *all)
{
    converse(world,
             (rs_mpi_call){
                 .kind = RS_MPI_ALL_GATHER, .width = 1, .send = item, .recv = all, .count = (int)item_size});
}

void rs_world_maximum(const rs_world *world, double *values, size_t count)
{
    converse(world, (rs_mpi_call){.kind = RS_MPI_ALL_REDUCE,
                                  .number = RS_MPI_REAL,
                                  .width = sizeof *values,
                                  .op = RS_MPI_MAX,
                                  .recv = values,
                                  .count = (int)count});
}

bool rs_world_check_shared(const rs_world *world, const rs_shared_setting *settings, size_t count,
                           rs_error *err)
{
    double *extremes = rs_alloc(2 * count, sizeof *extremes);
    for (size_t i = 0; i < count; i++) {
        extremes[i] = settings[i].value;
        extremes[count + i] = -settings[i].value;
    }
    rs_world_maximum(world, extremes, 2 * count);
    size_t same = 0;
    while (same < count && extremes[same] == -extremes[count + same])
        same++;
    free(extremes);
    return same == count ||
           rs_fail(
               err, RS_ERR_USAGE,
               "%s differs between the ranks; give all the same (Open MPI passes a variable on only with -x)",
               settings[same].name);
}

static void share_failure(const rs_world *world, bool ok, rs_error *err)
{
    bool *failed = rs_alloc((size_t)world->size, sizeof *failed);
    rs_world_all_gather(world, &(bool){!ok}, sizeof *failed, failed);
    int first = -1, count = 0;
    for (int rank = 0; rank < world->size; rank++)
        if (failed[rank] && !count++)
            first = rank;
    rs_arena arena = {0};
    if (world->rank == first && count == world->size)
        rs_say("Error: %s", err->message);
    else if (world->rank == first)
        rs_say("Error: rank %d on %s%s: %s", first, world->members[first].host,
               count > 1 ? rs_arena_format(&arena, " (ranks %s failed)",
                                           rs_chosen_ranks_text(&arena, failed, world->size))
                         : "",
               err->message);
    rs_world_broadcast(world, &err->kind, sizeof err->kind, first);
    rs_arena_free(&arena);
    free(failed);
}

bool rs_world_agree(const rs_world *world, bool ok, rs_error *err)
{
    /* The others may be in a collective that they can never leave. The first failed rank gives up first. */
    double end_s = ok ? INFINITY : rs_seconds_now() + 3 + rs_turn_s(world->rank);
    bool any_failed = !ok;
    rs_watch_waiting();
    if (!spread(world, &any_failed, end_s)) {
        rs_say("Error: rank %d on %s: %s", world->rank, world->members[world->rank].host, err->message);
        rs_world_abort(world, rs_exit_code_of(err));
    }
    if (any_failed)
        share_failure(world, ok, err);
    return !any_failed;
}

void rs_world_say(const rs_world *world, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (world->rank == 0)
        rs_vsay(format, args);
    va_end(args);
}

static int by_host(const void *a, const void *b, const void *members)
{
    const rs_member *at = members;
    return strcmp(at[*(const int *)a].host, at[*(const int *)b].host);
}

/* Containers and network namespaces can be separate nodes under one name. */
static void tell_hosts_apart(rs_world *world, const greeting *greetings)
{
    RS_VEC(int) leaders = {0};
    for (int rank = 0; rank < world->size; rank++)
        if (greetings[rank].node_leader == rank)
            RS_PUSH(leaders, rank);
    RS_SORT(leaders, by_host, world->members);
    bool *is_ambiguous = rs_alloc((size_t)world->size, sizeof *is_ambiguous);
    for (size_t i = 1; i < leaders.count; i++)
        if (by_host(&leaders.at[i - 1], &leaders.at[i], world->members) == 0)
            is_ambiguous[leaders.at[i - 1]] = is_ambiguous[leaders.at[i]] = true;
    for (int rank = 0; rank < world->size; rank++) {
        int leader = greetings[rank].node_leader;
        char *host = world->members[rank].host;
        snprintf(host, RS_HOST_NAME_SIZE, "%s", greetings[leader].member.host);
        if (is_ambiguous[leader])
            snprintf(host + strlen(host), RS_HOST_NAME_SIZE - strlen(host), "#%d",
                     world->members[rank].node + 1);
    }
    free(is_ambiguous);
    RS_FREE(leaders);
}

static void place_members(rs_world *world, const greeting *greetings)
{
    int *node_sizes = rs_alloc((size_t)world->size, sizeof *node_sizes);
    world->members = rs_alloc((size_t)world->size, sizeof *world->members);
    for (int rank = 0; rank < world->size; rank++) {
        rs_member *member = &world->members[rank];
        int leader = greetings[rank].node_leader;
        *member = greetings[rank].member;
        member->node = leader == rank ? world->node_count++ : world->members[leader].node;
        member->slot = node_sizes[member->node]++;
    }
    free(node_sizes);
    tell_hosts_apart(world, greetings);
}

static void count_neighbours(rs_world *world, const greeting *greetings)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int rank = 0; rank < world->size; rank++) {
        if (world->members[rank].machine != world->members[world->rank].machine)
            continue;
        world->machine_ranks++;
        CPU_OR(&cores, &cores, &greetings[rank].cores);
    }
    double is_crowded = CPU_COUNT(&cores) > 0 && world->machine_ranks > CPU_COUNT(&cores);
    rs_world_maximum(world, &is_crowded, 1);
    world->is_crowded = is_crowded > 0;
}

static void greet(rs_world *world)
{
    enum { LONGEST_NAME = 63 };
    rs_arena arena = {0};
    greeting own = {.member = {.process_id = getpid(), .machine = rs_host_machine()},
                    .node_leader = world->facts.node_leader};
    snprintf(own.member.host, sizeof own.member.host, "%.*s", LONGEST_NAME,
             rs_text_printable(&arena, rs_str_of(world->facts.host)));
    if (!own.member.machine)
        own.member.machine = (uint64_t)own.node_leader;
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    greeting *greetings = rs_arena_alloc(&arena, (size_t)world->size, sizeof own);
    rs_world_all_gather(world, &own, sizeof own, greetings);
    place_members(world, greetings);
    count_neighbours(world, greetings);
    rs_arena_free(&arena);
}

bool rs_world_join(rs_world *world, const char *program, bool needs_mail, rs_error *err)
{
    *world = (rs_world){.program = program, .mpi = rs_launcher_load_mpi(err)};
    if (!world->mpi)
        return false;
    int error = world->mpi->init(needs_mail ? rs_launcher_mail() : RS_NO_MAIL, &world->facts);
    if (error)
        return rs_fail(err, RS_ERR_INPUT, "MPI could not start, retcode: %d", error);
    if (!rs_launcher_check(&world->facts, err)) {
        world->mpi->finalize();
        return false;
    }
    world->rank = world->facts.rank;
    world->size = world->facts.size;
    greet(world);
    return true;
}

void rs_world_leave(rs_world *world)
{
    rs_launcher_finalize(world->mpi, &world->facts, world->node_count > 1);
    free(world->members);
    world->members = NULL;
}
