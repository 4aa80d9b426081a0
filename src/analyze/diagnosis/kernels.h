/* kernels.h: compares the kernels of ranks. */
#pragma once
#include "analyze/diagnosis/inquiry.h"

/* A leg's kernels against the same kernels on other ranks. */
typedef struct {
    double own_ns, reference_ns;
    double slower_share; /* of the reference time, in kernels that share in the slowness */
    bool has_shapes;
} rs_pace;

/* A table, which the caller frees. `reference_ns` is NaN where under half of the computing can be compared.
 */
rs_pace *rs_measure_paces(const rs_inquiry *inquiry);
/* The elements of the first inputs of the leg's grouped products, which grow with its experts' tokens. NaN
 * without their shapes. */
double rs_routed_elements(const rs_inquiry *inquiry, size_t leg);
/* Adds as evidence the kernels on which the `legs` spend most more time than the `others`. Kernels of one
 * name count as one, unless `by_shapes`. */
void rs_show_kernels(const rs_inquiry *inquiry, const rs_indexes *legs, const rs_indexes *others,
                     bool by_shapes, rs_finding *finding);
