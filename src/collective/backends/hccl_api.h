/* hccl_api.h: the binary interface of ACL and HCCL, under the vendor's names. Enums are ints and handles are
 * void pointers. `make check-headers` holds every list and struct here against the vendor's headers. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char internal[4108];
} rs_hccl_root_info;

/* Version 10. Older and newer libraries read it by its size and version. */
typedef struct {
    size_t size;
    uint32_t magic, version;
    uint64_t reserved;
    uint32_t buffer_mb, deterministic;
    char name[128], user_info[128];
    uint32_t expansion_mode, traffic_class, service_level, world_rank;
    uint64_t job_id;
    uint8_t graph_zero_copy;
    uint32_t timeout_s;
    char algorithm[1600], retry_switch[50], retry_parameters[128], buffer_name[128];
    uint32_t qos;
    uint64_t symmetric_gib;
} rs_hccl_config;

#define RS_HCCL_CONFIG_MAGIC 0xf0f0f0f0u
#define RS_HCCL_NOT_SET 0xffffffffu

typedef struct {
    int handle_type, allocation_type, attribute;
    uint32_t device;
    int location;
    uint64_t reserved;
} rs_acl_memory_kind;

// clang-format off
#define RS_ACL_CALLS(X) \
    X(int, aclInit, (const char *config_path)) \
    X(int, aclFinalize, (void)) \
    X(const char *, aclrtGetSocName, (void)) \
    X(const char *, aclGetRecentErrMsg, (void)) \
    X(int, aclrtGetDeviceCount, (uint32_t *count)) \
    X(int, aclrtSetDevice, (int device)) \
    X(int, aclrtResetDevice, (int device)) \
    X(int, aclrtSetDeviceSatMode, (int mode)) \
    X(int, aclrtCreateStream, (void **stream)) \
    X(int, aclrtDestroyStream, (void *stream)) \
    X(int, aclrtDestroyStreamForce, (void *stream)) \
    X(int, aclrtSetStreamFailureMode, (void *stream, uint64_t mode)) \
    X(int, aclrtSynchronizeStream, (void *stream)) \
    X(int, aclrtCreateEventWithFlag, (void **event, uint32_t flag)) \
    X(int, aclrtDestroyEvent, (void *event)) \
    X(int, aclrtRecordEvent, (void *event, void *stream)) \
    X(int, aclrtResetEvent, (void *event, void *stream)) \
    X(int, aclrtStreamWaitEvent, (void *stream, void *event)) \
    X(int, aclrtEventElapsedTime, (float *ms, void *start, void *end)) \
    X(int, aclrtMalloc, (void **address, size_t bytes, int policy)) \
    X(int, aclrtFree, (void *address)) \
    X(int, aclrtMemcpy, (void *to, size_t room, const void *from, size_t bytes, int direction)) \
    X(int, aclrtMemset, (void *address, size_t room, int value, size_t bytes)) \
    X(int, aclrtGetMemInfo, (int attribute, size_t *free_bytes, size_t *total_bytes))

#define RS_ACL_MAPPING_CALLS(X) \
    X(int, aclrtMemGetAllocationGranularity, (rs_acl_memory_kind *kind, int option, size_t *bytes)) \
    X(int, aclrtReserveMemAddress, (void **address, size_t bytes, size_t alignment, void *hint, uint64_t flags)) \
    X(int, aclrtReleaseMemAddress, (void *address)) \
    X(int, aclrtMallocPhysical, (void **pages, size_t bytes, const rs_acl_memory_kind *kind, uint64_t flags)) \
    X(int, aclrtFreePhysical, (void *pages)) \
    X(int, aclrtMapMem, (void *address, size_t bytes, size_t offset, void *pages, uint64_t flags)) \
    X(int, aclrtUnmapMem, (void *address))

#define RS_ACL_PROFILER_CALLS(X) \
    X(int, aclprofInit, (const char *folder, size_t length)) \
    X(void *, aclprofCreateConfig, (uint32_t *devices, uint32_t count, int metrics, const void *events, \
                                    uint64_t mask)) \
    X(int, aclprofStart, (const void *config)) \
    X(int, aclprofStop, (const void *config)) \
    X(int, aclprofDestroyConfig, (const void *config)) \
    X(int, aclprofFinalize, (void))

#define RS_HCCL_CALLS(X) \
    X(int, HcclGetRootInfo, (rs_hccl_root_info *info)) \
    X(int, HcclCommInitRootInfo, (uint32_t ranks, const rs_hccl_root_info *info, uint32_t rank, void **comm)) \
    X(int, HcclCommDestroy, (void *comm))

#define RS_HCCL_CONFIG_CALLS(X) \
    X(int, HcclCommInitRootInfoConfig, (uint32_t ranks, const rs_hccl_root_info *info, uint32_t rank, \
                                        const rs_hccl_config *config, void **comm)) \
    X(uint32_t, HcclGetCommConfigCapability, (void))

#define RS_HCCL_TRANSFER_CALLS(X) \
    X(int, HcclSend, (void *buffer, uint64_t count, int type, uint32_t peer, void *comm, void *stream)) \
    X(int, HcclRecv, (void *buffer, uint64_t count, int type, uint32_t peer, void *comm, void *stream))

/* In the order of rs_collective_id. Counts, offsets and the matrix are the host's arrays of uint64_t. */
#define RS_HCCL_COLLECTIVE_CALLS(X) \
    X(int, HcclAllGather, (void *send, void *recv, uint64_t send_count, int type, void *comm, void *stream)) \
    X(int, HcclAllGatherV, (void *send, uint64_t send_count, void *recv, const void *recv_counts, \
                            const void *recv_offsets, int type, void *comm, void *stream)) \
    X(int, HcclAllReduce, (void *send, void *recv, uint64_t count, int type, int op, void *comm, void *stream)) \
    X(int, HcclAlltoAll, (const void *send, uint64_t send_count, int send_type, const void *recv, \
                          uint64_t recv_count, int recv_type, void *comm, void *stream)) \
    X(int, HcclAlltoAllV, (const void *send, const void *send_counts, const void *send_offsets, int send_type, \
                           const void *recv, const void *recv_counts, const void *recv_offsets, int recv_type, \
                           void *comm, void *stream)) \
    X(int, HcclAlltoAllVC, (const void *send, const void *matrix, int send_type, const void *recv, int recv_type, \
                            void *comm, void *stream)) \
    X(int, HcclBroadcast, (void *buffer, uint64_t count, int type, uint32_t root, void *comm, void *stream)) \
    X(int, HcclReduceScatter, (void *send, void *recv, uint64_t recv_count, int type, int op, void *comm, \
                               void *stream)) \
    X(int, HcclReduceScatterV, (void *send, const void *send_counts, const void *send_offsets, void *recv, \
                                uint64_t recv_count, int type, int op, void *comm, void *stream)) \
    X(int, HcclReduce, (void *send, void *recv, uint64_t count, int type, int op, uint32_t root, void *comm, \
                        void *stream)) \
    X(int, HcclScatter, (void *send, void *recv, uint64_t recv_count, int type, uint32_t root, void *comm, \
                         void *stream))

#define RS_HCCL_ZERO_COPY_CALLS(X) \
    X(int, HcclCommSetMemoryRange, (void *comm, void *address, size_t bytes, size_t alignment, uint64_t flags)) \
    X(int, HcclCommUnsetMemoryRange, (void *comm, void *address)) \
    X(int, HcclCommActivateCommMemory, (void *comm, void *address, size_t bytes, size_t offset, void *pages, \
                                        uint64_t flags)) \
    X(int, HcclCommDeactivateCommMemory, (void *comm, void *address))

#define RS_HCCL_WINDOW_CALLS(X) \
    X(int, HcclCommSymWinRegister, (void *comm, void *address, uint64_t bytes, void **window, uint32_t flag)) \
    X(int, HcclCommSymWinDeregister, (void *window))

#define RS_CANN_CALLS(X) \
    RS_ACL_CALLS(X) RS_ACL_MAPPING_CALLS(X) RS_ACL_PROFILER_CALLS(X) RS_HCCL_CALLS(X) RS_HCCL_CONFIG_CALLS(X) \
    RS_HCCL_TRANSFER_CALLS(X) RS_HCCL_COLLECTIVE_CALLS(X) RS_HCCL_ZERO_COPY_CALLS(X) RS_HCCL_WINDOW_CALLS(X)

#define RS_CANN_CONSTANTS(X) \
    X(ACL_RT_OVERFLOW_MODE_INFNAN, 1) \
    X(ACL_STOP_ON_FAILURE, 1) \
    X(ACL_EVENT_SYNC, 1) \
    X(ACL_EVENT_TIME_LINE, 8) \
    X(ACL_MEM_MALLOC_HUGE_ONLY, 1) \
    X(ACL_MEMCPY_HOST_TO_DEVICE, 1) \
    X(ACL_MEMCPY_DEVICE_TO_HOST, 2) \
    X(ACL_DDR_MEM_HUGE, 2) \
    X(ACL_HBM_MEM_HUGE, 4) \
    X(ACL_MEM_HANDLE_TYPE_NONE, 0) \
    X(ACL_MEM_ALLOCATION_TYPE_PINNED, 0) \
    X(ACL_MEM_LOCATION_TYPE_DEVICE, 1) \
    X(ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, 0) \
    X(ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, 1) \
    X(ACL_AICORE_PIPE_UTILIZATION, 1) \
    X(ACL_PROF_ACL_API, 0x1) \
    X(ACL_PROF_TASK_TIME, 0x2) \
    X(ACL_PROF_AICORE_METRICS, 0x4) \
    X(ACL_PROF_AICPU, 0x8) \
    X(ACL_PROF_HCCL_TRACE, 0x20) \
    X(ACL_PROF_MSPROFTX, 0x80) \
    X(ACL_PROF_RUNTIME_API, 0x100) \
    X(HCCL_COMM_CONFIG_VERSION, 10) \
    X(HCCL_COMM_CONFIG_JOBID, 6) \
    X(HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE, 16)

/* With the type of ours that each stands for. */
#define RS_HCCL_TYPES(X) \
    X(HCCL_DATA_TYPE_INT8, 0, RS_INT8) \
    X(HCCL_DATA_TYPE_INT16, 1, RS_INT16) \
    X(HCCL_DATA_TYPE_INT32, 2, RS_INT32) \
    X(HCCL_DATA_TYPE_FP16, 3, RS_FP16) \
    X(HCCL_DATA_TYPE_FP32, 4, RS_FP32) \
    X(HCCL_DATA_TYPE_INT64, 5, RS_INT64) \
    X(HCCL_DATA_TYPE_UINT64, 6, RS_UINT64) \
    X(HCCL_DATA_TYPE_UINT8, 7, RS_UINT8) \
    X(HCCL_DATA_TYPE_UINT16, 8, RS_UINT16) \
    X(HCCL_DATA_TYPE_UINT32, 9, RS_UINT32) \
    X(HCCL_DATA_TYPE_FP64, 10, RS_FP64) \
    X(HCCL_DATA_TYPE_BFP16, 11, RS_BFP16) \
    X(HCCL_DATA_TYPE_HIF8, 14, RS_HIF8) \
    X(HCCL_DATA_TYPE_FP8E4M3, 15, RS_FP8E4M3) \
    X(HCCL_DATA_TYPE_FP8E5M2, 16, RS_FP8E5M2) \
    X(HCCL_DATA_TYPE_FP8E8M0, 17, RS_FP8E8M0)

/* The two libraries' codes do not overlap. */
#define RS_CANN_ERRORS(X) \
    X(HCCL_E_PARA, 1, "a wrong parameter") \
    X(HCCL_E_PTR, 2, "a null pointer") \
    X(HCCL_E_MEMORY, 3, "a memory error") \
    X(HCCL_E_INTERNAL, 4, "an internal error") \
    X(HCCL_E_NOT_SUPPORT, 5, "not supported on this product, topology or CANN version") \
    X(HCCL_E_NOT_FOUND, 6, "a resource was not found") \
    X(HCCL_E_UNAVAIL, 7, "a resource is unavailable; processes of an earlier run may still hold it") \
    X(HCCL_E_SYSCALL, 8, "a system call failed") \
    X(HCCL_E_TIMEOUT, 9, "timed out; see HCCL_CONNECT_TIMEOUT and HCCL_EXEC_TIMEOUT") \
    X(HCCL_E_OPEN_FILE_FAILURE, 10, "a file could not be opened") \
    X(HCCL_E_TCP_CONNECT, 11, "no TCP connection; see HCCL_SOCKET_IFNAME") \
    X(HCCL_E_ROCE_CONNECT, 12, "no RoCE connection") \
    X(HCCL_E_TCP_TRANSFER, 13, "a TCP transfer failed") \
    X(HCCL_E_ROCE_TRANSFER, 14, "a RoCE transfer failed") \
    X(HCCL_E_RUNTIME, 15, "the runtime failed") \
    X(HCCL_E_DRV, 16, "the driver failed") \
    X(HCCL_E_PROFILING, 17, "the profiler failed") \
    X(HCCL_E_NETWORK, 19, "a network error") \
    X(HCCL_E_AGAIN, 20, "busy; try again") \
    X(HCCL_E_REMOTE, 21, "another rank or its link failed") \
    X(HCCL_E_SUSPENDING, 22, "the communicator is suspended") \
    X(HCCL_E_OPRETRY_FAIL, 23, "retrying the operation failed") \
    X(HCCL_E_OOM, 24, "out of device memory") \
    X(ACL_ERROR_INVALID_PARAM, 100000, "a wrong parameter") \
    X(ACL_ERROR_REPEAT_INITIALIZE, 100002, "initialised twice") \
    X(ACL_ERROR_RT_PARAM_INVALID, 107000, "a wrong parameter") \
    X(ACL_ERROR_RT_INVALID_DEVICEID, 107001, "no such device") \
    X(ACL_ERROR_RT_CONTEXT_NULL, 107002, "no device is set") \
    X(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, 207000, "not supported on this product or driver") \
    X(ACL_ERROR_RT_MEMORY_ALLOCATION, 207001, "out of device memory") \
    X(ACL_ERROR_RT_NO_DEVICE, 207004, "no device") \
    X(ACL_ERROR_INTERNAL_ERROR, 500000, "an internal error") \
    X(ACL_ERROR_RT_INTERNAL_ERROR, 507000, "an internal error of the runtime") \
    X(ACL_ERROR_RT_AICORE_TIMEOUT, 507014, "an AI core timed out") \
    X(ACL_ERROR_RT_AICORE_EXCEPTION, 507015, "an exception on an AI core") \
    X(ACL_ERROR_RT_AICPU_EXCEPTION, 507018, "an exception on the AI CPU") \
    X(ACL_ERROR_RT_DEV_SETUP_ERROR, 507033, "the device could not be set up") \
    X(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, 507035, "an exception on a vector core") \
    X(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, 507046, "the stream timed out") \
    X(ACL_ERROR_RT_DRV_INTERNAL_ERROR, 507899, "an internal error of the driver")
// clang-format on
