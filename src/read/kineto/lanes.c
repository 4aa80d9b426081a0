#include "read/kineto/lanes.h"

#include "read/kineto/event.h"
#include "read/timeline/chrome_trace.h"
#include "read/timeline/launches.h"

#include <inttypes.h>
#include <stdio.h>

enum { CORRELATION, LABEL, COLLECTIVE, MEMORY_DEVICE };
/* A stream's scope is twice its device, and one more for the lane of its annotations. */
enum { SCOPES_PER_DEVICE = 2 };
/* A lane without spans, which only holds a thread's name. */
enum { THREAD_NAME = -1 };

static const rs_argument arguments[] = {
    RS_NOTED("correlation", "", CORRELATION),
    RS_NOTED("name", "", LABEL),
    RS_NOTED("Device Id", "", MEMORY_DEVICE),
    RS_SHOWN("Input Dims", "Input shapes"),
    RS_SHOWN("Input type", "Input types"),
    RS_SHOWN("Input Strides", "Input strides"),
    RS_SHOWN("Call stack", "Call stack"),
    RS_SHOWN("Module Hierarchy", "Module"),
    RS_SHOWN("flops", "FLOPs"),
    RS_SHOWN("grid", "Grid"),
    RS_SHOWN("block", "Block"),
    RS_SHOWN("registers per thread", "Registers per thread"),
    RS_SHOWN("shared memory", "Shared memory (bytes)"),
    RS_SHOWN("est. achieved occupancy %", "Estimated occupancy (%)"),
    RS_SHOWN("bytes", "Size (bytes)"),
    RS_SHOWN("cuda_sync_kind", "Synchronization"),
    RS_SHOWN("wait_on_stream", "Waits for stream"),
    RS_NOTED("Collective name", "Collective", COLLECTIVE),
    RS_SHOWN("dtype", "Data type"),
    RS_SHOWN("In msg nelems", "Elements in"),
    RS_SHOWN("Out msg nelems", "Elements out"),
    RS_SHOWN("In split size", "Splits in"),
    RS_SHOWN("Out split size", "Splits out"),
    RS_SHOWN("Group size", "Group size"),
    RS_SHOWN("Process Group Name", "Group"),
    RS_SHOWN("Process Group Description", "Group's label"),
    RS_SHOWN("Process Group Ranks", "Group's ranks"),
    RS_SHOWN("Dst Rank", "To rank"),
    RS_SHOWN("Src Rank", "From rank"),
    {{0}, {0}, 0},
};

static rs_span_role kernel_role(const rs_request *request, const rs_chrome_event *event)
{
    rs_str operation;
    return event->values[COLLECTIVE].len || rs_library_operation(event->name, &operation) ||
                   rs_request_names_communication(request, event->name)
               ? RS_ROLE_COMMUNICATION
               : RS_ROLE_COMPUTING;
}

/* The second spelling of each category is that of 2021. */
static void take_span(const rs_request *request, rs_chrome_event *event, rs_draft *draft)
{
    rs_str category = event->category;
    rs_lane_key key = {RS_LANE_HOST, 0, event->thread};
    rs_lane_key stream = {RS_LANE_STREAM, rs_max(rs_as_rank(event->process), 0) * SCOPES_PER_DEVICE,
                          event->thread};
    rs_span_role role = RS_ROLE_NONE;
    if (rs_str_is(category, "cpu_op") || rs_str_is(category, "Operator")) {
        role = rs_operator_role(event->name);
    } else if (rs_str_is(category, "cuda_runtime") || rs_str_is(category, "cuda_driver") ||
               rs_str_is(category, "Runtime") || rs_str_is(category, "overhead")) {
        key.kind = RS_LANE_RUNTIME;
    } else if (rs_str_is(category, "kernel") || rs_str_is(category, "Kernel")) {
        key = stream;
        role = kernel_role(request, event);
    } else if (rs_str_is(category, "gpu_user_annotation") || rs_str_is(category, "cuda_sync")) {
        key = stream;
        key.scope++;
    } else if (rs_str_starts(category, "gpu_mem") || rs_str_is(category, "Memcpy") ||
               rs_str_is(category, "Memset")) {
        key = stream;
    } else if (rs_str_is(category, "Trace")) {
        return;
    }
    rs_draft_span span = rs_chrome_span(event, draft);
    span.role =
        (uint8_t)(key.kind == RS_LANE_HOST && rs_is_host_library_call(event->name) ? RS_ROLE_COMMUNICATION
                                                                                   : role);
    if (key.kind != RS_LANE_HOST)
        span.link = rs_launch_id(rs_chrome_number(event, CORRELATION));
    rs_draft_lane *lane = rs_draft_lane_of(draft, key);
    RS_PUSH(lane->spans, span);
}

/* Each allocation tells the totals after it. */
static void take_allocation(const rs_chrome_event *event, rs_draft *draft)
{
    int64_t device = rs_chrome_number(event, MEMORY_DEVICE);
    for (size_t i = 0; i < event->series_count; i++) {
        bool is_reserved = rs_str_is(event->series[i].key, "Total Reserved");
        double bytes;
        if ((!is_reserved && !rs_str_is(event->series[i].key, "Total Allocated")) ||
            (is_reserved && device < 0) || !rs_chrome_real(event->series[i].number, &bytes))
            continue;
        char name[64] = "Host memory allocated (bytes)";
        if (device >= 0)
            snprintf(name, sizeof name, "GPU %" PRId64 " memory %s (bytes)", device,
                     is_reserved ? "reserved" : "allocated");
        rs_draft_lane *lane = rs_draft_counter(draft, 0, name);
        RS_PUSH(lane->samples, (rs_counter_sample){event->start_ns, bytes});
    }
}

static void take_event(const rs_request *request, rs_chrome_event *event, rs_draft *draft)
{
    if (event->phase == 'X') {
        take_span(request, event, draft);
    } else if (event->phase == 'C') {
        rs_add_chrome_counters(event, 0, draft);
    } else if (event->phase == 'i' && rs_str_is(event->name, "[memory]")) {
        take_allocation(event, draft);
    } else if (event->phase == 'M' && rs_str_is(event->name, "thread_name") &&
               event->values[LABEL].len > strlen("thread ") &&
               rs_str_starts(event->values[LABEL], "thread ")) {
        rs_draft_lane *lane = rs_draft_lane_of(draft, (rs_lane_key){THREAD_NAME, 0, event->thread});
        lane->name = rs_names_add(draft->strings, rs_str_after(event->values[LABEL], strlen("thread ")));
    }
}

static bool has_several_devices(const rs_draft *draft)
{
    int64_t device = RS_UNKNOWN;
    RS_EACH (rs_draft_lane *const, lane, draft->lanes) {
        if ((*lane)->key.kind != RS_LANE_STREAM || (*lane)->key.scope % SCOPES_PER_DEVICE)
            continue;
        if (rs_known(device) && device != (*lane)->key.scope)
            return true;
        device = (*lane)->key.scope;
    }
    return false;
}

static void name_lanes(rs_draft *draft)
{
    rs_arena *arena = &draft->arena;
    bool names_devices = has_several_devices(draft);
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        rs_lane_key key = (*lane)->key;
        const rs_draft_lane *thread = rs_draft_find(draft, (rs_lane_key){THREAD_NAME, 0, key.number});
        const char *word = key.kind == RS_LANE_HOST ? "Thread" : "Runtime";
        if (key.kind == RS_LANE_STREAM) {
            word = key.scope % SCOPES_PER_DEVICE ? "Annotations of stream" : "Stream";
            if (names_devices)
                word = rs_arena_format(arena, "GPU %" PRId64 ": %s", key.scope / SCOPES_PER_DEVICE, word);
        } else if (thread) {
            rs_draft_named_lane(draft, key,
                                rs_arena_format(arena, "%s %s", word, rs_draft_text(draft, thread->name).at));
        }
        rs_draft_numbered_lane(draft, key, word);
    }
}

/* A time that the profiler lost is written as 0. The lanes are sorted. */
static size_t drop_lost_work(rs_draft *draft)
{
    const int64_t second_ns = 1000000000;
    int64_t first_host_ns = INT64_MAX;
    size_t lost = 0;
    RS_EACH (rs_draft_lane *, lane, draft->lanes)
        if ((*lane)->key.kind != RS_LANE_STREAM && (*lane)->spans.count)
            first_host_ns = rs_min(first_host_ns, (*lane)->spans.at[0].start_ns);
    bool starts_late = first_host_ns > second_ns && first_host_ns != INT64_MAX;
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        rs_draft_spans *spans = &(*lane)->spans;
        if ((*lane)->key.kind != RS_LANE_STREAM || !spans->count || spans->at[0].start_ns > 0)
            continue;
        size_t kept = 0;
        RS_EACH (const rs_draft_span, span, *spans)
            if (span->start_ns || (span->end_ns && !starts_late))
                spans->at[kept++] = *span;
        lost += spans->count - kept;
        spans->count = kept;
    }
    return lost;
}

/* An operator shares the link of its first launch only, so that each kernel keeps a launch of its own. */
static void link_operators(rs_draft *draft)
{
    RS_EACH (rs_draft_lane *, lane, draft->lanes) {
        if ((*lane)->key.kind != RS_LANE_RUNTIME)
            continue;
        const rs_draft_lane *thread =
            rs_draft_find(draft, (rs_lane_key){RS_LANE_HOST, 0, (*lane)->key.number});
        RS_EACH (const rs_draft_span, launch, (*lane)->spans) {
            rs_draft_span *caller =
                launch->link ? rs_operator_around(thread, launch->start_ns, launch->end_ns) : NULL;
            if (caller && !caller->link)
                caller->link = launch->link;
        }
    }
}

bool rs_read_kineto_lanes(rs_lane_reading *reading, rs_error *err)
{
    static const rs_trace_dialect dialect = {arguments, "XMCi", take_event};
    rs_draft *draft = reading->draft;
    rs_trace_outcome outcome;
    if (!rs_read_chrome_trace(reading, &dialect, draft, &outcome, err))
        return false;
    name_lanes(draft);
    rs_draft_sort(draft, reading->request->threads);
    size_t lost = drop_lost_work(draft);
    if (outcome.base_ns)
        lost += rs_draft_shift(draft, outcome.base_ns);
    rs_report_untimed_events(reading->log, reading->paths.at[0], lost);

    rs_launches launches = {0};
    rs_launches_number(&launches, draft);
    link_operators(draft);
    rs_launches_finish(&launches, reading);
    return true;
}
