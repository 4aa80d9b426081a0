/* lookup.h: finds events of one rank: by place, by name, and by what launched them. */
#pragma once
#include "model/events.h"

/* `span` is NULL when none was found. */
typedef struct {
    const rs_lane *lane;
    size_t row;
    const rs_span *span;
} rs_event;
typedef RS_VEC(rs_event) rs_event_list;

rs_event rs_event_near(const rs_lane *lane, size_t row, int64_t time_ns, int64_t within_ns);
/* In any row, of any length. */
rs_event rs_event_starting(const rs_lane *lane, int64_t start_ns);
/* Of those with this very name, the one whose length is nearest; with RS_UNKNOWN, the longest. */
rs_event rs_event_named(const rs_events *events, const char *name, int64_t length_ns);
/* Counts those whose name holds `text` in any case. When `index` is below the count, `found` gets that one.
 */
size_t rs_search_events(const rs_events *events, const char *text, size_t index, rs_event *found);
/* The earliest `most` that share the link, by start. The caller frees the list. */
rs_event_list rs_linked_events(const rs_events *events, uint32_t link, size_t most);

typedef struct {
    const char *name;
    int64_t count;
    double total_ns, max_ns;
} rs_name_total;

/* Set the pool's arena and zero the rest. */
typedef struct {
    rs_names names;
    RS_VEC(rs_name_total) totals;
} rs_range_totals;

/* Adds the parts of a lane's spans that lie within the range. */
void rs_range_add(rs_range_totals *range, const rs_events *events, const rs_lane *lane, int64_t from_ns,
                  int64_t to_ns);
void rs_range_free(rs_range_totals *range);
