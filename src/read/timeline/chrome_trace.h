/* chrome_trace.h: reads a Chrome trace into a draft, in as many pieces at once as there are threads.
 * The result is that of reading it from start to end. */
#pragma once
#include "read/timeline/chrome_event.h"
#include "read/timeline/draft.h"

typedef struct {
    const rs_argument *arguments;
    const char *phases;
    /* Runs on several threads, each with a draft of its own, so it keeps all that it learns in that. The
     * spans and counters that it gets have usable times. */
    void (*take)(const rs_request *request, rs_chrome_event *event, rs_draft *draft);
} rs_trace_dialect;

typedef struct {
    int64_t base_ns; /* what its times count from */
    bool is_damaged; /* events may be missing */
} rs_trace_outcome;

/* Reads each of the paths, and warns of their damage. Fails when none holds an event. */
bool rs_read_chrome_trace(const rs_lane_reading *reading, const rs_trace_dialect *dialect, rs_draft *draft,
                          rs_trace_outcome *outcome, rs_error *err);
/* The span of a complete event, which takes its details. */
rs_draft_span rs_chrome_span(rs_chrome_event *event, rs_draft *draft);
/* Adds each number of a counter event to a lane of its own, but for ids. */
void rs_add_chrome_counters(const rs_chrome_event *event, int64_t scope, rs_draft *draft);
