/* expert_work.h: picks the experts' kernels out of a device's work. */
#pragma once
#include "read/activity.h"

/* `signature` is from rs_activity_signature. */
rs_expert_role rs_activity_role(const rs_activity *activity, uint32_t signature);
/* Keeps a call on the host if it marks a layer, or the end of a pass. */
void rs_activity_mark_layer(rs_activity *activity, rs_str name, int64_t start_ns, int64_t end_ns);
/* Tells when the runtime launched a kernel, which is later than the framework's call. */
void rs_activity_link_launch(rs_activity *activity, const rs_work *kernel, int64_t launch_ns);
/* Gives the rank the marks, and the experts' kernels among the placed `work` of its device. */
void rs_hand_over_expert_work(rs_activity *activity, const rs_work *work, size_t count, rs_rank *rank);
