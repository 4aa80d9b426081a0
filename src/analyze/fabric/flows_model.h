/* flows_model.h: the flows of calls whose tasks were not recorded. docs/flows.md has the rules. */
#pragma once
#include "analyze/fabric/flows.h"

/* Adds them, in no order. `is_measured` has a flag for each call. */
void rs_model_flows(const rs_matching *matching, const rs_layout *layout, const bool *is_measured,
                    rs_flows *flows);

/* What the call's tasks and algorithm say; NULL when neither was read. */
static inline const rs_sending *rs_sending_of(const rs_matching *matching, const rs_call *call)
{
    return RS_FIND_SPAN(matching->cluster->ranks.at[call->rank].sendings, rs_call_op(matching, call));
}

/* The other call of a send and its receive, or NULL. */
static inline const rs_call *rs_partner_of(const rs_matching *matching, const rs_instance *pair,
                                           const rs_call *call)
{
    if (!pair->is_pair || pair->count != 2)
        return NULL;
    return rs_member(matching, pair, rs_member(matching, pair, 0) == call);
}

static inline int32_t rs_card_of(const rs_matching *matching, const rs_call *call)
{
    return matching->cluster->ranks.at[call->rank].id;
}
