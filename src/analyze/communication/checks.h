/* checks.h: four known causes of slow transfers, each with the time that it costs. docs/communication.md has
 * the rules. */
#pragma once
#include "analyze/communication/traffic.h"
#include "analyze/selection.h"

typedef enum {
    RS_SMALL_PACKETS,
    RS_UNALIGNED_SIZES,
    RS_CONTENTION,
    RS_RETRANSMISSION,
    RS_CHECK_KINDS
} rs_check_kind;

typedef enum {
    RS_CHECK_RAISED,
    RS_CHECK_MINOR,      /* it occurs, but costs little or no more than transfers scatter */
    RS_CHECK_CLEAR,      /* it does not occur */
    RS_CHECK_UNCOMPARED, /* it occurs, and no like transfer shows what it costs */
    RS_CHECK_UNRECORDED
} rs_check_state;

/* The figures are those of one rank, and known only when it is raised or minor. */
typedef struct {
    rs_check_kind kind;
    rs_check_state state;
    int32_t rank;
    int64_t call_count;
    double stake_ns, step_share; /* per step */
    uint32_t worst;              /* the instance in which that rank lost most, or RS_NONE */
} rs_check;

typedef struct {
    rs_check at[RS_CHECK_KINDS]; /* the raised ones first, and then by the time at stake */
} rs_checks;

/* `selection` has the steps that the instances were chosen from. */
rs_checks rs_check_traffic(const rs_traffic *traffic, const rs_indexes *instances,
                           const rs_selection *selection);
