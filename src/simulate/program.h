/* program.h: what every rank of a pipeline stage does in one step, in the order that its host issues it. */
#pragma once
#include "simulate/groups.h"
#include "simulate/kernels.h"

typedef enum {
    RS_SIM_ALL_REDUCE,
    RS_SIM_ALL_GATHER,
    RS_SIM_REDUCE_SCATTER,
    RS_SIM_ALL_TO_ALL,
    RS_SIM_SEND,
    RS_SIM_RECEIVE,
    RS_SIM_BATCH,
    RS_SIM_OP_KINDS
} rs_sim_op_kind;

enum { RS_SIM_ELEMENT_BYTES = 2 };

typedef struct {
    rs_sim_op_kind kind;
    rs_sim_role role;
    int64_t elements, elements_per_token; /* of the whole message; one of them is 0 */
    int32_t neighbour; /* of a send or receive: how many places further on in the group the peer is */
    bool sends, receives;
    bool on_side_stream; /* kernels go on beside it */
    bool planted;        /* by an incast; only the rank `from` or `to` runs it */
    int32_t from, to;
} rs_sim_op;

static inline bool rs_sim_has_peer(const rs_sim_op *op)
{
    return op->kind >= RS_SIM_SEND;
}

typedef struct {
    bool communicates;
    rs_sim_kernel kernel;
    rs_sim_op op;
    bool awaits_side_stream;
    bool blocks_host; /* the host issues nothing more until it has ended */
    bool in_experts;  /* between a dispatch and its combine */
    int32_t layer;    /* of its stage, for such a kernel */
    int32_t place;    /* its index in the program */
} rs_sim_instruction;

typedef RS_VEC(rs_sim_instruction) rs_sim_program;

/* One program for each stage. NULL when the job is too large to hold. */
rs_sim_program *rs_sim_programs_new(const rs_sim_job *job, rs_error *err);
void rs_sim_programs_free(const rs_sim_job *job, rs_sim_program *programs);
int64_t rs_sim_op_elements(const rs_sim_op *op, const rs_sim_load *load);
