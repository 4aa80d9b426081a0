/* spelling.h: how Ascend's profiler spells steps, operations, groups and types. */
#pragma once
#include "read/activity.h"

/* From "13", "13.0" or "step13". Anything without a number, such as "" or "step", is RS_NO_STEP. */
int64_t rs_ascend_step(rs_str text);
/* The kind and group of "hcom_<kind>__<ggg>_<seq>_<iter>[@<hash>]". The rest of the result is unknown. */
rs_comm_op rs_ascend_op(rs_str name);
/* The group id in decimal `text`, or `otherwise`. */
uint64_t rs_ascend_group_id(rs_str text, uint64_t otherwise);
/* A kernel that only carries out a communication operation is uncounted: the operation covers its time. */
rs_work_kind rs_ascend_kernel_kind(const rs_request *request, rs_str name);
/* "Total Op Info" sums other entries. */
bool rs_ascend_is_total(rs_str name);
/* Shapes are stored inside quotes of their own. */
rs_str rs_ascend_unquote(rs_str text);
/* The size of `count` elements of a type such as "FP32", or RS_UNKNOWN. */
int64_t rs_ascend_bytes(int64_t count, rs_str data_type);
/* Whether a device task of this type is a kernel, as opposed to a copy, a signal or a wait. */
bool rs_ascend_runs_kernels(rs_str hardware_type);
/* The id of a database's group. Some versions store the hash in place of the name. */
uint64_t rs_ascend_named_group(rs_str text, bool *is_name);
