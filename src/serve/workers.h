/* workers.h: runs slow work off the event loop, and brings each result back to it.
 * Each task has a thread of its own: in a pool, those that wait for one slow answer could fill every place.
 */
#pragma once
#include <stdbool.h>

struct event_base;
typedef struct rs_workers rs_workers;
typedef void rs_task_fn(void *task);

/* NULL on failure. Only the loop's thread calls these functions. */
rs_workers *rs_workers_new(struct event_base *loop);
/* Runs `work` on a thread, then `finish` on the loop. False, with neither run, when too many are at work. */
bool rs_workers_start(rs_workers *workers, rs_task_fn *work, rs_task_fn *finish, void *task);
/* Finishes the tasks that end within a moment, and says whether that was all of them. */
bool rs_workers_drain(rs_workers *workers);
/* They must be drained. */
void rs_workers_free(rs_workers *workers);
