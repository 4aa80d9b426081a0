/* records.h: the records that Ascend's files share, whether they come as text or as database rows. */
#pragma once
#include "base/csv_table.h"
#include "read/activity.h"

/* From "13", "13.0" or "step13". Anything without a number, such as "" or "step", is RS_NO_STEP. */
int64_t rs_ascend_step(rs_str text);
/* The kind and group of "hcom_<kind>__<ggg>_<seq>_<iter>[@<hash>]". The rest of the result is unknown. */
rs_comm_op rs_ascend_op(rs_str name);
/* The group id in decimal `text`, or `otherwise`. */
uint64_t rs_ascend_group_id(rs_str text, uint64_t otherwise);
/* A kernel that only carries out a communication operation is uncounted: the operation covers its time. */
rs_work_kind rs_ascend_kernel_kind(const rs_reading *reading, rs_str name);
/* "Total Op Info" sums other entries. */
bool rs_ascend_is_total(rs_str name);
/* Whether a matrix entry has traffic of its own: the top, middle and bottom entries repeat the total's. */
bool rs_ascend_counts_traffic(rs_str name);
/* Shapes are stored inside quotes of their own. */
rs_str rs_ascend_unquote(rs_str text);
/* The size of `count` elements of a type such as "FP32", or RS_UNKNOWN. */
int64_t rs_ascend_bytes(int64_t count, rs_str data_type);

/* The figures of a step table's row, in the order of its columns. */
enum {
    RS_ROW_COMPUTING,
    RS_ROW_NOT_OVERLAPPED,
    RS_ROW_OVERLAPPED,
    RS_ROW_FREE,
    RS_ROW_STAGE,
    RS_ROW_BUBBLE,
    RS_ROW_PREPARING,
    RS_ROW_FIGURES
};

/* Adds a row. Returns the index of a figure that cannot be right, or RS_ROW_FIGURES. */
int rs_ascend_add_step(rs_facts *facts, int64_t id, const int64_t figures_ns[RS_ROW_FIGURES]);
/* Orders the rows of all facts and says which parts they hold. Fails when a step has two rows. */
bool rs_ascend_finish_steps(rs_reading *reading, rs_error *err);

/* Adds a matrix cell, whose ends are global ranks only in a cluster's output. False when it is incomplete. */
bool rs_ascend_add_link(rs_reading *reading, rs_link link);
/* Records a group of a cluster's output on each of `ranks`. Those are only the members that were captured. */
void rs_ascend_add_group(rs_reading *reading, rs_membership group, const rs_ranks *ranks);

/* Opens `reading->path` as a table. On success the caller closes it. */
bool rs_ascend_open_table(rs_reading *reading, rs_table *table, const rs_column *columns, size_t count,
                          rs_error *err);
/* Whether `head` starts a table with the required columns, and with `also` unless that is negative. */
bool rs_ascend_head_has(rs_str head, const rs_column *columns, size_t count, int also);
