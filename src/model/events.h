/* events.h: one rank's timeline. Times are epoch nanoseconds by the rank's own clock. */
#pragma once
#include "base/names.h"
#include "model/comm.h"

/* In the order in which they are shown. A group's planes follow its lane. */
typedef enum {
    RS_LANE_HOST,
    RS_LANE_RUNTIME,
    RS_LANE_STREAM,
    RS_LANE_OVERLAP,
    RS_LANE_GROUP, /* whole communication operations */
    RS_LANE_PLANE, /* their tasks */
    RS_LANE_COUNTER
} rs_lane_kind;

typedef struct {
    int64_t start_ns, end_ns;
    int64_t busy_before_ns; /* the lengths of the row's earlier spans, so that any range sums at once */
    uint32_t name;
    uint32_t details; /* lines of "key\tvalue\n" among the strings; 0 for none */
    uint32_t link;    /* the same on a launch and all that it started; 0 for none */
} rs_span;

/* By start, and none overlaps the next, so their ends are in order too. */
typedef struct {
    const rs_span *at;
    size_t count;
} rs_span_row;

typedef struct {
    int64_t time_ns;
    double value;
} rs_counter_sample;

typedef struct {
    rs_lane_kind kind;
    const char *name;
    uint64_t group_id;        /* of a group or plane, as in the rank's operations; else RS_NO_GROUP */
    RS_VEC(rs_span) spans;    /* row after row */
    RS_VEC(rs_span_row) rows; /* a span lies below those that hold it */
    RS_VEC(rs_counter_sample) samples; /* of a counter, by time */
} rs_lane;

/* It must not move once it holds strings. */
typedef struct {
    RS_VEC(rs_lane) lanes; /* none is empty; the same files give the same order */
    rs_names strings;      /* number 0 is the empty one */
    rs_arena arena;
} rs_events;

static inline const char *rs_event_text(const rs_events *events, uint32_t number)
{
    return events->strings.texts.at[number].at;
}

/* The memory that they hold. */
size_t rs_events_bytes(const rs_events *events);
void rs_events_free(rs_events *events);
