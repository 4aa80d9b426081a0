#include "analyze/communication/waiting.h"
#include "base/sort.h"
#include "view/timeline.h"

static void put_event(rs_json_writer *out, const char *key, const rs_timeline *timeline,
                      const rs_open_rank *owner, rs_event event)
{
    if (!event.span) {
        rs_put_null(out, key);
        return;
    }
    rs_put_object(out, key);
    rs_put_string(out, "lane", rs_lane_name(timeline, owner, event.lane));
    rs_put_int(out, "row", (int64_t)event.row);
    rs_put_string(out, "name", rs_event_text(owner->events, event.span->name));
    rs_put_time(out, "start_us", rs_shown_time(&owner->frame, event.span->start_ns));
    rs_put_us(out, "duration_us", event.span->end_ns - event.span->start_ns);
    rs_put_object_end(out);
}

static void put_details(rs_json_writer *out, rs_arena *arena, const char *lines)
{
    rs_put_array(out, "details");
    for (rs_str rest = rs_str_of(lines), line, key; rs_str_split(&rest, '\n', &line);) {
        if (!rs_str_split(&line, '\t', &key))
            continue;
        rs_put_object(out, NULL);
        rs_put_string(out, "key", rs_arena_copy(arena, key));
        rs_put_string(out, "value", rs_arena_copy(arena, line));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_member(rs_json_writer *out, const rs_timeline *timeline, const rs_instance *instance,
                       const rs_call *call)
{
    const rs_matching *matching = timeline->matching;
    rs_frame frame = rs_frame_of(matching, call->rank, timeline->aligns);
    rs_put_object(out, NULL);
    rs_put_int(out, "rank", matching->cluster->ranks.at[call->rank].id);
    rs_put_string(out, "lane", rs_lane_name_of_call(timeline, call));
    rs_put_time(out, "start_us", rs_shown_time(&frame, rs_call_op(matching, call)->start_ns));
    rs_put_time(out, "duration_us", rs_call_length(call));
    rs_put_time(out, "wait_us", rs_split_call(matching, call).wait_ns);
    rs_put_bool(out, "last",
                instance->count > 1 && !instance->is_tie && instance->awaited == RS_NO_RANK &&
                    (uint32_t)(call - matching->calls.at) == instance->last);
    rs_put_object_end(out);
}

static void put_collective(rs_json_writer *out, const rs_timeline *timeline, const rs_call *call)
{
    if (!call) {
        rs_put_null(out, "collective");
        return;
    }
    const rs_matching *matching = timeline->matching;
    const rs_instance *instance = rs_instance_of(matching, call);
    rs_put_object(out, "collective");
    rs_put_string(out, "kind", rs_comm_kind_name(call->kind));
    rs_put_int(out, "group", call->group == RS_NONE ? RS_UNKNOWN : call->group);
    rs_put_time(out, "transfer_us", rs_split_call(matching, call).transfer_ns);
    rs_put_int(out, "absent", instance->absent);
    rs_put_index(out, "awaited", instance->hidden_ns > 0 ? instance->awaited : RS_NO_RANK);
    rs_put_array(out, "members");
    /* A batch sits in an instance with each of its two neighbours. */
    for (size_t seat = 0; seat < rs_seat_count(call); seat++) {
        instance = &matching->instances.at[call->seats[seat].instance];
        for (uint32_t i = 0; i < instance->count; i++)
            if (!seat || rs_member(matching, instance, i) != call)
                put_member(out, timeline, instance, rs_member(matching, instance, i));
    }
    rs_put_array_end(out);
    rs_put_object_end(out);
}

/* What follows `event` in its document. */
static void put_surroundings(rs_json_writer *out, const rs_timeline *timeline, const rs_open_rank *owner,
                             rs_event event, const rs_call *call)
{
    enum { MOST_LINKS = 64 };
    put_details(out, timeline->question->arena,
                event.span ? rs_event_text(owner->events, event.span->details) : "");
    rs_event_list links = rs_linked_events(owner->events, event.span ? event.span->link : 0, MOST_LINKS);
    rs_put_array(out, "links");
    RS_EACH (const rs_event, link, links)
        put_event(out, NULL, timeline, owner, *link);
    rs_put_array_end(out);
    RS_FREE(links);
    put_collective(out, timeline, call);
    rs_document_end(out, timeline->question->log);
}

/* A counter keeps its value until the next sample. */
static void put_sample(rs_json_writer *out, const rs_named_lane *named, int64_t at_ns)
{
    const rs_lane *lane = named->lane;
    size_t next = (size_t)rs_max((int64_t)RS_COUNT_UP_TO(lane->samples, at_ns), 1);
    const rs_counter_sample *sample = &lane->samples.at[next - 1];
    rs_put_object(out, "event");
    rs_put_string(out, "lane", named->name);
    rs_put_null(out, "row");
    rs_put_string(out, "name", lane->name);
    rs_put_time(out, "start_us", rs_shown_time(&named->owner.frame, sample->time_ns));
    rs_put_us(out, "duration_us", next < lane->samples.count ? sample[1].time_ns - sample->time_ns : 0);
    rs_put_real(out, "value", sample->value);
    rs_put_object_end(out);
}

void rs_event_json(const rs_timeline *timeline, const rs_named_lane *lane, size_t row, double at_ns,
                   double within_ns, FILE *file)
{
    const rs_open_rank *owner = &lane->owner;
    int64_t epoch_ns = rs_epoch_time(&owner->frame, at_ns);
    rs_event event =
        lane->lane ? rs_event_near(lane->lane, row, epoch_ns, rs_whole(within_ns)) : (rs_event){0};
    rs_json_writer out;
    rs_document_begin(&out, file);
    if (lane->lane && lane->lane->samples.count)
        put_sample(&out, lane, epoch_ns);
    else
        put_event(&out, "event", timeline, owner, event);
    put_surroundings(&out, timeline, owner, event,
                     event.span ? rs_call_of_event(timeline->matching, owner->index, event) : NULL);
}

void rs_operation_json(const rs_timeline *timeline, const rs_open_rank *owner, double start_ns, FILE *file)
{
    const rs_call *call = rs_call_nearest(timeline->matching, owner->index, start_ns);
    const rs_comm_op *op = call ? rs_call_op(timeline->matching, call) : NULL;
    rs_event event = {0};
    RS_EACH (const rs_lane, lane, owner->events->lanes)
        if (op && !event.span && lane->kind == RS_LANE_GROUP && lane->group_id == op->group_id)
            event = rs_event_starting(lane, op->start_ns);
    rs_json_writer out;
    rs_document_begin(&out, file);
    put_event(&out, "event", timeline, owner, event);
    put_surroundings(&out, timeline, owner, event, call);
}

void rs_found_event_json(const rs_timeline *timeline, const rs_open_rank *owner, rs_event event,
                         int64_t count, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    if (rs_known(count))
        rs_put_int(&out, "count", count);
    put_event(&out, "event", timeline, owner, event);
    rs_document_end(&out, timeline->question->log);
}
