/* chrome_event.h: one event of a Chrome trace, as PyTorch and Ascend's profiler write them. */
#pragma once
#include "base/json_scan.h"
#include "read/timeline/details.h"

enum { RS_EVENT_VALUES = 4, RS_EVENT_SERIES = 16, RS_ARGUMENT_SLOTS = 256, RS_NO_VALUE = -1 };

/* An argument that a format cares for. A table of them ends in one without a key. */
typedef struct {
    rs_str key;
    rs_str label; /* among the details; empty to leave it out */
    int value;    /* its place in the event's `values`, or RS_NO_VALUE */
} rs_argument;

// clang-format off
#define RS_SHOWN(key, label) {{key, sizeof(key) - 1}, {label, sizeof(label) - 1}, RS_NO_VALUE}
#define RS_NOTED(key, label, value) {{key, sizeof(key) - 1}, {label, sizeof(label) - 1}, value}
// clang-format on

typedef struct {
    const rs_argument *slots[RS_ARGUMENT_SLOTS];
    const char *phases; /* those whose events are wanted */
} rs_event_syntax;

/* Its strings last until the next is read. Absent numbers are RS_UNKNOWN. */
typedef struct {
    char phase; /* 0 when it is not wanted */
    rs_str name, category, id;
    int64_t process, thread, start_ns, duration_ns;
    rs_str values[RS_EVENT_VALUES];
    rs_details details;
    size_t series_count;
    struct {
        rs_str key, number;
    } series[RS_EVENT_SERIES]; /* the arguments of what may be a counter */
} rs_chrome_event;

void rs_event_syntax_init(rs_event_syntax *syntax, const rs_argument *arguments, const char *phases);
/* Reads the members of an event through its '}'. */
void rs_chrome_event_parse(rs_json *json, const rs_event_syntax *syntax, rs_chrome_event *event);
/* One of its `values` as a number, or RS_UNKNOWN. */
int64_t rs_chrome_number(const rs_chrome_event *event, int value);
/* False when the text is no finite number. */
bool rs_chrome_real(rs_str text, double *number);
