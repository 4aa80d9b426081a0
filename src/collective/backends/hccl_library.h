/* hccl_library.h: finds CANN's libraries, and calls them. */
#pragma once
#include "collective/backends/hccl_api.h"
#include "collective/backends/library.h"
#include "collective/collective.h"

enum { RS_CANN_CONSTANTS(RS_AS_CONSTANT) };

typedef struct {
    RS_CANN_CALLS(RS_AS_POINTER)
} rs_cann_calls;

/* A call is NULL until its part is loaded. */
extern rs_cann_calls rs_cann;

/* Older versions lack the later parts, so each is loaded only when it is wanted. */
typedef enum {
    RS_CANN_RUNTIME,
    RS_CANN_COMMUNICATOR,
    RS_CANN_TRANSFERS,
    RS_CANN_CONFIG,
    RS_CANN_MAPPING,
    RS_CANN_ZERO_COPY,
    RS_CANN_WINDOWS,
    RS_CANN_PROFILER
} rs_cann_part;

bool rs_cann_load(rs_cann_part part, rs_error *err);
/* These two need RS_CANN_COMMUNICATOR. */
bool rs_cann_load_collective(rs_collective_id collective, rs_error *err);
const char *rs_cann_hccl_path(void);

bool rs_cann_check(int code, const char *call, rs_error *err);
/* RS_CANN(aclrtSetDevice(0), err) makes the call, and tells whether it passed. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name
#define RS_CANN(call, err) rs_cann_check(rs_cann.call, #call, err)
#define RS_CANN_UNDO(call, closing) rs_closing_note(closing, RS_CANN(call, &(closing)->latest))
