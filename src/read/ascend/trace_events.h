/* trace_events.h: the events of an Ascend trace that matter, before their lanes are known.
 * The names of processes and threads are scattered through the file, so nothing can be placed until its end.
 */
#pragma once
#include "read/ascend/payloads.h"

typedef struct {
    int64_t pid, tid;
} rs_lane_id;

typedef enum {
    RS_PROCESS_OTHER,
    RS_PROCESS_HARDWARE,
    RS_PROCESS_COMMUNICATION,
    RS_PROCESS_OVERLAP
} rs_process_role;

typedef struct {
    int64_t pid;
    rs_process_role role;
    bool named;
    int32_t device; /* from its label, or RS_NO_RANK */
} rs_trace_process;

typedef struct {
    rs_lane_id lane;
    const char *name;
} rs_trace_group_lane;

typedef enum {
    RS_SPAN_KERNEL,
    RS_SPAN_SERVING_KERNEL,
    RS_SPAN_NAMED_KERNEL, /* one that the user counts as communication */
    RS_SPAN_OP,
    RS_SPAN_COMPUTING, /* the profiler's own merged intervals */
    RS_SPAN_COMMUNICATION
} rs_span_kind;

typedef struct {
    int64_t start_ns, end_ns, size_bytes;
    rs_lane_id lane;
    const char *name, *core; /* kept for operations, and for kernels when operators are wanted */
    rs_span_kind kind;
    union {
        uint32_t signature;   /* of a kernel */
        rs_schedule schedule; /* of an operation */
    };
} rs_trace_span;

typedef struct {
    rs_lane_id lane;
    rs_comm_task task;
} rs_trace_task;

/* One end of an arrow from a launch to its device task. */
typedef struct {
    int64_t id, time_ns;
} rs_flow_end;

typedef struct {
    rs_reading *reading;
    rs_activity activity; /* gets the step marks */
    RS_VEC(rs_trace_process) processes;
    RS_VEC(rs_trace_group_lane) group_lanes;
    RS_VEC(rs_trace_span) spans;
    RS_VEC(rs_trace_task) tasks;
    RS_VEC(rs_flow_end) flow_starts, flow_ends;
    bool cut_off;
} rs_trace_events;

/* Adds the events of `reading->path`. Fails only when it gives none. */
bool rs_trace_events_read(rs_trace_events *trace, rs_error *err);
/* Adds the process if it is new. The pointer lasts until the next is added. */
rs_trace_process *rs_trace_process_of(rs_trace_events *trace, int64_t pid);
void rs_trace_events_free(rs_trace_events *trace);

/* A device's pid is the host's, shifted left by 10, with the lane and the device below it. */
enum { RS_PID_DEVICE_BITS = 31 };

rs_process_role rs_process_role_of(rs_str name);
/* From a process's label "NPU <device>"; else RS_NO_RANK. */
int32_t rs_labelled_device(rs_str label);
