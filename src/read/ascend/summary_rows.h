/* summary_rows.h: the rows of the profiler's own summaries, whether they come as text or from a database:
 * steps, operations, links and groups. */
#pragma once
#include "read/ascend/spelling.h"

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

/* The parts that a list of operations is read for. It shows a rank without kernels at least in part. */
#define RS_OP_LIST_PARTS (RS_PART_RECEIVES | RS_PART_COMM_OPS | RS_PART_OPERATORS)

static inline bool rs_ascend_wants_collectives(const rs_reading *reading)
{
    return reading->wanted & (RS_PART_COMM_OPS | RS_PART_OPERATORS | RS_PART_TRANSITS);
}

/* An operation's name without its group's hash, when operators are wanted; else NULL. */
const char *rs_ascend_keep_op_name(rs_reading *reading, rs_str name);
/* Adds an entry of a list of operations, whose start is set. False when its times are unusable. */
bool rs_ascend_add_op(rs_reading *reading, int32_t key, const char *name, rs_comm_op op, int64_t elapsed_ns);
void rs_ascend_finish_ops(rs_reading *reading);

/* A name without its group's hash, as a digest keeps it. */
rs_op_name rs_ascend_op_name(rs_reading *reading, rs_str name);

#define RS_MATRIX_PARTS (RS_PART_LINKS | RS_PART_MATRIX)

/* Whether the cells of this entry of a matrix are to be read. */
bool rs_ascend_wants_entry(const rs_reading *reading, rs_str entry);
/* Adds a cell, whose ends are global ranks only in a cluster's output. False when it is incomplete. */
bool rs_ascend_add_cell(rs_reading *reading, rs_matrix_cell cell);
/* Records a group of a cluster's output on each of `ranks`. Those are only the members that were captured. */
void rs_ascend_add_group(rs_reading *reading, rs_membership group, const rs_ranks *ranks);
