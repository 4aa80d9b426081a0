/* hccl_profiler.h: CANN's profiler, for HCCL_TEST_PROFILING=1. */
#pragma once
#include "collective/backends/library.h"

/* Zero-initialised, it is off. */
typedef struct {
    void *config;
    bool is_initialised, is_running;
} rs_hccl_profiler;

bool rs_hccl_profiler_start(rs_hccl_profiler *profiler, const char *folder, int device, rs_error *err);
/* Undoes as much as was started. */
void rs_hccl_profiler_stop(rs_hccl_profiler *profiler, rs_closing *closing);
