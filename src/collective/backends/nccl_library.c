#include "collective/backends/nccl_library.h"

#include "base/memory.h"

rs_nvidia_calls rs_nvidia;

static rs_library cuda, nccl;

#define AS_SYMBOL(result, name, parameters) {#name, &rs_nvidia.name},
#define BIND(library, list, err) \
    rs_library_bind(library, (const rs_symbol[]){list(AS_SYMBOL){NULL, NULL}}, err)

static bool open_library(rs_library *library, const char *const *names, rs_error *err)
{
    const rs_library_place places[] = {
        {getenv("NCCL_HOME"), "lib"}, {getenv("CUDA_HOME"), "lib64"}, {0}, {"/usr/local/cuda", "lib64"}};
    return rs_library_open(library, names, places, RS_COUNT(places), err);
}

bool rs_cuda_load(rs_error *err)
{
    static const char *const names[] = {"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0",
                                        "libcudart.so", NULL};
    return open_library(&cuda, names, err) && BIND(&cuda, RS_CUDA_CALLS, err);
}

bool rs_nccl_load(rs_error *err)
{
    static const char *const names[] = {"libnccl.so.2", NULL};
    if (!open_library(&nccl, names, err) || !BIND(&nccl, RS_NCCL_CALLS, err))
        return false;
    rs_error ignored; /* without it, errors only say less */
    BIND(&nccl, RS_NCCL_DETAIL_CALLS, &ignored);
    return true;
}

bool rs_nccl_load_registration(rs_error *err)
{
    return BIND(&nccl, RS_NCCL_REGISTER_CALLS, err) && BIND(&nccl, RS_NCCL_MEMORY_CALLS, err);
}

bool rs_nccl_load_windows(rs_error *err)
{
    return BIND(&nccl, RS_NCCL_WINDOW_CALLS, err) && BIND(&nccl, RS_NCCL_MEMORY_CALLS, err);
}

bool rs_cuda_check(int code, const char *call, rs_error *err)
{
    if (code != 0)
        rs_library_blame(call, code, rs_nvidia.cudaGetErrorString(code), NULL, err);
    return code == 0;
}

bool rs_nccl_check(int code, const char *call, rs_error *err)
{
    if (code != 0)
        rs_library_blame(call, code, rs_nvidia.ncclGetErrorString(code),
                         rs_nvidia.ncclGetLastError ? rs_nvidia.ncclGetLastError(NULL) : NULL, err);
    return code == 0;
}
