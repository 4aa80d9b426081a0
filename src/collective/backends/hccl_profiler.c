#include "collective/backends/hccl_profiler.h"

#include "collective/backends/hccl_library.h"

#include <string.h>

bool rs_hccl_profiler_start(rs_hccl_profiler *profiler, const char *folder, int device, rs_error *err)
{
    profiler->is_initialised = RS_CANN(aclprofInit(folder, strlen(folder)), err);
    if (!profiler->is_initialised)
        return rs_wrap(err, "profiling into %s (HCCL_TEST_PROFILING_PATH)", folder);

    uint32_t devices[] = {(uint32_t)device};
    uint64_t wanted = ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_AICPU |
                      ACL_PROF_HCCL_TRACE | ACL_PROF_MSPROFTX | ACL_PROF_RUNTIME_API;
    profiler->config = rs_cann.aclprofCreateConfig(devices, 1, ACL_AICORE_PIPE_UTILIZATION, NULL, wanted);
    if (!profiler->config)
        return rs_fail(err, RS_ERR_INPUT, "aclprofCreateConfig failed for device %d", device);
    profiler->is_running = RS_CANN(aclprofStart(profiler->config), err);
    return profiler->is_running;
}

void rs_hccl_profiler_stop(rs_hccl_profiler *profiler, rs_closing *closing)
{
    if (profiler->is_running)
        RS_CANN_UNDO(aclprofStop(profiler->config), closing);
    if (profiler->config)
        RS_CANN_UNDO(aclprofDestroyConfig(profiler->config), closing);
    if (profiler->is_initialised)
        RS_CANN_UNDO(aclprofFinalize(), closing);
}
