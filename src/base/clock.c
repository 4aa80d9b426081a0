#include "base/clock.h"

#include <errno.h>
#include <stdio.h>

void rs_sleep(double seconds)
{
    struct timespec left = {.tv_sec = (time_t)seconds};
    left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

rs_date rs_date_now(void)
{
    int64_t ms = rs_clock_ns(CLOCK_REALTIME) / 1000000;
    time_t seconds = (time_t)(ms / 1000);
    struct tm parts;
    rs_date date;
    size_t used = strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(date.text + used, sizeof date.text - used, ".%03dZ", (int)(ms % 1000));
    return date;
}
