/* timeline.h: the timeline's answers, which docs/timeline-routes.md describes. Each writes a whole document.
 */
#pragma once
#include "analyze/timeline/frame.h"
#include "analyze/timeline/outline.h"
#include "analyze/timeline/witness.h"
#include "view/document.h"

typedef struct {
    const rs_question *question;
    const rs_matching *matching;
    bool aligns;
} rs_timeline;

/* A rank whose events are at hand. */
typedef struct {
    uint32_t index;
    const rs_rank *rank;
    const rs_events *events;
    rs_frame frame;
} rs_open_rank;

/* `lane` is NULL for a group that the rank has no operations of. */
typedef struct {
    const char *name;
    rs_open_rank owner;
    const rs_lane *lane;
} rs_named_lane;
typedef RS_VEC(rs_named_lane) rs_named_lanes;

/* In shown time. */
typedef struct {
    double from_ns, to_ns;
    int32_t pixels;
} rs_shown_range;

/* Lanes' names: "<rank>.<key>". */
const char *rs_lane_name(const rs_timeline *timeline, const rs_open_rank *owner, const rs_lane *lane);
const char *rs_lane_name_of_call(const rs_timeline *timeline, const rs_call *call);
/* False when `key` can be no lane of the rank. */
bool rs_find_lane(const rs_open_rank *owner, rs_str key, const rs_lane **lane);

/* Of a rank's events. */
void rs_lanes_json(const rs_timeline *timeline, const rs_open_rank *owner, FILE *file);
void rs_spans_json(const rs_timeline *timeline, const rs_named_lanes *lanes, rs_shown_range range,
                   FILE *file);
void rs_range_json(const rs_timeline *timeline, const rs_named_lanes *lanes, rs_shown_range range,
                   FILE *file);

/* Of one event. */
void rs_event_json(const rs_timeline *timeline, const rs_named_lane *lane, size_t row, double at_ns,
                   double within_ns, FILE *file);
void rs_operation_json(const rs_timeline *timeline, const rs_open_rank *owner, double start_ns, FILE *file);
/* `count` may be RS_UNKNOWN, and `event` none. */
void rs_found_event_json(const rs_timeline *timeline, const rs_open_rank *owner, rs_event event,
                         int64_t count, FILE *file);

/* Of the whole cluster. */
void rs_timeline_groups_json(const rs_timeline *timeline, const rs_outline *outline, FILE *file);
void rs_path_json(const rs_timeline *timeline, const rs_outline *outline, rs_shown_range range, FILE *file);
void rs_finding_place_json(const rs_timeline *timeline, const rs_finding *finding, FILE *file);
