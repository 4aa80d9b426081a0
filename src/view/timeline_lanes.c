#include "analyze/timeline/reduce.h"
#include "base/sort.h"
#include "view/timeline.h"

static uint32_t group_of(const rs_open_rank *owner, const rs_lane *lane)
{
    const rs_membership *membership =
        lane->group_id == RS_NO_GROUP ? NULL : rs_rank_group(owner->rank, lane->group_id);
    return membership ? membership->group : RS_NONE;
}

/* Operations that name no group have the lane "g". */
static const char *group_lane_name(const rs_timeline *timeline, int32_t rank, uint32_t group)
{
    rs_arena *arena = timeline->question->arena;
    return group == RS_NONE ? rs_arena_format(arena, "%d.g", rank)
                            : rs_arena_format(arena, "%d.g%u", rank, group);
}

static const rs_lane *lane_of_group(const rs_open_rank *owner, uint32_t group)
{
    RS_EACH (const rs_lane, lane, owner->events->lanes)
        if (lane->kind == RS_LANE_GROUP && group_of(owner, lane) == group)
            return lane;
    return NULL;
}

const char *rs_lane_name(const rs_timeline *timeline, const rs_open_rank *owner, const rs_lane *lane)
{
    if (lane->kind == RS_LANE_GROUP && lane_of_group(owner, group_of(owner, lane)) == lane)
        return group_lane_name(timeline, owner->rank->id, group_of(owner, lane));
    return rs_arena_format(timeline->question->arena, "%d.%td", owner->rank->id,
                           lane - owner->events->lanes.at);
}

const char *rs_lane_name_of_call(const rs_timeline *timeline, const rs_call *call)
{
    return group_lane_name(timeline, timeline->matching->cluster->ranks.at[call->rank].id, call->group);
}

bool rs_find_lane(const rs_open_rank *owner, rs_str key, const rs_lane **lane)
{
    bool is_group = rs_str_starts(key, "g");
    uint64_t number = RS_NONE;
    if (!rs_str_is(key, "g") && !rs_unsigned_parse(rs_str_after(key, is_group), &number))
        return false;
    if (number > RS_NONE || (!is_group && number >= owner->events->lanes.count))
        return false;
    *lane = is_group ? lane_of_group(owner, (uint32_t)number) : &owner->events->lanes.at[number];
    return true;
}

typedef struct {
    int64_t start_ns, end_ns, count;
} extent;

static void put_lane(rs_json_writer *out, const rs_timeline *timeline, const rs_open_rank *owner,
                     const rs_lane *lane, extent *all)
{
    static const char *const kinds[] = {
        [RS_LANE_HOST] = "host",       [RS_LANE_RUNTIME] = "runtime", [RS_LANE_STREAM] = "stream",
        [RS_LANE_OVERLAP] = "overlap", [RS_LANE_GROUP] = "group",     [RS_LANE_PLANE] = "plane",
        [RS_LANE_COUNTER] = "counter"};
    uint32_t group = group_of(owner, lane);
    int64_t count = (int64_t)(lane->spans.count + lane->samples.count);
    double least = NAN, most = NAN;
    all->count += count;
    RS_EACH (const rs_span_row, row, lane->rows)
        if (row->count)
            *all = (extent){rs_min(all->start_ns, row->at->start_ns),
                            rs_max(all->end_ns, RS_LAST(*row)->end_ns), all->count};
    RS_EACH (const rs_counter_sample, sample, lane->samples) {
        *all = (extent){rs_min(all->start_ns, sample->time_ns), rs_max(all->end_ns, sample->time_ns),
                        all->count};
        least = fmin(least, sample->value);
        most = fmax(most, sample->value);
    }
    rs_put_object(out, NULL);
    rs_put_string(out, "lane", rs_lane_name(timeline, owner, lane));
    rs_put_string(out, "kind", kinds[lane->kind]);
    rs_put_string(out, "name", lane->name);
    rs_put_int(out, "group", group == RS_NONE ? RS_UNKNOWN : group);
    rs_put_int(out, "rows", (int64_t)lane->rows.count);
    rs_put_int(out, "count", count);
    if (lane->kind == RS_LANE_COUNTER) {
        rs_put_real(out, "min", least);
        rs_put_real(out, "max", most);
    }
    rs_put_object_end(out);
}

void rs_lanes_json(const rs_timeline *timeline, const rs_open_rank *owner, FILE *file)
{
    const rs_clock *clock = &timeline->matching->clocks[owner->index];
    extent all = {INT64_MAX, INT64_MIN, 0};
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_int(out, "rank", owner->rank->id);
    rs_put_string(out, "host", owner->rank->host_name);
    rs_put_time(out, "offset_us", clock->root == 0 ? clock->offset_ns : NAN);
    rs_put_array(out, "lanes");
    RS_EACH (const rs_lane, lane, owner->events->lanes)
        put_lane(out, timeline, owner, lane, &all);
    rs_put_array_end(out);
    rs_put_time(out, "start_us", all.count ? rs_shown_time(&owner->frame, all.start_ns) : NAN);
    rs_put_time(out, "end_us", all.count ? rs_shown_time(&owner->frame, all.end_ns) : NAN);
    rs_put_int(out, "event_count", all.count);
    rs_document_end(out, timeline->question->log);
}

static rs_viewport viewport_of(const rs_open_rank *owner, rs_shown_range range)
{
    int64_t from_ns = rs_epoch_time(&owner->frame, range.from_ns);
    return (rs_viewport){from_ns, rs_max(rs_epoch_time(&owner->frame, range.to_ns), from_ns + 1),
                         range.pixels};
}

static void put_reduced_row(rs_json_writer *out, const rs_open_rank *owner, const rs_reduced_row *row,
                            rs_names *names)
{
    rs_put_object(out, NULL);
    rs_put_array(out, "spans");
    RS_EACH (const rs_span *const, span, row->spans) {
        /* From both ends, so that a clock's drift cannot move a span out of its parent. */
        double start_ns = round(rs_shown_time(&owner->frame, (*span)->start_ns));
        rs_put_time(out, NULL, start_ns);
        rs_put_time(out, NULL, rs_shown_time(&owner->frame, (*span)->end_ns) - start_ns);
        rs_put_int(out, NULL, rs_names_add(names, owner->events->strings.texts.at[(*span)->name]));
    }
    rs_put_array_end(out);
    rs_put_array(out, "density");
    RS_EACH (const rs_density, cell, row->density) {
        rs_put_int(out, NULL, cell->pixel);
        rs_put_int(out, NULL, (int64_t)cell->count);
        rs_put_int(out, NULL, cell->percent);
    }
    rs_put_array_end(out);
    rs_put_object_end(out);
}

static void put_reduced_lane(rs_json_writer *out, const rs_named_lane *named, rs_shown_range range,
                             rs_names *names)
{
    const rs_lane *lane = named->lane ? named->lane : &(const rs_lane){0};
    rs_viewport view = viewport_of(&named->owner, range);
    rs_reduced_row reduced = {0};
    rs_counter_pixels values = {0};
    rs_put_object(out, NULL);
    rs_put_string(out, "lane", named->name);
    rs_put_array(out, "rows");
    RS_EACH (const rs_span_row, row, lane->rows) {
        rs_reduce_row(*row, view, &reduced);
        put_reduced_row(out, &named->owner, &reduced, names);
    }
    rs_put_array_end(out);
    rs_put_array(out, "values");
    rs_reduce_counter(lane, view, &values);
    RS_EACH (const rs_counter_pixel, value, values) {
        rs_put_int(out, NULL, value->pixel);
        rs_put_real(out, NULL, value->min);
        rs_put_real(out, NULL, value->max);
    }
    rs_put_array_end(out);
    rs_put_object_end(out);
    RS_FREE(reduced.spans);
    RS_FREE(reduced.density);
    RS_FREE(values);
}

void rs_spans_json(const rs_timeline *timeline, const rs_named_lanes *lanes, rs_shown_range range, FILE *file)
{
    rs_names names = {.arena = timeline->question->arena};
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "lanes");
    RS_EACH (const rs_named_lane, named, *lanes)
        put_reduced_lane(out, named, range, &names);
    rs_put_array_end(out);
    rs_put_array(out, "names");
    RS_EACH (const rs_str, name, names.texts)
        rs_put_string(out, NULL, name->at);
    rs_put_array_end(out);
    rs_document_end(out, timeline->question->log);
    rs_names_free(&names);
}

static int by_falling_total(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_name_total *)b)->total_ns, ((const rs_name_total *)a)->total_ns);
}

void rs_range_json(const rs_timeline *timeline, const rs_named_lanes *lanes, rs_shown_range range, FILE *file)
{
    enum { MOST_NAMES = 200 };
    rs_range_totals sums = {.names.arena = timeline->question->arena};
    RS_EACH (const rs_named_lane, named, *lanes) {
        rs_viewport view = viewport_of(&named->owner, range);
        if (named->lane)
            rs_range_add(&sums, named->owner.events, named->lane, view.from_ns, view.to_ns);
    }
    RS_SORT(sums.totals, by_falling_total, NULL);
    int64_t count = 0;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_array(out, "names");
    RS_EACH (const rs_name_total, total, sums.totals) {
        count += total->count;
        if (total - sums.totals.at >= MOST_NAMES)
            continue;
        rs_put_object(out, NULL);
        rs_put_string(out, "name", total->name);
        rs_put_int(out, "count", total->count);
        rs_put_time(out, "total_us", total->total_ns);
        rs_put_time(out, "mean_us", total->total_ns / (double)total->count);
        rs_put_time(out, "max_us", total->max_ns);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    rs_put_int(out, "count", count);
    rs_put_int(out, "name_count", (int64_t)sums.totals.count);
    rs_document_end(out, timeline->question->log);
    rs_range_free(&sums);
}
