/* device.h: what the back ends for accelerators have in common. */
#pragma once
#include "collective/backend.h"

static inline uint64_t rs_round_up(uint64_t bytes, uint64_t unit)
{
    return rs_divide_up(bytes, unit) * unit;
}

/* How many events to make before the sweep: one that is made between timed calls delays the next. */
size_t rs_device_marks_ahead(const rs_settings *settings);
/* Adds the remedy to the reason why `load` failed, and gives false. */
bool rs_device_unusable(const char *accelerator, const char *remedy, rs_error *err);
/* As rs_backend_ignore, for -a. */
void rs_device_ignore_mode(const rs_backend *backend, const char *reason);

/* Every rank calls these two. */
bool rs_on_any_rank(const rs_world *world, bool is_so);
/* Ends `admit`. Hosts may differ in hardware and libraries, and ranks with different options would hang,
 * so an option that is off on one is turned off on all. */
void rs_device_align_options(const rs_backend *backend);
