/* nccl_api.h: the binary interface of the CUDA runtime and NCCL, under the vendor's names. Enums are ints and
 * handles are void pointers. `make check-headers` holds all of it against the vendor's headers. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char internal[128];
} rs_nccl_id;

/* Each CUDA version has more after the name, so this is far larger than any. */
typedef struct {
    char name[256];
    uint64_t rest[1024];
} rs_cuda_properties;

// clang-format off
#define RS_CUDA_CALLS(X) \
    X(const char *, cudaGetErrorString, (int code)) \
    X(int, cudaGetDeviceCount, (int *count)) \
    X(int, cudaGetDeviceProperties, (void *properties, int device)) \
    X(int, cudaSetDevice, (int device)) \
    X(int, cudaDeviceSynchronize, (void)) \
    X(int, cudaMemGetInfo, (size_t *free_bytes, size_t *total_bytes)) \
    X(int, cudaMalloc, (void **address, size_t bytes)) \
    X(int, cudaFree, (void *address)) \
    X(int, cudaMemcpy, (void *to, const void *from, size_t bytes, int direction)) \
    X(int, cudaMemset, (void *address, int value, size_t bytes)) \
    X(int, cudaStreamCreate, (void **stream)) \
    X(int, cudaStreamDestroy, (void *stream)) \
    X(int, cudaStreamQuery, (void *stream)) \
    X(int, cudaLaunchHostFunc, (void *stream, void (*function)(void *), void *argument)) \
    X(int, cudaEventCreate, (void **event)) \
    X(int, cudaEventDestroy, (void *event)) \
    X(int, cudaEventRecord, (void *event, void *stream)) \
    X(int, cudaEventElapsedTime, (float *ms, void *start, void *end))

#define RS_NCCL_CALLS(X) \
    X(const char *, ncclGetErrorString, (int code)) \
    X(int, ncclGetVersion, (int *version)) \
    X(int, ncclGetUniqueId, (rs_nccl_id *id)) \
    X(int, ncclCommInitRank, (void **comm, int ranks, rs_nccl_id id, int rank)) \
    X(int, ncclCommDestroy, (void *comm)) \
    X(int, ncclCommAbort, (void *comm)) \
    X(int, ncclCommGetAsyncError, (void *comm, int *code)) \
    X(int, ncclGroupStart, (void)) \
    X(int, ncclGroupEnd, (void)) \
    X(int, ncclAllGather, (const void *send, void *recv, size_t send_count, int type, void *comm, void *stream)) \
    X(int, ncclAllReduce, (const void *send, void *recv, size_t count, int type, int op, void *comm, void *stream)) \
    X(int, ncclBroadcast, (const void *send, void *recv, size_t count, int type, int root, void *comm, void *stream)) \
    X(int, ncclReduce, (const void *send, void *recv, size_t count, int type, int op, int root, void *comm, \
                        void *stream)) \
    X(int, ncclReduceScatter, (const void *send, void *recv, size_t recv_count, int type, int op, void *comm, \
                               void *stream)) \
    X(int, ncclSend, (const void *buffer, size_t count, int type, int peer, void *comm, void *stream)) \
    X(int, ncclRecv, (void *buffer, size_t count, int type, int peer, void *comm, void *stream))

#define RS_NCCL_DETAIL_CALLS(X) \
    X(const char *, ncclGetLastError, (void *comm))

#define RS_NCCL_MEMORY_CALLS(X) \
    X(int, ncclMemAlloc, (void **address, size_t bytes)) \
    X(int, ncclMemFree, (void *address))

#define RS_NCCL_REGISTER_CALLS(X) \
    X(int, ncclCommRegister, (void *comm, void *address, size_t bytes, void **registration)) \
    X(int, ncclCommDeregister, (void *comm, void *registration))

#define RS_NCCL_WINDOW_CALLS(X) \
    X(int, ncclCommWindowRegister, (void *comm, void *address, size_t bytes, void **window, int flags)) \
    X(int, ncclCommWindowDeregister, (void *comm, void *window))

#define RS_NVIDIA_CALLS(X) \
    RS_CUDA_CALLS(X) RS_NCCL_CALLS(X) RS_NCCL_DETAIL_CALLS(X) RS_NCCL_MEMORY_CALLS(X) RS_NCCL_REGISTER_CALLS(X) \
    RS_NCCL_WINDOW_CALLS(X)

#define RS_NVIDIA_CONSTANTS(X) \
    X(cudaMemcpyHostToDevice, 1) \
    X(cudaMemcpyDeviceToHost, 2) \
    X(cudaErrorNotReady, 600) \
    X(ncclInProgress, 7) \
    X(ncclUint8, 1) \
    X(NCCL_WIN_COLL_SYMMETRIC, 1) \
    X(NCCL_WIN_REQUIRED_ALIGNMENT, 4096)

/* With the type of ours that each stands for, and the first version that reduces it. */
#define RS_NCCL_TYPES(X) \
    X(ncclInt8, 0, RS_INT8, 2000) \
    X(ncclUint8, 1, RS_UINT8, 2000) \
    X(ncclInt32, 2, RS_INT32, 2000) \
    X(ncclUint32, 3, RS_UINT32, 2000) \
    X(ncclInt64, 4, RS_INT64, 2000) \
    X(ncclUint64, 5, RS_UINT64, 2000) \
    X(ncclFloat16, 6, RS_FP16, 2000) \
    X(ncclFloat32, 7, RS_FP32, 2000) \
    X(ncclFloat64, 8, RS_FP64, 2000) \
    X(ncclBfloat16, 9, RS_BFP16, 21000) \
    X(ncclFloat8e4m3, 10, RS_FP8E4M3, 22400) \
    X(ncclFloat8e5m2, 11, RS_FP8E5M2, 22400)
// clang-format on
