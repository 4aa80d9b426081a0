/* transfers.h: what the tasks of communication operations tell: link totals, as the vendor's matrix has
 * them, their packets, and who was waited for. */
#pragma once
#include "read/activity.h"

#define RS_TASK_PARTS (RS_PART_LINKS | RS_PART_WAITS | RS_PART_TRANSITS | RS_PART_FLOWS)

typedef enum { RS_TASK_OTHER, RS_TASK_WAIT, RS_TASK_COPY, RS_TASK_RDMA_PAYLOAD } rs_task_kind;

typedef struct {
    int64_t start_ns, end_ns, size_bytes;
    int64_t plane;
    size_t op; /* its index in the activity's operations */
    int32_t device;
    int32_t src, dst; /* positions in the group */
    rs_task_kind kind;
    const char *transport;
} rs_comm_task;

typedef RS_VEC(rs_comm_task) rs_comm_tasks;

/* Sets the kind and transport of a task whose size is set. `rdma_type` is empty where it is not recorded. */
void rs_comm_task_classify(rs_reading *reading, rs_comm_task *task, rs_str type, rs_str link,
                           rs_str rdma_type);
/* Adds the links, waits and transits to each device's facts. Call it between placing and digesting the
 * activity. */
void rs_comm_tasks_sum(rs_reading *reading, rs_comm_tasks *tasks, const rs_activity *activity);
