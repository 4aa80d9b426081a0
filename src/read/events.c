#include "read/events.h"

#include "read/timeline/group_lanes.h"
#include "read/timeline/operator_lanes.h"
#include "read/timeline/overlap.h"
#include "read/timeline/rows.h"

/* One window of a rank: its files, and its operations. */
typedef struct {
    const rs_event_source *sources, *sources_end;
    const rs_comm_op *ops;
    size_t op_count;
} window;

/* Gives the reading those files of the window that are for this reader, and says whether there are any. */
static bool choose_files(const window *w, const rs_reader *reader, rs_lane_reading *reading)
{
    const rs_real_paths *bounds = reading->request->bounds;
    reading->paths.count = 0;
    for (const rs_event_source *source = w->sources; source != w->sources_end; source++) {
        if (rs_readers[source->reader] != reader)
            continue;
        if (!bounds || rs_real_paths_hold(bounds, source->path))
            RS_PUSH(reading->paths, source->path);
        else
            rs_warn(reading->log, source->path,
                    "it is gone, or now leads outside the given paths, so the timeline lacks its events");
    }
    return reading->paths.count;
}

/* The reader of the first trace or database that gives anything, or NULL. */
static const rs_reader *read_trace(const window *w, rs_lane_reading *reading)
{
    for (size_t i = 0; i < rs_reader_count; i++) {
        const rs_reader *reader = rs_readers[i];
        if (!reader->read_lanes || !choose_files(w, reader, reading))
            continue;
        rs_error err;
        bool ok = reader->read_lanes(reading, &err);
        if (ok && !rs_draft_is_empty(reading->draft))
            return reader;
        if (!ok)
            rs_warn(
                reading->log, reading->paths.at[0],
                "%s; the timeline lacks its events. Restore it as the profiler wrote it, or export it again",
                err.message);
        rs_draft_free(reading->draft);
        reading->lacks_events = false;
    }
    return NULL;
}

/* The first reader of a table of operators that has files in the window, or NULL. */
static const rs_reader *choose_table(const window *w, bool lists_kernels, rs_lane_reading *reading)
{
    for (size_t i = 0; i < rs_reader_count; i++) {
        const rs_reader *reader = rs_readers[i];
        if (!reader->read_lanes && lists_kernels == !(reader->last_resort & RS_PART_OPERATORS) &&
            choose_files(w, reader, reading))
            return reader;
    }
    return NULL;
}

static void read_operators(const window *w, const rs_reader *trace, rs_lane_reading *reading)
{
    const rs_draft *draft = reading->draft;
    /* Which of a CPU's operators count as computing is the digest's to say. */
    if (trace == &rs_kineto_reader && !rs_draft_has(draft, RS_LANE_STREAM) &&
        !rs_draft_has(draft, RS_LANE_RUNTIME))
        rs_add_operator_lanes(reading, trace);
    if (trace && trace->is_database && !reading->lacks_events && rs_draft_computes(draft))
        return;
    const rs_reader *table = choose_table(w, true, reading);
    if (!table && !trace)
        table = choose_table(w, false, reading);
    if (table)
        rs_add_operator_lanes(reading, table);
    reading->lacks_events &= !table;
}

static void read_window(const window *w, rs_lane_reading reading, uint32_t *link_count, rs_draft *all)
{
    rs_draft recorded = {.strings = all->strings}, settled = recorded;
    reading.draft = &recorded;
    const rs_reader *trace = read_trace(w, &reading);
    read_operators(w, trace, &reading);
    if (!trace)
        rs_note(reading.log, "no_trace", reading.rank->path,
                "rank %d has no usable trace or profiler database, so its timeline shows only %s",
                reading.rank->id,
                rs_draft_computes(&recorded) ? "its kernel table and its communication"
                                             : "its communication");
    rs_settle_groups(&reading, w->ops, w->op_count, &settled);
    if (!rs_draft_has(&settled, RS_LANE_OVERLAP))
        rs_derive_overlap(&settled, !reading.lacks_events);
    /* Ids mean nothing outside their file. */
    if (*link_count)
        RS_EACH (rs_draft_lane *, lane, settled.lanes)
            RS_EACH (rs_draft_span, span, (*lane)->spans)
                span->link += span->link ? *link_count : 0;
    *link_count += reading.link_count;
    rs_draft_adopt(all, &settled);
    RS_FREE(reading.paths);
}

bool rs_load_events(const rs_request *request, const rs_rank *rank, rs_events *events, rs_log *log,
                    rs_error *err)
{
    *events = (rs_events){.strings.arena = &events->arena};
    rs_names_add(&events->strings, RS_STR(""));
    if (!rs_rank_has_events(rank, "the timeline", err))
        return false;
    rs_request own = *request;
    own.only_rank = RS_EVERY_RANK;
    own.only_ranks = NULL;
    own.progress = NULL;
    own.patterns_matched = rs_alloc(own.comm_patterns.count, sizeof *own.patterns_matched);
    size_t warnings = log->warnings.count, source = 0, op = 0;
    rs_draft all = {.strings = &events->strings};
    uint32_t link_count = 0;
    do {
        size_t first_source = source, first_op = op;
        const rs_event_source *sources = rank->sources.at;
        while (source < rank->sources.count && sources[source].first_step == sources[first_source].first_step)
            source++;
        while (op < rank->comm_ops.count &&
               (source == rank->sources.count || rank->comm_ops.at[op].step < sources[source].first_step))
            op++;
        window w = {sources ? sources + first_source : NULL, sources ? sources + source : NULL,
                    op ? rank->comm_ops.at + first_op : NULL, op - first_op};
        read_window(&w, (rs_lane_reading){.request = &own, .rank = rank, .log = log}, &link_count, &all);
    } while (source < rank->sources.count);
    free(own.patterns_matched);
    rs_lay_out_rows(&all, request->threads, events);
    if (events->lanes.count || log->warnings.count == warnings)
        return true;
    const rs_log_entry *cause = &log->warnings.at[warnings];
    return rs_fail(err, RS_ERR_INPUT, "%s: %s", cause->path ? cause->path : rank->path, cause->message);
}
