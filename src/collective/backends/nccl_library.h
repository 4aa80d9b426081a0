/* nccl_library.h: finds the CUDA runtime and NCCL, and calls them. */
#pragma once
#include "collective/backends/library.h"
#include "collective/backends/nccl_api.h"

enum { RS_NVIDIA_CONSTANTS(RS_AS_CONSTANT) };

typedef struct {
    RS_NVIDIA_CALLS(RS_AS_POINTER)
} rs_nvidia_calls;

/* A call is NULL until it is loaded. */
extern rs_nvidia_calls rs_nvidia;

bool rs_cuda_load(rs_error *err);
bool rs_nccl_load(rs_error *err);
/* What -z and -m need. They come after rs_nccl_load. */
bool rs_nccl_load_registration(rs_error *err);
bool rs_nccl_load_windows(rs_error *err);

bool rs_cuda_check(int code, const char *call, rs_error *err);
bool rs_nccl_check(int code, const char *call, rs_error *err);
/* RS_CUDA(cudaSetDevice(0), err) makes the call, and tells whether it passed. */
// NOLINTBEGIN(bugprone-macro-parentheses): it is a member's name
#define RS_CUDA(call, err) rs_cuda_check(rs_nvidia.call, #call, err)
#define RS_NCCL(call, err) rs_nccl_check(rs_nvidia.call, #call, err)
// NOLINTEND(bugprone-macro-parentheses)
#define RS_CUDA_UNDO(call, closing) rs_closing_note(closing, RS_CUDA(call, &(closing)->latest))
#define RS_NCCL_UNDO(call, closing) rs_closing_note(closing, RS_NCCL(call, &(closing)->latest))
