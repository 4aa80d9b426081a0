#include "launch/interrupt.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/unfinished.h"
#include "launch/launcher.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

typedef enum { END_AT_ONCE, END_AFTER_GRACE, ENDING } reaction;

static struct {
    const rs_mpi *mpi;
    int rank;
    const char *error_prefix;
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

static _Noreturn void abort_job(void)
{
    enum { SIGNAL_BASE = 128 }; /* as shells report a signal */
    rs_unfinished_remove_all();
    fprintf(stderr, "%sinterrupted by signal %d before the end of the run\n", guard.error_prefix,
            guard.signal_number);
    rs_launcher_abort(guard.mpi, SIGNAL_BASE + guard.signal_number);
}

/* A thread of its own, since a handler cannot call MPI, and the main thread may be stuck in it. */
static void *await_signal(void *unused)
{
    const double grace_s = 10;
    while (sem_wait(&guard.arrival) != 0)
        continue;
    pthread_mutex_lock(&guard.lock);
    reaction at_arrival = guard.reaction;
    pthread_mutex_unlock(&guard.lock);
    rs_sleep((at_arrival == END_AT_ONCE ? 0 : grace_s) +
             (rs_launcher_may_lose_codes() ? rs_turn_s(guard.rank) : 0));
    pthread_mutex_lock(&guard.lock);
    /* A job that heeded the signal may take its time to close, until a further one. */
    if (guard.reaction == at_arrival) {
        if (at_arrival != ENDING && rs_launcher_may_lose_codes())
            abort_job();
        rs_end_by_signal(guard.signal_number);
    }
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

void rs_catch_interrupts(const rs_mpi *mpi, int rank, const char *error_prefix)
{
    pthread_t thread;
    guard.mpi = mpi;
    guard.rank = rank;
    guard.error_prefix = error_prefix;
    sem_init(&guard.arrival, 0, 0);
    /* Without a thread, a signal kills the process as usual. */
    if (pthread_create(&thread, NULL, await_signal, NULL))
        return;
    pthread_detach(thread);
    handle_with(note);
}

void rs_postpone_interrupts(void)
{
    react_by(END_AFTER_GRACE);
}

bool rs_has_postponed_interrupt(void)
{
    return guard.reaction == END_AFTER_GRACE && guard.signal_number;
}

void rs_stop_heeding_interrupts(void)
{
    react_by(ENDING);
}

bool rs_was_interrupted(void)
{
    return guard.signal_number != 0;
}
