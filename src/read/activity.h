/* activity.h: from what ran on a device to steps and their breakdown.
 * Every reader that sees kernels hands them over here, so that each figure is derived in one place. */
#pragma once
#include "read/reader.h"

/* What any list of kernels and operations gives. Preparing also needs the host's side. */
#define RS_ACTIVITY_PARTS                                                                        \
    (RS_PART_STEPS | RS_PART_RECEIVES | RS_PART_COMM_OPS | RS_PART_OPERATORS | RS_PART_KERNELS | \
     RS_PART_EXPERT_TIMES)

/* Those for which kernels need a signature. */
#define RS_SIGNED_PARTS (RS_PART_KERNELS | RS_PART_EXPERT_TIMES)

/* The step of work that belongs to none of the marked steps. */
#define RS_OUTSIDE_STEPS INT64_MAX

typedef enum { RS_WORK_COMPUTING, RS_WORK_COMMUNICATION, RS_WORK_UNCOUNTED } rs_work_kind;

/* Kept to 32 bytes: a large trace has millions. */
typedef struct {
    union {
        int64_t launch_ns; /* when the host issued it, or RS_UNKNOWN; until rs_activity_place */
        int64_t step;
    };
    int64_t start_ns, end_ns;
    uint32_t signature; /* from rs_activity_signature, or 0 */
    int16_t device;
    uint8_t kind;
    bool awaits_launch : 1;            /* for a reader's own use: `launch_ns` still holds an id to look up */
    bool has_op : 1, has_operator : 1; /* it owns the next entry of `ops`, of `operators` */
} rs_work;

/* The host's interval of a step. */
typedef struct {
    int64_t start_ns, end_ns, id;
} rs_step_mark;

typedef struct {
    int64_t start_ns, launch_ns;
} rs_runtime_launch;

typedef struct {
    RS_VEC(rs_work) work;
    RS_VEC(rs_step_mark) marks;
    rs_layer_marks layer_marks;
    RS_VEC(rs_runtime_launch) runtime_launches; /* of grouped products */
    rs_comm_ops ops;
    rs_operators operators;
    RS_VEC(const rs_signature *) signatures;
    rs_names signature_keys;
    rs_arena scratch;
    int64_t first_host_ns; /* where preparing counts from when no step is marked */
    int64_t base_ns;       /* turns the times above into epoch times */
    bool on_host;          /* the work ran on the CPU: a step lasts as long as its mark */
    bool lacks_ops;        /* communication was not recorded, so only computing can be derived */
    bool lacks_kernels;    /* computing was not recorded, so no figure can be derived */
    bool partial;          /* some work may be missing */
} rs_activity;

typedef enum {
    RS_BY_HOST_INTERVAL, /* work with no launch belongs to the step whose mark holds its start */
    RS_BY_DEVICE_WINDOW  /* or to the step that the device was working on, as Ascend's profiler has it */
} rs_placement;

/* `number` as the device of some work, or RS_NO_RANK. */
static inline int16_t rs_as_device(int64_t number)
{
    return (int16_t)(number >= 0 && number <= INT16_MAX ? number : RS_NO_RANK);
}

rs_activity rs_activity_empty(void);
/* `op` and `detail` may be NULL; their times and step are taken from `work`. */
void rs_activity_add(rs_activity *activity, rs_work work, const rs_comm_op *op, const rs_operator *detail);
/* Marks a step when `name` is "ProfilerStep#<n>". */
bool rs_activity_mark(rs_activity *activity, rs_str name, int64_t start_ns, int64_t end_ns);
/* Tells of a framework operator that started at this time. */
void rs_activity_saw_host(rs_activity *activity, int64_t start_ns);
/* Turns each launch time into the step that launched the work, and notes what fits none. */
void rs_activity_place(rs_activity *activity, rs_placement placement, rs_reading *reading);
/* Where some work names its step, gives the rest the step during whose work it starts. */
void rs_activity_place_the_rest(rs_activity *activity, rs_reading *reading);
/* Gives each device's facts their steps, communication operations and operators. They hold `parts` then. */
void rs_activity_digest(rs_activity *activity, rs_parts parts, rs_reading *reading);
void rs_activity_free(rs_activity *activity);
