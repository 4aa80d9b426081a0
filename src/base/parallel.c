#include "base/parallel.h"

#include "base/memory.h"
#include "base/open_files.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    atomic_size_t next;
    size_t count;
    rs_job_fn *job;
    void *context;
} job_queue;

int rs_core_count(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
    return (int)rs_max(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static void *work(void *argument)
{
    job_queue *queue = argument;
    for (size_t index; (index = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->job(queue->context, index);
    return NULL;
}

static void *help(void *queue)
{
    work(queue);
    rs_release_files_of_thread();
    return NULL;
}

void rs_parallel_for(int threads, size_t count, rs_job_fn *job, void *context)
{
    job_queue queue = {.count = count, .job = job, .context = context};
    size_t helpers = (size_t)rs_max(rs_min(threads, (int64_t)count) - 1, 0), started = 0;
    pthread_t *ids = rs_alloc(helpers, sizeof *ids);
    /* A thread that cannot start only leaves more for the others. */
    for (; started < helpers && rs_reserve_files_of_thread(); started++) {
        if (pthread_create(&ids[started], NULL, help, &queue) != 0) {
            rs_release_files_of_thread();
            break;
        }
    }
    work(&queue);
    for (size_t i = 0; i < started; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}
