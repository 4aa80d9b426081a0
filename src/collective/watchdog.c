#include "collective/watchdog.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "collective/hang.h"
#include "collective/message.h"
#include "launch/launcher.h"

#include <pthread.h>
#include <stdatomic.h>

/* Time is counted in ticks, so that a job that was suspended as a whole is not taken for hung. */
static const double tick_s = 0.25;

typedef struct {
    bool is_roll_call;
    rs_standing standing;
} letter;
_Static_assert(sizeof(letter) <= RS_MPI_LETTER_BYTES, "a letter fits the mail");

static struct {
    /* The main thread's. */
    _Atomic uint64_t stage, progress, size_bytes;
    _Atomic rs_phase phase;
    _Atomic int peer;
    clockid_t main_clock;
    double timeout_s;
    pthread_t watcher, backstop;

    pthread_mutex_t stop_lock;
    pthread_cond_t stop_signal;
    bool stops;

    pthread_mutex_t world_lock; /* held while the watcher uses the world */
    const rs_world *world;

    /* The watcher's. */
    _Atomic uint64_t ticks;
    rs_standing own;
    int64_t main_time_ns;
    double sleeping_s, excused_s;
    bool has_given_way;
    rs_arena posted;
} dog = {.peer = -1, .stop_lock = PTHREAD_MUTEX_INITIALIZER, .world_lock = PTHREAD_MUTEX_INITIALIZER};

void rs_watch_waiting(void)
{
    dog.progress = 0;
    dog.peer = -1;
    dog.stage++;
}

void rs_watch_peer(int peer)
{
    dog.peer = peer;
}

void rs_watch_phase(rs_phase phase, uint64_t size_bytes)
{
    dog.phase = phase;
    dog.size_bytes = size_bytes;
    rs_watch_waiting();
}

void rs_watch_progress(void)
{
    /* It is inside the timed loop, and there is one writer, so it needs no locked instruction. */
    atomic_store_explicit(&dog.progress, atomic_load_explicit(&dog.progress, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

static rs_standing standing_now(void)
{
    return (rs_standing){.has_answered = true,
                         .phase = dog.phase,
                         .peer = dog.peer,
                         .size_bytes = dog.size_bytes,
                         .stage = dog.stage,
                         .progress = dog.progress};
}

/* False when the watchdog is stopped. */
static bool rest(double seconds)
{
    int64_t end_ns = rs_clock_ns(CLOCK_MONOTONIC) + (int64_t)(seconds * 1e9);
    struct timespec end = {end_ns / 1000000000, end_ns % 1000000000};
    pthread_mutex_lock(&dog.stop_lock);
    while (!dog.stops && pthread_cond_timedwait(&dog.stop_signal, &dog.stop_lock, &end) == 0)
        continue;
    bool goes_on = !dog.stops;
    pthread_mutex_unlock(&dog.stop_lock);
    return goes_on;
}

static void look(double passed_s)
{
    dog.ticks++;
    rs_standing now = standing_now();
    int64_t main_time_ns = rs_clock_ns(dog.main_clock);
    dog.sleeping_s = main_time_ns == dog.main_time_ns ? dog.sleeping_s + passed_s : 0;
    dog.main_time_ns = main_time_ns;
    now.is_asleep = dog.sleeping_s >= 2 * tick_s;
    if (now.stage == dog.own.stage && now.progress == dog.own.progress)
        now.stalled_s = dog.own.stalled_s + passed_s;
    else
        dog.excused_s = 0;
    dog.has_given_way &= now.stalled_s > 0;
    dog.own = now;
}

static double roll_call_s(const rs_world *world)
{
    return 2 + world->size / 4000.0;
}

/* MPI may read a letter until its peer has taken it, which nobody waits for. So none is changed or freed. */
static const letter *write_letter(bool is_roll_call)
{
    letter *written = rs_arena_alloc(&dog.posted, 1, sizeof *written);
    *written = (letter){is_roll_call, dog.own};
    return written;
}

/* Answers roll calls, and files answers in `standings`, which may be NULL. True when a rank with a better
 * right calls the roll. */
static bool read_mail(const rs_world *world, rs_standing *standings)
{
    bool defers = false;
    letter got;
    for (int peer; world->mpi->collect(&got, sizeof got, &peer);) {
        /* Only an answer shows that letters pass both ways. */
        if (standings && !got.is_roll_call)
            standings[peer] = got.standing;
        if (!got.is_roll_call)
            continue;
        world->mpi->post(write_letter(false), sizeof(letter), peer);
        defers |= !standings || peer < world->rank;
    }
    return defers;
}

static void excuse(double seconds)
{
    dog.excused_s = rs_greater(dog.excused_s, dog.own.stalled_s + seconds);
}

/* It returns when the job turns out to be alive, or another rank will end it. */
static void call_roll(const rs_world *world)
{
    const double step_s = 0.02;
    rs_standing *standings = rs_alloc((size_t)world->size, sizeof *standings);
    const letter *roll_call = write_letter(true);
    for (int rank = 0; rank < world->size; rank++)
        if (rank != world->rank)
            world->mpi->post(roll_call, sizeof *roll_call, rank);
    bool stands_down = false, all_answered = false;
    for (int steps = 0; !stands_down && !all_answered && steps * step_s < roll_call_s(world); steps++) {
        stands_down = !rest(step_s) || read_mail(world, standings);
        look(step_s);
        standings[world->rank] = dog.own;
        all_answered = true;
        for (int rank = 0; rank < world->size; rank++) {
            all_answered &= standings[rank].has_answered;
            stands_down |= standings[rank].has_answered && standings[rank].stalled_s < dog.timeout_s / 2;
        }
    }
    int answers = 0;
    for (int rank = 0; rank < world->size; rank++)
        answers += standings[rank].has_answered;
    /* This may be the rank that is cut off, and then the others tell it better. */
    if (!stands_down && 2 * answers < world->size && !dog.has_given_way) {
        dog.has_given_way = stands_down = true;
        excuse(2 * roll_call_s(world) + rs_turn_s(world->size));
    }
    if (!stands_down) {
        rs_hang_explain(world, standings, dog.timeout_s);
        rs_world_abort(world, RS_EXIT_TIMEOUT);
    }
    excuse(dog.timeout_s / 2);
    free(standings);
}

static void *watch(void *unused)
{
    while (rest(tick_s)) {
        look(tick_s);
        pthread_mutex_lock(&dog.world_lock);
        const rs_world *world = dog.world;
        bool has_mail = world && world->facts.has_mail;
        if (has_mail && read_mail(world, NULL))
            excuse(2 * roll_call_s(world));
        double due_s =
            rs_greater(dog.timeout_s, dog.excused_s) + rs_turn_s(world ? world->rank : rs_launcher_rank());
        /* Launchers take their time, whatever the limit for a collective is. */
        if (dog.own.stalled_s >= (world ? due_s : due_s + 20)) {
            if (has_mail) {
                call_roll(world);
            } else {
                rs_hang_explain_own(&dog.own, dog.timeout_s);
                rs_world_abort(NULL, RS_EXIT_TIMEOUT);
            }
        }
        pthread_mutex_unlock(&dog.world_lock);
    }
    return unused;
}

/* When MPI itself is wedged, the watcher hangs in it too. */
static void *watch_watcher(void *unused)
{
    const double step_s = 2, grace_s = 10;
    rs_standing seen = {0};
    uint64_t ticks = 0;
    while (rest(step_s)) {
        rs_standing now = standing_now();
        if (ticks == dog.ticks && now.stage == seen.stage && now.progress == seen.progress)
            now.stalled_s = seen.stalled_s + step_s;
        seen = now;
        ticks = dog.ticks;
        if (seen.stalled_s >= dog.timeout_s + grace_s) {
            rs_hang_explain_own(&seen, dog.timeout_s);
            rs_world_abort(NULL, RS_EXIT_TIMEOUT);
        }
    }
    return unused;
}

void rs_watch_start(double timeout_s)
{
    if (timeout_s <= 0)
        return;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&dog.stop_signal, &steady);
    pthread_condattr_destroy(&steady);
    pthread_getcpuclockid(pthread_self(), &dog.main_clock);
    dog.timeout_s = timeout_s;
    if (pthread_create(&dog.watcher, NULL, watch, NULL) ||
        pthread_create(&dog.backstop, NULL, watch_watcher, NULL)) {
        rs_say("Error: cannot start the watchdog's threads; raise ulimit -u, or pass --timeout 0");
        rs_world_abort(NULL, RS_EXIT_BACKEND);
    }
}

void rs_watch_attach(const rs_world *world)
{
    pthread_mutex_lock(&dog.world_lock);
    dog.world = world;
    pthread_mutex_unlock(&dog.world_lock);
}

void rs_watch_stop(void)
{
    if (dog.timeout_s <= 0)
        return;
    pthread_mutex_lock(&dog.stop_lock);
    dog.stops = true;
    pthread_cond_broadcast(&dog.stop_signal);
    pthread_mutex_unlock(&dog.stop_lock);
    pthread_join(dog.watcher, NULL);
    pthread_join(dog.backstop, NULL);
}
