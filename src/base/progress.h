/* progress.h: how much of a long read is done. Any thread may add to it while a front end looks. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

/* Bytes on disk. The total grows when a file turns out to be needed. */
typedef struct {
    atomic_int_least64_t done, total;
} rs_progress;

/* `progress` may be NULL. */
static inline void rs_progress_add(rs_progress *progress, int64_t done, int64_t total)
{
    if (!progress)
        return;
    atomic_fetch_add_explicit(&progress->total, total, memory_order_relaxed);
    atomic_fetch_add_explicit(&progress->done, done, memory_order_relaxed);
}
