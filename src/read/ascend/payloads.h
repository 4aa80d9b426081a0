/* payloads.h: each operation's RDMA payloads and its algorithm. */
#pragma once
#include "read/ascend/transfers.h"

typedef RS_VEC(uint8_t) rs_schedules; /* one for each of an activity's operations */

/* From an algorithm such as "MESH-RING", whose last word is the level between hosts. */
rs_schedule rs_ascend_schedule(rs_str algorithm);
/* Gives each device's facts RS_PART_FLOWS, if it is wanted. Call it after rs_comm_tasks_sum. */
void rs_payloads_list(rs_reading *reading, const rs_comm_tasks *tasks, const rs_schedules *schedules,
                      const rs_activity *activity);
