/* what_if.h: the step after changes of the user's own choosing. */
#pragma once
#include "analyze/replay/replay.h"

/* Each factor is what a time is multiplied by: 1 for no change. */
typedef struct {
    const char *text; /* as the user put it */
    double computing, idle, transfer;
    rs_ranks ranks;    /* ascending ids; empty for all. A transfer changes when any member is among them. */
    int32_t stage;     /* only its ranks, unless RS_NO_RANK */
    const char *group; /* only transfers in the groups of this kind, name or id; may be NULL */
} rs_change;

typedef RS_VEC(rs_change) rs_changes;

/* `groups` has a flag for each of the cluster's groups, or is NULL for all. False when the change fits no
 * rank. */
bool rs_plan_change(const rs_chain *chain, const rs_change *change, const bool *groups, rs_plan *plan);
