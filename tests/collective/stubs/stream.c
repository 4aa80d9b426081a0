/* stream.c: streams and events. */
#include "sim.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* What a call costs when the device has to wait for the host to hand it over, which -t is there to avoid. */
enum { LAUNCH_US = 40, MOST_TASKS = 4096 };

typedef enum { CALL, HOST_FUNCTION, RECORD, AWAIT, RESET } task_kind;

typedef struct {
    task_kind kind;
    double (*work)(sim_stream *stream, void *argument);
    void (*host_function)(void *);
    void *argument;
    double launch_us;
} task;

struct sim_stream {
    pthread_t thread;
    sem_t waiting_tasks;
    task tasks[MOST_TASKS];
    atomic_size_t queued, done;
    atomic_int holds, failure;
    atomic_bool is_abandoned, is_ending;
    bool has_unseen_calls;
    double clock_us;
};

struct sim_event {
    bool tells_time, synchronises;
    atomic_bool is_set;
    atomic_int queued_records;
    double time_us;
};

static int streams_with_unseen_calls;

bool sim_stream_pause(const sim_stream *stream)
{
    usleep(100);
    return !stream->is_abandoned;
}

static void run_call(sim_stream *stream, const task *call)
{
    stream->failure = sim_fault("stream");
    while (stream->failure && sim_stream_pause(stream))
        continue;
    if (!stream->is_abandoned)
        stream->clock_us += call->launch_us + call->work(stream, call->argument);
    free(call->argument);
}

static void run(sim_stream *stream, const task *next)
{
    sim_event *event = next->argument;
    switch (next->kind) {
    case CALL:
        run_call(stream, next);
        break;
    case HOST_FUNCTION:
        next->host_function(next->argument);
        stream->holds--;
        break;
    case RECORD:
        event->time_us = stream->clock_us;
        event->queued_records--;
        event->is_set = true;
        break;
    case AWAIT:
        while (!event->is_set && sim_stream_pause(stream))
            continue;
        stream->holds--;
        break;
    case RESET:
        event->is_set = false;
        break;
    }
}

static void *serve(void *argument)
{
    sim_stream *stream = argument;
    while (!stream->is_ending || stream->done < stream->queued) {
        if (sem_wait(&stream->waiting_tasks) == 0 && stream->done < stream->queued) {
            run(stream, &stream->tasks[stream->done % MOST_TASKS]);
            stream->done++;
        }
    }
    return NULL;
}

static void queue(sim_stream *stream, task next)
{
    REQUIRE(stream);
    while (stream->queued - stream->done == (size_t)sim_setting("STUB_QUEUE", MOST_TASKS))
        sim_stream_pause(stream);
    stream->holds += next.kind == HOST_FUNCTION || next.kind == AWAIT;
    stream->tasks[stream->queued % MOST_TASKS] = next;
    stream->queued++;
    sem_post(&stream->waiting_tasks);
}

static void set_unseen_calls(sim_stream *stream, bool has_some)
{
    streams_with_unseen_calls += has_some - stream->has_unseen_calls;
    stream->has_unseen_calls = has_some;
}

bool sim_is_quiet(void)
{
    return streams_with_unseen_calls == 0;
}

sim_stream *sim_stream_new(void)
{
    sim_stream *stream = calloc(1, sizeof *stream);
    REQUIRE(stream && sim_device >= 0);
    sem_init(&stream->waiting_tasks, 0, 0);
    REQUIRE(pthread_create(&stream->thread, NULL, serve, stream) == 0);
    sim_resources++;
    return stream;
}

void sim_stream_call(sim_stream *stream, double (*work)(sim_stream *stream, void *argument), void *argument)
{
    set_unseen_calls(stream, true);
    queue(stream,
          (task){CALL, .work = work, .argument = argument, .launch_us = stream->holds ? 0 : LAUNCH_US});
}

void sim_stream_host_function(sim_stream *stream, void (*function)(void *), void *argument)
{
    queue(stream, (task){HOST_FUNCTION, .host_function = function, .argument = argument});
}

bool sim_stream_is_done(sim_stream *stream)
{
    if (stream->done < stream->queued)
        return false;
    set_unseen_calls(stream, false);
    return true;
}

int sim_stream_failure(const sim_stream *stream)
{
    return stream->failure;
}

void sim_stream_abandon(sim_stream *stream)
{
    stream->is_abandoned = true;
    while (!sim_stream_is_done(stream))
        sim_stream_pause(stream);
}

void sim_stream_free(sim_stream *stream)
{
    REQUIRE(!stream->has_unseen_calls);
    stream->is_ending = true;
    sem_post(&stream->waiting_tasks);
    pthread_join(stream->thread, NULL);
    free(stream);
    sim_resources--;
}

sim_event *sim_event_new(bool tells_time, bool synchronises)
{
    sim_event *event = calloc(1, sizeof *event);
    REQUIRE(event && sim_device >= 0);
    event->tells_time = tells_time;
    event->synchronises = synchronises;
    sim_resources++;
    return event;
}

void sim_event_record(sim_event *event, sim_stream *stream)
{
    event->queued_records++;
    queue(stream, (task){RECORD, .argument = event});
}

void sim_event_await(sim_event *event, sim_stream *stream)
{
    REQUIRE(event->synchronises);
    queue(stream, (task){AWAIT, .argument = event});
}

void sim_event_reset(sim_event *event, sim_stream *stream)
{
    REQUIRE(event->synchronises);
    queue(stream, (task){RESET, .argument = event});
}

float sim_event_elapsed_ms(const sim_event *start, const sim_event *end)
{
    REQUIRE(start->tells_time && start->is_set && !start->queued_records);
    REQUIRE(end->tells_time && end->is_set && !end->queued_records);
    return (float)((end->time_us - start->time_us) / 1000);
}

void sim_event_free(sim_event *event)
{
    REQUIRE(!event->queued_records);
    free(event);
    sim_resources--;
}
