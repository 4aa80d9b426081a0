#include "serve/workers.h"

#include "base/memory.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum { MOST_AT_WORK = 256, PATIENCE_MS = 50, MOST_WAITS = 6 };

typedef struct {
    rs_task_fn *work, *finish;
    void *task;
    int report_to;
    pthread_t thread;
} worker;

struct rs_workers {
    int reports[2]; /* a pipe that carries the address of each worker that is done */
    struct event *on_report;
    int at_work;
};

static void *run(void *argument)
{
    worker *self = argument;
    self->work(self->task);
    while (write(self->report_to, &self, sizeof self) < 0 && errno == EINTR)
        continue;
    return NULL;
}

static void finish_reported(evutil_socket_t reports, short events, void *context)
{
    (void)events;
    rs_workers *workers = context;
    for (worker *done; read(reports, &done, sizeof done) == sizeof done;) {
        pthread_join(done->thread, NULL);
        workers->at_work--;
        done->finish(done->task);
        free(done);
    }
}

rs_workers *rs_workers_new(struct event_base *loop)
{
    rs_workers *workers = rs_alloc(1, sizeof *workers);
    /* Even the smallest pipe has room for a report from every worker. */
    if (pipe2(workers->reports, O_NONBLOCK | O_CLOEXEC) != 0) {
        free(workers);
        return NULL;
    }
    workers->on_report = event_new(loop, workers->reports[0], EV_READ | EV_PERSIST, finish_reported, workers);
    if (workers->on_report && event_add(workers->on_report, NULL) == 0)
        return workers;
    rs_workers_free(workers);
    return NULL;
}

bool rs_workers_start(rs_workers *workers, rs_task_fn *work, rs_task_fn *finish, void *task)
{
    worker *hired = rs_alloc(1, sizeof *hired);
    *hired = (worker){.work = work, .finish = finish, .task = task, .report_to = workers->reports[1]};
    bool started = workers->at_work < MOST_AT_WORK && pthread_create(&hired->thread, NULL, run, hired) == 0;
    workers->at_work += started;
    if (!started)
        free(hired);
    return started;
}

bool rs_workers_drain(rs_workers *workers)
{
    for (int waits = 0; workers->at_work && waits < MOST_WAITS; waits++) {
        poll(NULL, 0, PATIENCE_MS);
        finish_reported(workers->reports[0], EV_READ, workers);
    }
    return !workers->at_work;
}

void rs_workers_free(rs_workers *workers)
{
    if (workers->on_report)
        event_free(workers->on_report);
    close(workers->reports[0]);
    close(workers->reports[1]);
    free(workers);
}
