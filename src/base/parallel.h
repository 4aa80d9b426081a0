/* parallel.h: runs independent jobs on several threads. */
#pragma once
#include <stddef.h>

typedef void rs_job_fn(void *context, size_t index);

/* The cores that this process may use. */
int rs_core_count(void);
/* Calls `job` once for each index below `count`, starting them in order, and returns when all are done. */
void rs_parallel_for(int threads, size_t count, rs_job_fn *job, void *context);
