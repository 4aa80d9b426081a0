/* kernels.h: the kernels of a transformer, with their names on each kind of device, shapes and durations. */
#pragma once
#include "base/error.h"

#include <stdint.h>

enum { RS_SIM_HIDDEN = 4096, RS_SIM_SEQUENCE = 4096, RS_SIM_LOCAL_EXPERTS = 2, RS_SIM_EXPERTS_PER_TOKEN = 2 };

typedef enum {
    RS_SIM_MATMUL,
    RS_SIM_EXTRA_MATMUL, /* as wide as the stage's extra work; not run when there is none */
    RS_SIM_GROUPED_MATMUL,
    RS_SIM_ATTENTION,
    RS_SIM_ATTENTION_GRAD,
    RS_SIM_NORM,
    RS_SIM_NORM_GRAD,
    RS_SIM_SWIGLU,
    RS_SIM_SWIGLU_GRAD,
    RS_SIM_ADD,
    RS_SIM_CAST,
    RS_SIM_PERMUTE,
    RS_SIM_UNPERMUTE,
    RS_SIM_LOOKUP,
    RS_SIM_LOOKUP_GRAD,
    RS_SIM_LOSS,
    RS_SIM_ZERO_GRADS,
    RS_SIM_GRAD_NORM,
    RS_SIM_ADAM,
    RS_SIM_KERNEL_TYPES
} rs_sim_kernel_type;

typedef struct {
    rs_sim_kernel_type type;
    int64_t width, out_width; /* columns of its input and of a product; or the number of parameters */
} rs_sim_kernel;

/* What a rank has to work on in one micro-batch. */
typedef struct {
    double tokens, token_pairs; /* attention grows with the second */
    double expert_tokens;
    double extra_width;
    int64_t incast_elements; /* of each planted send; 0 in a step without them */
} rs_sim_load;

typedef struct {
    const char *ascend, *ascend_type, *ascend_core, *cuda, *torch;
} rs_sim_kernel_names;

enum { RS_SIM_MOST_INPUTS = 3, RS_SIM_MOST_DIMS = 3 };

/* A dimension of 0 ends a tensor, and a tensor without any ends the inputs. */
typedef struct {
    int64_t inputs[RS_SIM_MOST_INPUTS][RS_SIM_MOST_DIMS], output[RS_SIM_MOST_DIMS];
} rs_sim_shapes;

const rs_sim_kernel_names *rs_sim_names_of(const rs_sim_kernel *kernel);
/* The kernel that has this name on any device, or else the only one whose name contains it. */
bool rs_sim_kernel_named(const char *text, rs_sim_kernel_type *type, rs_error *err);
/* Extra matrix products go by the name of the others. */
static inline rs_sim_kernel_type rs_sim_named_type(const rs_sim_kernel *kernel)
{
    return kernel->type == RS_SIM_EXTRA_MATMUL ? RS_SIM_MATMUL : kernel->type;
}

rs_sim_shapes rs_sim_shapes_of(const rs_sim_kernel *kernel, const rs_sim_load *load);
/* On a device of the usual speed, without the fixed cost of any kernel. */
double rs_sim_work_ns(const rs_sim_kernel *kernel, const rs_sim_load *load);
