/* clock.h: the two clocks, and sleeping. */
#pragma once
#include <stdint.h>
#include <time.h>

static inline int64_t rs_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double rs_seconds_now(void)
{
    return (double)rs_clock_ns(CLOCK_MONOTONIC) / 1e9;
}

void rs_sleep(double seconds);

typedef struct {
    char text[40];
} rs_date;

/* Such as 2026-01-31T08:00:00.250Z. */
rs_date rs_date_now(void);
