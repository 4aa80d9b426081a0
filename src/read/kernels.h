/* kernels.h: folds a device's kernels into the totals and contexts that the diagnosis works on. */
#pragma once
#include "read/activity.h"

/* The number to put into `rs_work.signature`. Empty `shapes` mean that none were recorded; `variant` is
 * anything else that tells kernels of one name apart. 0 when kernels are not wanted. Only kernels have one.
 */
uint32_t rs_activity_signature(rs_activity *activity, rs_reading *reading, rs_str name, rs_str shapes,
                               rs_str variant);
/* Adds one step of one device, whose `work` is by start and not empty. `mark` may be NULL. */
void rs_fold_kernels(const rs_activity *activity, const rs_work *work, size_t count, const rs_step_mark *mark,
                     rs_kernels *kernels);
