/* sweep.h: the sizes that a run goes through, rounded as HCCL Test rounds them. */
#pragma once
#include "collective/settings.h"

typedef struct {
    uint64_t first_bytes, bound_bytes, step_bytes;
    float factor;
} rs_sweep;

rs_sweep rs_sweep_of(const rs_settings *settings, int rank_count);
/* The size after `size_bytes`, or 0 at the end. With -i 0 there is no end. */
uint64_t rs_sweep_next(const rs_sweep *sweep, uint64_t size_bytes);
uint64_t rs_sweep_largest(const rs_sweep *sweep);
