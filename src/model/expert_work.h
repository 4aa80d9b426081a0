/* expert_work.h: what a digest keeps of the kernels of a mixture of experts, and of the host's marks that say
 * which layer launched them. */
#pragma once
#include "base/memory.h"
#include "base/str.h"

typedef enum {
    RS_NOT_OF_EXPERTS,
    RS_GROUPED_PRODUCT,
    RS_FUSED_EXCHANGE /* a dispatch or a combine as one kernel */
} rs_expert_role;

typedef struct {
    int64_t start_ns, end_ns;
    int64_t step;
    int64_t launch_ns; /* by the thread that sets the marks; RS_UNKNOWN when nothing links to it */
    rs_expert_role role;
} rs_expert_kernel;

typedef enum { RS_NO_LAYER_MARK, RS_PREFILL_LAYER, RS_DECODE_LAYER, RS_END_OF_PASS } rs_layer_mark_kind;

typedef struct {
    int64_t start_ns, end_ns;
    rs_layer_mark_kind kind;
} rs_layer_mark;

typedef RS_VEC(rs_expert_kernel) rs_expert_kernels;
typedef RS_VEC(rs_layer_mark) rs_layer_marks;

rs_expert_role rs_expert_role_of(rs_str kernel);
/* From the name of one of MindIE's calls on the host. */
rs_layer_mark_kind rs_layer_mark_of(rs_str call);
