#include "base/unfinished.h"

#include "base/memory.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct entry {
    struct entry *older;
    char path[];
} entry;

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};

/* A handler can take no lock. It reads the list once no thread defers interrupts, and none changes the list
 * at another time. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *newest;
static atomic_int deferring_threads;
static atomic_bool is_ending;
static _Thread_local bool is_remover;
static _Thread_local int depth;
static _Thread_local sigset_t usual_mask;

static sigset_t set_of_endings(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < RS_COUNT(endings); i++)
        sigaddset(&set, endings[i]);
    return set;
}

static _Noreturn void await_the_end(void)
{
    for (;;)
        pause();
}

void rs_unfinished_remove_all(void)
{
    sigset_t set = set_of_endings(), before;
    pthread_sigmask(SIG_BLOCK, &set, &before);
    int own = depth > 0; /* memory may run out while they are deferred */
    deferring_threads -= own;
    if (atomic_exchange(&is_ending, true) && !is_remover)
        await_the_end();
    is_remover = true;
    while (deferring_threads)
        poll(NULL, 0, 1);
    for (const entry *e = newest; e; e = e->older)
        if (unlink(e->path) != 0)
            rmdir(e->path);
    deferring_threads += own;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The process still dies of the signal, which is how a shell knows to stop its loop. */
void rs_end_by_signal(int number)
{
    rs_unfinished_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle_endings(void)
{
    struct sigaction usual, ours = {.sa_handler = rs_end_by_signal, .sa_mask = set_of_endings()};
    for (size_t i = 0; i < RS_COUNT(endings); i++)
        if (sigaction(endings[i], NULL, &usual) == 0 && usual.sa_handler == SIG_DFL)
            sigaction(endings[i], &ours, NULL);
}

void rs_defer_interrupts(void)
{
    static pthread_once_t handled = PTHREAD_ONCE_INIT;
    pthread_once(&handled, handle_endings);
    sigset_t set = set_of_endings();
    if (depth++)
        return;
    pthread_sigmask(SIG_BLOCK, &set, &usual_mask);
    deferring_threads++;
    if (is_ending && !is_remover) {
        deferring_threads--;
        await_the_end();
    }
}

void rs_allow_interrupts(void)
{
    if (--depth)
        return;
    deferring_threads--;
    pthread_sigmask(SIG_SETMASK, &usual_mask, NULL);
}

void rs_unfinished_add(const char *path)
{
    size_t size = strlen(path) + 1;
    entry *added = rs_alloc(1, sizeof *added + size);
    memcpy(added->path, path, size);
    rs_defer_interrupts();
    pthread_mutex_lock(&lock);
    added->older = newest;
    newest = added;
    pthread_mutex_unlock(&lock);
    rs_allow_interrupts();
}

FILE *rs_unfinished_open(const char *path, const char *mode)
{
    rs_defer_interrupts();
    FILE *file = fopen(path, mode);
    if (file)
        rs_unfinished_add(path);
    rs_allow_interrupts();
    return file;
}

bool rs_unfinished_mkdir(const char *path, mode_t mode)
{
    rs_defer_interrupts();
    bool is_made = mkdir(path, mode) == 0;
    if (is_made)
        rs_unfinished_add(path);
    rs_allow_interrupts();
    return is_made;
}

void rs_unfinished_forget(const char *path)
{
    size_t length = strlen(path);
    rs_defer_interrupts();
    pthread_mutex_lock(&lock);
    for (entry **link = &newest, *e; length && (e = *link);) {
        if (strncmp(e->path, path, length) == 0 && (!e->path[length] || e->path[length] == '/')) {
            *link = e->older;
            free(e);
        } else {
            link = &e->older;
        }
    }
    pthread_mutex_unlock(&lock);
    rs_allow_interrupts();
}
