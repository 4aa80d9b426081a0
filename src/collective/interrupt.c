#include "collective/interrupt.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/unfinished.h"
#include "collective/message.h"
#include "launch/launcher.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

typedef enum { END_AT_ONCE, END_AFTER_ROW, ENDING } reaction;

static struct {
    const rs_world *world;
    sem_t arrival;
    pthread_mutex_t lock; /* keeps the job from ending in two ways */
    reaction reaction;    /* only the main thread changes it */
    atomic_int signal_number;
} guard = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void note(int signal_number)
{
    guard.signal_number = signal_number;
    sem_post(&guard.arrival);
}

static void handle_with(void (*handler)(int))
{
    const int signals[] = {SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, before;
    /* A shell has its background jobs ignore Ctrl-C. */
    for (size_t i = 0; i < RS_COUNT(signals); i++)
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

static void end_job(void)
{
    enum { SIGNAL_BASE = 128 }; /* as shells report a signal */
    rs_unfinished_remove_all();
    if (rs_launcher_may_lose_codes()) {
        rs_say("Error: interrupted by signal %d before the end of the run", guard.signal_number);
        rs_launcher_abort(guard.world->mpi, SIGNAL_BASE + guard.signal_number);
    }
    handle_with(SIG_DFL);
    raise(guard.signal_number);
}

/* A thread of its own, since a handler cannot call MPI, and the main thread may be stuck in it. */
static void *await_signal(void *unused)
{
    const double row_grace_s = 10;
    while (sem_wait(&guard.arrival) != 0)
        continue;
    pthread_mutex_lock(&guard.lock);
    double wait_s = guard.reaction == END_AFTER_ROW ? row_grace_s : 0;
    if (guard.reaction != ENDING && rs_launcher_may_lose_codes())
        wait_s += rs_turn_s(guard.world->rank);
    pthread_mutex_unlock(&guard.lock);
    rs_sleep(wait_s);
    pthread_mutex_lock(&guard.lock);
    if (guard.reaction != ENDING)
        end_job();
    /* A further signal is meant. */
    handle_with(SIG_DFL);
    pthread_mutex_unlock(&guard.lock);
    return unused;
}

static void react_by(reaction chosen)
{
    pthread_mutex_lock(&guard.lock);
    guard.reaction = chosen;
    pthread_mutex_unlock(&guard.lock);
}

void rs_catch_interrupts(const rs_world *world)
{
    pthread_t thread;
    guard.world = world;
    sem_init(&guard.arrival, 0, 0);
    /* Without a thread, a signal kills the process as usual. */
    if (pthread_create(&thread, NULL, await_signal, NULL))
        return;
    pthread_detach(thread);
    handle_with(note);
}

void rs_interrupt_after_row(void)
{
    react_by(END_AFTER_ROW);
}

bool rs_is_row_interrupted(void)
{
    return guard.reaction == END_AFTER_ROW && guard.signal_number;
}

void rs_heed_interrupt(void)
{
    react_by(ENDING);
}

void rs_finish_interrupts(rs_exit_code code)
{
    double any_signal = guard.signal_number;
    rs_world_maximum(guard.world, &any_signal, 1);
    react_by(ENDING);
    if (any_signal > 0 && code != RS_EXIT_PASSED && guard.world->rank == 0 && rs_launcher_may_lose_codes())
        rs_world_abort(guard.world, code);
}
