/* event.h: one event of a PyTorch trace, read no further than its kind requires. */
#pragma once
#include "base/json_scan.h"
#include "base/names.h"

typedef enum {
    RS_EVENT_IGNORED,
    RS_EVENT_KERNEL,
    RS_EVENT_LAUNCH,
    RS_EVENT_STEP,
    RS_EVENT_COMM_CALL, /* the host's record of a communication call */
    RS_EVENT_OPERATOR   /* any other operator on the host */
} rs_event_kind;

/* The arguments of communication, which kernels and calls share. Absent numbers are RS_UNKNOWN. */
typedef struct {
    rs_str collective, dtype, group_name, group_label, group_ranks;
    int64_t in_elements, group_size, first_rank, rank_stride, peer;
} rs_comm_args;

/* Its strings last until the next event is read. */
typedef struct {
    rs_event_kind kind;
    rs_str name;
    int64_t process, thread, start_ns, duration_ns;
    int64_t correlation, external_id, device, grid_blocks;
    bool has_comm_args;
    rs_comm_args comm;
    /* Recorded inputs, as the JSON text of their lists. */
    rs_str input_dims, input_types, input_values;
} rs_kineto_event;

enum {
    RS_NEEDS_OPERATORS = 1, /* report RS_EVENT_OPERATOR */
    RS_NEEDS_INPUTS = 2,    /* and their inputs */
    RS_NEEDS_GRIDS = 4      /* of kernels */
};
typedef unsigned rs_event_needs;

/* Reads the members of an event through its '}'. */
void rs_kineto_parse_event(rs_json *json, rs_event_needs needs, rs_kineto_event *event);
/* The item at `index` of a list's JSON text, without quotes; empty when there is none. */
rs_str rs_kineto_list_item(rs_str list, size_t index);
/* "[[2, 3], [], [4]]" becomes "2,3;;4", as Ascend's profiler writes shapes. NULL when nothing is left. */
const char *rs_kineto_keep_inputs(rs_names *names, rs_str list);
/* The operation that a kernel's name tells, or false when no communication library is named. */
bool rs_library_operation(rs_str name, rs_str *operation);
/* Skips a value of the outermost object, where log lines with bare quotes are common. */
void rs_kineto_skip_member(rs_json *json);

/* Gloo's and MPI's calls are the communication itself, where NCCL's only launch it. */
static inline bool rs_is_host_library_call(rs_str name)
{
    return rs_str_starts(name, "gloo:") || rs_str_starts(name, "mpi:");
}
