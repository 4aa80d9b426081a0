/* mpi_combine.h: the reductions that MPI lacks or gets wrong. MPI has no small floating-point types, and
 * MPICH compares unsigned numbers as signed. */
#pragma once
#include "collective/datatype.h"
#include "mpi/plugin.h"

typedef struct {
    rs_reduction op;
    uint8_t (*results)[256]; /* for floating-point types of 8 bits */
} rs_combiner;

/* NULL where MPI's own operation serves. The function takes `combiner` as its context. */
rs_mpi_combine_fn *rs_combiner_make(rs_combiner *combiner, const rs_datatype *type, rs_reduction op);
void rs_combiner_free(rs_combiner *combiner);
