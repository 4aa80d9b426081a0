/* overlap.h: the four lanes that show when a device computed, communicated or did neither. */
#pragma once
#include "read/activity.h"
#include "read/timeline/draft.h"

typedef enum {
    RS_OVERLAP_COMPUTING,
    RS_OVERLAP_COMMUNICATION,
    RS_OVERLAP_EXPOSED,
    RS_OVERLAP_FREE,
    RS_OVERLAP_LANES
} rs_overlap;

/* From the name that Ascend's profiler gives its events; RS_OVERLAP_LANES for any other. */
rs_overlap rs_overlap_named(rs_str name);
rs_draft_lane *rs_overlap_lane(rs_draft *draft, rs_overlap which);
/* Adds the lanes, from the roles of one window's spans. With no computing known, only Communication. Unless
 * the spans are whole, their gaps may be lost work, and are not drawn as anything. */
void rs_derive_overlap(rs_draft *draft, bool is_whole);

static inline rs_span_role rs_role_of_work(rs_work_kind kind)
{
    return kind == RS_WORK_COMPUTING       ? RS_ROLE_COMPUTING
           : kind == RS_WORK_COMMUNICATION ? RS_ROLE_COMMUNICATION
                                           : RS_ROLE_NONE;
}
