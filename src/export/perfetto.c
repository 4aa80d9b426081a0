#include "export/perfetto.h"

#include "analyze/matching/matching.h"
#include "base/new_file.h"
#include "base/stream.h"
#include "export/chrome_writer.h"
#include "export/output_check.h"
#include "view/document.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    const rs_export *what;
    rs_matching matching;
    int64_t base_ns; /* the trace's zero, as an epoch time */
    uint32_t rank;   /* the index of the one being written */
} exporter;

bool rs_check_perfetto_path(const char *path, rs_error *err)
{
    return rs_check_replaceable(path, 0, RS_EXPORT_START, err);
}

static int64_t within_range(int64_t time_ns)
{
    return rs_max(rs_min(time_ns, RS_DECIMAL_MAX), -RS_DECIMAL_MAX);
}

/* Only the correction is a double, so without drift every length stays exact. */
static int64_t aligned_ns(const exporter *e, uint32_t rank, int64_t epoch_ns)
{
    if (e->what->raw_clocks)
        return within_range(epoch_ns);
    double ahead_ns = rs_since(e->matching.origin_ns, epoch_ns) - rs_aligned(&e->matching, rank, epoch_ns);
    return within_range(within_range(epoch_ns) -
                        (fabs(ahead_ns) < (double)RS_DECIMAL_MAX ? llround(ahead_ns) : 0));
}

static int64_t time_of(const void *context, int64_t epoch_ns)
{
    const exporter *e = context;
    return aligned_ns(e, e->rank, epoch_ns) - e->base_ns;
}

static const char *name_of(const void *context, const rs_lane *lane, rs_arena *arena)
{
    const exporter *e = context;
    const rs_cluster *cluster = e->what->cluster;
    const rs_group *group = lane->group_id == RS_NO_GROUP
                                ? NULL
                                : rs_cluster_group(cluster, &cluster->ranks.at[e->rank], lane->group_id);
    if (!group)
        return NULL;
    const char *title = group->kind
                            ? rs_arena_format(arena, "%s (%s)", group->kind, rs_group_title(group, arena))
                            : rs_group_title(group, arena);
    return lane->kind == RS_LANE_GROUP ? rs_arena_format(arena, "Group %s", title)
                                       : rs_arena_format(arena, "%s of %s", lane->name, title);
}

/* Perfetto reads times as doubles and leaves out negative ones, so they count from shortly before the first
 * event. Of the ranks that are yet to be read, only the digest can tell when that was. */
static int64_t choose_base(const exporter *e, const rs_events *events)
{
    const int64_t second_ns = 1000000000, margin_ns = 3600 * second_ns;
    const rs_cluster *cluster = e->what->cluster;
    int64_t first_ns = RS_DECIMAL_MAX;
    RS_EACH (const rs_lane, lane, events->lanes)
        first_ns = rs_min(first_ns, aligned_ns(e, e->rank,
                                               lane->samples.count ? lane->samples.at[0].time_ns
                                                                   : lane->spans.at[0].start_ns));
    for (uint32_t i = e->rank + 1; i < cluster->ranks.count; i++) {
        const rs_rank *rank = &cluster->ranks.at[i];
        int64_t known_ns = rank->comm_ops.count ? rank->comm_ops.at[0].start_ns : rank->captured_ns;
        if (rs_selects_rank(e->what->selection, rank->id) && rs_known(known_ns))
            first_ns = rs_min(first_ns, aligned_ns(e, i, known_ns));
    }
    return (first_ns - margin_ns) / second_ns * second_ns;
}

/* The digest has warned of most damage already, in the same words. */
static void add_news(rs_log *log, const rs_log *found, size_t known_count)
{
    RS_EACH (const rs_log_entry, warning, found->warnings) {
        bool is_known = false;
        for (size_t i = 0; i < known_count && !is_known; i++)
            is_known = log->warnings.at[i].path && warning->path &&
                       strcmp(log->warnings.at[i].path, warning->path) == 0 &&
                       strcmp(log->warnings.at[i].message, warning->message) == 0;
        if (!is_known)
            rs_warn(log, warning->path, "%s", warning->message);
    }
    RS_EACH (const rs_log_entry, note, found->notes)
        rs_note(log, note->kind, note->path, "%s", note->message);
}

static void write_rank(exporter *e, const rs_events *events, rs_chrome_writer *out)
{
    const rs_rank *rank = &e->what->cluster->ranks.at[e->rank];
    if (!out->counts.ranks) {
        e->base_ns = choose_base(e, events);
        fprintf(out->file,
                RS_EXPORT_START " 1, \"displayTimeUnit\": \"ns\",\n\"otherData\": {\"clocks\": \"%s\", "
                                "\"zero_epoch_ns\": \"%" PRId64 "\"},\n"
                                "\"traceEvents\": [",
                e->what->raw_clocks ? "raw" : "aligned", e->base_ns);
    }
    rs_arena arena = {0};
    const char *name = rs_arena_format(&arena, "Rank %d%s%s", rank->id, rank->host_name ? " on " : "",
                                       rank->host_name ? rank->host_name : "");
    /* Process 0 is the kernel's idle task to Perfetto. */
    rs_write_chrome_process(out, &(rs_chrome_process){rank->id + 1, name, time_of, name_of, e}, events);
    rs_arena_free(&arena);
}

static void note_unaligned(const exporter *e, rs_log *log)
{
    const rs_cluster *cluster = e->what->cluster;
    uint32_t root = RS_NONE;
    size_t apart = 0;
    for (uint32_t i = 0; i < cluster->ranks.count; i++) {
        if (!rs_selects_rank(e->what->selection, cluster->ranks.at[i].id))
            continue;
        root = root == RS_NONE ? e->matching.clocks[i].root : root;
        apart += e->matching.clocks[i].root != root;
    }
    if (apart)
        rs_note(log, "unaligned_ranks", NULL,
                "no shared operations tie %zu rank%s to the first, so their clocks are not aligned with it",
                apart, rs_plural(apart));
}

static void write_ranks(exporter *e, rs_chrome_writer *out, rs_log *log)
{
    const rs_cluster *cluster = e->what->cluster;
    size_t known_count = log->warnings.count;
    for (e->rank = 0; e->rank < cluster->ranks.count && !ferror(out->file); e->rank++) {
        const rs_rank *rank = &cluster->ranks.at[e->rank];
        if (!rs_selects_rank(e->what->selection, rank->id))
            continue;
        rs_events events;
        rs_log found = {0};
        rs_error reported;
        if (rs_load_events(e->what->request, rank, &events, &found, &reported) && events.lanes.count)
            write_rank(e, &events, out);
        add_news(log, &found, known_count);
        rs_log_free(&found);
        rs_events_free(&events);
    }
}

bool rs_export_perfetto(const rs_export *what, const char *path, rs_export_counts *counts, rs_log *log,
                        rs_error *err)
{
    RS_EACH (const rs_rank, rank, what->cluster->ranks)
        if (rs_selects_rank(what->selection, rank->id) &&
            !rs_rank_has_events(rank, "a trace for Perfetto", err))
            return false;
    rs_new_file file;
    if (!rs_check_perfetto_path(path, err) || !rs_new_file_open_unnamed(&file, path, err))
        return false;
    exporter e = {.what = what};
    if (!what->raw_clocks) {
        rs_match(what->cluster, &e.matching);
        note_unaligned(&e, log);
    }
    /* A thread with a process's id would be taken for its main one. */
    rs_chrome_writer out = {
        .file = file.stream, .next_thread = RS_LAST(what->cluster->ranks)->id + 2, .next_flow = 1};
    write_ranks(&e, &out, log);
    if (!what->raw_clocks)
        rs_matching_free(&e.matching);
    *counts = out.counts;
    if (!out.counts.ranks) {
        rs_new_file_discard(&file);
        return rs_fail(err, RS_ERR_INPUT,
                       "these ranks have no events to export: give their traces, databases, kernel tables or "
                       "communication files");
    }
    if (out.before_zero)
        rs_warn(log, path,
                "%zu event%s lie over an hour before the rest, and Perfetto will leave them out; export "
                "their ranks alone",
                out.before_zero, rs_plural(out.before_zero));
    fputs("\n]}\n", file.stream);
    return rs_new_file_commit(&file, err);
}
