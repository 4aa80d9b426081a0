/* host.h: the host's side of a PyTorch trace, and what it tells about the kernels that it launched. */
#pragma once
#include "read/activity.h"
#include "read/kineto/event.h"

typedef struct {
    int64_t correlation, time_ns, thread;
} rs_launch;

typedef struct {
    int64_t start_ns, end_ns, thread;
    const char *name; /* kept when operators or kernels are wanted */
} rs_host_span;

typedef enum {
    RS_CALL_NCCL,    /* times only the enqueueing */
    RS_CALL_HOST,    /* is the communication itself */
    RS_CALL_DISPATCH /* c10d's entry point, around or before either */
} rs_call_layer;

typedef struct {
    rs_host_span span;
    rs_comm_op op; /* a dispatch call's peer is a position in its group */
    rs_call_layer layer;
    bool used; /* a kernel has been traced to it */
} rs_comm_call;

typedef struct {
    rs_host_span span;
    const char *input_shapes, *input_types;
    size_t parent; /* one more than the index of the operator around it, or 0 */
} rs_host_operator;

typedef struct {
    RS_VEC(rs_launch) launches;
    RS_VEC(rs_comm_call) calls;
    RS_VEC(rs_host_operator) operators;
    rs_launch last_single; /* the last launch of the kind that starts just one kernel */
    bool has_launches, has_host_library, has_nccl;
} rs_host;

/* What an event's name and arguments say of a communication operation. */
rs_comm_op rs_kineto_op(rs_reading *reading, const rs_kineto_event *event, rs_str operation);
/* Keeps a launch, a communication call or an operator. */
void rs_host_add(rs_host *host, rs_reading *reading, const rs_kineto_event *event);
/* Most kernels lie next to their launch in the file. Call this after adding either: when the last two belong
 * together, the kernel takes the time, and the launch need not be kept. */
void rs_host_pair_last(rs_host *host, rs_activity *activity);
/* Turns each other kernel's correlation id, held in `launch_ns`, into its launch time, and completes the
 * kernel's operation and operator from the calls around that launch. */
void rs_host_explain_kernels(rs_host *host, rs_activity *activity);
/* Adds gloo's and MPI's calls as communication and, `with_computing`, the operators outside any call as
 * computing. Call it after rs_host_explain_kernels, which puts both in order. */
void rs_host_add_as_work(rs_host *host, rs_reading *reading, bool with_computing, rs_activity *activity);
void rs_host_free(rs_host *host);
