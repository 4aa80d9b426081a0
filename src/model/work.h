/* work.h: what a digest keeps of a rank's kernels and communication tasks. Its size follows the operations
 * and the distinct kernels, not the kernels' count. */
#pragma once
#include "model/expert_work.h"

/* Kernels that should take equally long wherever they run. */
typedef struct {
    uint64_t key;       /* a hash of the whole name, shapes and types */
    const char *name;   /* may be cut short */
    const char *shapes; /* of the inputs; NULL when not recorded */
    rs_expert_role role;
} rs_signature;

typedef struct {
    int64_t step;
    const rs_signature *signature;
    int64_t time_ns, alone_ns; /* alone: of those that ran beside no communication, which slows them */
    int32_t count, alone_count;
} rs_kernel_total;

typedef struct {
    int64_t step;
    int64_t first_ns, last_ns;
    int64_t busy_ns;     /* with at least one kernel running */
    int64_t unmarked_ns; /* between the previous step's mark and its own */
} rs_step_work;

/* How computing lies around one operation. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t busy_before_ns; /* since the step began */
    int64_t busy_during_ns;
    int64_t quiet_before_ns, quiet_after_ns; /* without a kernel, on either side of its end */
} rs_op_context;

/* What the tasks of one operation say of its waiting. */
typedef struct {
    int64_t start_ns, end_ns;
    int64_t wait_ns;
    int32_t position; /* in the group, of the member waited for longest; RS_NO_RANK when not recorded */
    float moving_ns;  /* with some plane moving data between chips */
} rs_task_wait;

typedef struct {
    RS_VEC(rs_step_work) steps;     /* by step */
    RS_VEC(rs_kernel_total) totals; /* by step */
    RS_VEC(rs_op_context) contexts; /* by start */
    RS_VEC(int64_t) products_ns;    /* the middle of the first grouped product after each operation */
    rs_expert_kernels exchanges;    /* fused ones that count as communication, but have no operation */
} rs_kernels;

typedef RS_VEC(rs_task_wait) rs_task_waits; /* by start */

/* Among items that begin with a start and an end, sorted by start, the one that describes this operation, or
 * NULL. Two files of one capture can disagree on a time by some microseconds. */
const void *rs_find_span(const void *items, size_t count, size_t item_size, int64_t start_ns, int64_t end_ns);
#define RS_FIND_SPAN(vec, op) \
    rs_find_span((vec).at, (vec).count, sizeof *(vec).at, (op)->start_ns, (op)->end_ns)

void rs_kernels_free(rs_kernels *kernels);
