/* faults.h: the kinds of finding, as one table. docs/architecture.md shows how to add one. */
#pragma once
#include <stdbool.h>

enum {
    RS_OF_LEGS = 1,        /* its suspects' excesses are legs */
    RS_OF_KERNELS = 2,     /* its repair shortens kernels, which may gain nothing behind a slow host */
    RS_GAIN_IS_CEILING = 4 /* no fix can gain all that its repair does */
};

/* Each row has the constant, the name, the test that adds its suspects, and the traits above. JSON spells the
 * name so, and view/findings/NAME.c words it. The tests run in this order, since later ones allow for the
 * suspects of earlier ones; one that neighbouring rows share runs once. */
#define RS_FAULTS(X)                                                                   \
    X(RS_SLOW_DEVICE, slow_device, rs_suspect_ranks, RS_OF_LEGS | RS_OF_KERNELS)       \
    X(RS_SLOW_HOST, slow_host, rs_suspect_ranks, RS_OF_LEGS)                           \
    X(RS_LOAD_IMBALANCE, load_imbalance, rs_suspect_ranks, RS_OF_LEGS | RS_OF_KERNELS) \
    X(RS_EXPERT_IMBALANCE, expert_imbalance, rs_suspect_ranks, RS_OF_KERNELS)          \
    X(RS_STAGE_IMBALANCE, stage_imbalance, rs_suspect_stages, RS_OF_LEGS)              \
    X(RS_SLOW_LINK, slow_link, rs_suspect_links, 0)                                    \
    X(RS_INCAST, incast, rs_suspect_incast, RS_GAIN_IS_CEILING)                        \
    X(RS_LATE_RANK, late_rank, rs_suspect_absent, RS_OF_LEGS)

#define RS_FAULT_CONSTANT(constant, name, test, traits) constant,
typedef enum { RS_FAULTS(RS_FAULT_CONSTANT) } rs_fault;

#define RS_FAULT_TRAITS(constant, name, test, traits) traits,
static inline bool rs_fault_is(rs_fault fault, int trait)
{
    static const int traits[] = {RS_FAULTS(RS_FAULT_TRAITS)};
    return traits[fault] & trait;
}
