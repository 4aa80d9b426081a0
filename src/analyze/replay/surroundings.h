/* surroundings.h: how computing lies around the calls of one leg, as measured or, without kernels, as
 * estimated. */
#pragma once
#include "analyze/replay/chain.h"

typedef struct {
    double busy_before_ns, busy_during_ns, quiet_before_ns, quiet_after_ns; /* as in rs_op_context */
} rs_surrounding;

typedef struct {
    double first_ns, last_ns, busy_ns; /* `busy_ns` is NaN when nothing tells it */
    double unmarked_ns;
    RS_VEC(rs_surrounding) calls;
} rs_surroundings;

/* False when the rank has no kernels for this step. The legs' calls must be known. */
bool rs_measure_surroundings(const rs_chain *chain, uint32_t rank, uint32_t step, rs_surroundings *around);
/* From the step table, following `model`: a like rank that has kernels, or RS_NONE. False without calls. */
bool rs_estimate_surroundings(const rs_chain *chain, uint32_t rank, uint32_t step, uint32_t model,
                              rs_surroundings *around);
