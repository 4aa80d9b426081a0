#include "collective/sweep.h"

static uint64_t aligned(uint64_t bytes, uint64_t ranks)
{
    enum { LARGE_BYTES = 16 << 20, LARGE_ALIGNMENT = 512 };
    uint64_t unit = bytes > LARGE_BYTES && bytes >= LARGE_ALIGNMENT * ranks ? LARGE_ALIGNMENT * ranks : ranks;
    return bytes < ranks ? ranks : bytes / unit * unit;
}

rs_sweep rs_sweep_of(const rs_settings *settings, int rank_count)
{
    rs_sweep sweep = {settings->min_bytes, settings->max_bytes, settings->step_bytes, settings->step_factor};
    if (!settings->has_step)
        sweep.step_bytes = (uint64_t)rs_max((int64_t)(sweep.bound_bytes - sweep.first_bytes) / 10, 1);
    if (!rs_is_split(settings->collective))
        return sweep;
    uint64_t ranks = (uint64_t)rank_count;
    sweep.first_bytes = aligned(sweep.first_bytes, ranks);
    /* The coarser rounding above 16 MiB could leave no size at all. */
    sweep.bound_bytes =
        (uint64_t)rs_max((int64_t)aligned(sweep.bound_bytes, ranks), (int64_t)sweep.first_bytes);
    sweep.step_bytes = rs_divide_up(sweep.step_bytes, ranks) * ranks;
    return sweep;
}

uint64_t rs_sweep_next(const rs_sweep *sweep, uint64_t size_bytes)
{
    uint64_t next = size_bytes + sweep->step_bytes;
    if (sweep->factor > 0) {
        long double scaled = (long double)size_bytes * sweep->factor;
        if (scaled >= (long double)sweep->bound_bytes + 1)
            return 0;
        next = (uint64_t)scaled > size_bytes ? (uint64_t)scaled : size_bytes + 1;
    }
    return next <= sweep->bound_bytes ? next : 0;
}

uint64_t rs_sweep_largest(const rs_sweep *sweep)
{
    uint64_t size = sweep->first_bytes;
    if (sweep->factor > 0) {
        for (uint64_t next; (next = rs_sweep_next(sweep, size));)
            size = next;
        return size;
    }
    return sweep->step_bytes ? sweep->bound_bytes - (sweep->bound_bytes - size) % sweep->step_bytes : size;
}
