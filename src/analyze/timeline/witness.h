/* witness.h: from the timeline to the matched calls, and from a finding to the call that shows it best. */
#pragma once
#include "analyze/diagnosis/diagnosis.h"
#include "analyze/timeline/lookup.h"

/* The call that an event of the rank with this index is, or for a task belongs to; else NULL. */
const rs_call *rs_call_of_event(const rs_matching *matching, uint32_t rank, rs_event event);
/* NULL when the rank has no call. */
const rs_call *rs_call_nearest(const rs_matching *matching, uint32_t rank, double start_ns);
/* Where the others waited longest for a culprit, or for a slow link the most drawn-out transfer of one; else
 * the longest wait of its steps. NULL when there are no calls. */
const rs_instance *rs_witness_of(const rs_matching *matching, const rs_finding *finding);
