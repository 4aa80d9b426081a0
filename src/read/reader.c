#include "read/reader.h"

#include <inttypes.h>

const char *rs_reading_keep(rs_reading *reading, rs_str text)
{
    return text.len && !rs_str_is(text, "N/A") ? rs_intern(reading->names, text) : NULL;
}

void rs_reading_provide(rs_reading *reading, rs_parts parts)
{
    rs_reading_rank(reading)->parts |= parts;
    RS_EACH (rs_facts *, facts, reading->sheet.all)
        (*facts)->rank.parts |= reading->of_cluster ? parts : 0;
}

void rs_reading_list_step(rs_reading *reading, int64_t step)
{
    if (!reading->listed_steps.count || *RS_LAST(reading->listed_steps) != step)
        RS_PUSH(reading->listed_steps, step);
}

bool rs_reading_open_json(rs_reading *reading, rs_json *json, rs_error *err)
{
    rs_stream *stream = rs_stream_open(reading->path, reading->request->progress, err);
    if (stream)
        rs_json_open(json, stream);
    return stream != NULL;
}

void rs_reading_records(rs_reading *reading, rs_json *json, const rs_split_handler *handler,
                        rs_record_counts *counts)
{
    const rs_request *request = reading->request;
    rs_json_records_split(json, &(rs_split){reading->path, request->file_threads, request->progress}, handler,
                          counts);
}

bool rs_reading_json_object(rs_reading *reading, rs_member_fn *visit, void *context, rs_error *err)
{
    rs_json json;
    if (!rs_reading_open_json(reading, &json, err))
        return false;
    if (rs_json_peek(&json) != '{')
        rs_json_damage(&json, "expected a JSON object");
    if (rs_json_object(&json))
        for (rs_str key; rs_json_key(&json, &key);)
            visit(&json, key, context);
    bool ok = rs_json_finish(&json, err);
    rs_json_close(&json);
    return ok;
}

bool rs_report_trace_damage(rs_log *log, const char *path, const rs_json *json,
                            const rs_record_counts *counts)
{
    if (counts->mended || counts->lost)
        rs_warn(log, path, "byte %" PRId64 ": damaged events: %zu repaired, %zu%s lost; %s",
                counts->first_offset, counts->mended, counts->lost, counts->lost ? " or more" : "",
                counts->lost ? "figures may be too low, so capture again if that matters"
                             : "no action is needed");
    rs_error err;
    bool sound = rs_json_check(json, &err);
    if (!sound)
        rs_warn(log, path,
                "%s; the %zu complete events before it are used, and figures may be too low. Copy or export "
                "the trace again",
                err.message, counts->whole);
    return !sound || counts->lost;
}

void rs_report_untimed_events(rs_log *log, const char *path, size_t count)
{
    if (count)
        rs_warn(log, path,
                "%zu event%s with no usable time %s left out, so figures may be too low; export the profile "
                "again",
                count, rs_plural(count), count == 1 ? "is" : "are");
}

char rs_head_start(rs_str head)
{
    head = rs_str_trim(head);
    return head.len ? head.at[0] : '\0';
}
