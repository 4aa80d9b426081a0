#include "base/json_record.h"

enum { LOOK_AHEAD = 1024 };

/* Clears a fault and returns to the held place. */
static void rewind_to_held(rs_json *json, int depth)
{
    json->state = RS_JSON_OK;
    json->in.at = rs_window_pointer(&json->in, json->held_from);
    json->depth = depth;
}

static void hold_here(rs_json *json)
{
    json->held_from = rs_window_offset(&json->in, json->in.at);
    if (json->decoded.blocks)
        rs_arena_free(&json->decoded);
}

/* A refill moves the strings read so far. The record is whole in the window afterwards, so parsing it again
 * is all that it takes, and costs less than copying every string of every record. */
static bool parse_record(rs_json *json, const rs_record_handler *handler, int depth, bool *is_object)
{
    for (;;) {
        size_t refills = json->refills, missing_values = json->missing_values;
        *is_object = rs_json_object(json);
        if (*is_object)
            handler->parse(json, handler->context);
        /* A quote or bracket inside a name can make a record seem to end early. */
        char next = rs_json_peek(json);
        if (next && next != ',' && next != ']' && next != '{')
            rs_json_damage(json, "expected ',' or ']'");
        if (json->state != RS_JSON_OK)
            return false;
        if (json->refills == refills)
            return true;
        json->missing_values = missing_values;
        rewind_to_held(json, depth);
    }
}

static const char *past_space(const char *p)
{
    while (rs_is_space(*p))
        p++;
    return p;
}

/* Moves to the next byte `c`, with some text readable behind it. False at the end of the file. */
static bool seek_byte(rs_json *json, char c)
{
    json->held_from = -1;
    for (;;) {
        const char *found = memchr(json->in.at, c, (size_t)(json->in.end - json->in.at));
        json->in.at = found ? found : json->in.end;
        if (json->in.end - json->in.at >= LOOK_AHEAD || !rs_json_refill(json))
            return found != NULL && json->state == RS_JSON_OK;
    }
}

static bool starts_key(const char *p)
{
    const char *end = *p == '"' ? strchr(p + 1, '"') : NULL;
    return end && *past_space(end + 1) == ':';
}

/* Whether `p`, behind a '}', goes on with `, {"key":` or closes the outer array. */
static bool is_between_records(const rs_json *json, const char *p)
{
    p = past_space(p);
    char first = *p;
    if (first != ',' && first != ']')
        return false;
    p = past_space(p + 1);
    if (first == ',')
        return *p == '{' && starts_key(past_space(p + 1));
    if (*p == ',')
        return json->depth > 1 && starts_key(past_space(p + 1));
    return past_space(p + (*p == '}')) == json->in.end;
}

static void seek_next_record(rs_json *json)
{
    while (seek_byte(json, '}'))
        if (is_between_records(json, ++json->in.at))
            return;
    rs_json_damage(json, "no whole record follows");
}

/* Whether the text from the held place to here runs into a second record, which mending would swallow. */
static bool spans_records(const rs_json *json)
{
    for (const char *p = rs_window_pointer(&json->in, json->held_from); p + 1 < json->in.at; p++)
        if (*p == '}' && *past_space(p + 1) == ',' && is_between_records(json, p + 1))
            return true;
    return false;
}

static bool mend_record(rs_json *json, const rs_record_handler *handler, int depth, bool *is_object)
{
    rewind_to_held(json, depth);
    json->mend_quotes = true;
    bool mended = parse_record(json, handler, depth, is_object) && *is_object && !spans_records(json);
    json->mend_quotes = false;
    return mended;
}

static void count_fault(rs_record_counts *counts, size_t *count, int64_t offset)
{
    if (!counts->mended && !counts->lost)
        counts->first_offset = offset;
    ++*count;
}

void rs_record_counts_add(rs_record_counts *counts, const rs_record_counts *later)
{
    if (!counts->mended && !counts->lost)
        counts->first_offset = later->first_offset;
    counts->whole += later->whole;
    counts->mended += later->mended;
    counts->lost += later->lost;
}

static void read_record(rs_json *json, const rs_record_handler *handler, int depth, rs_record_counts *counts)
{
    size_t missing_values = json->missing_values;
    bool is_object, whole = parse_record(json, handler, depth, &is_object);
    if (json->state == RS_JSON_OVER_LIMIT)
        return;
    if (whole || mend_record(json, handler, depth, &is_object)) {
        if (!whole || json->missing_values != missing_values)
            count_fault(counts, &counts->mended, json->held_from);
        counts->whole += is_object;
        if (is_object)
            handler->take(handler->context);
    } else if (json->state != RS_JSON_OVER_LIMIT) {
        int64_t offset = json->held_from;
        rewind_to_held(json, depth);
        seek_next_record(json);
        if (json->state == RS_JSON_OK)
            count_fault(counts, &counts->lost, offset);
    }
    json->at_first = false;
}

bool rs_json_records_until(rs_json *json, int64_t offset, const rs_record_handler *handler,
                           rs_record_counts *counts)
{
    int depth = json->depth;
    for (;;) {
        hold_here(json);
        /* A comma before the ']' is what the first of a writer's two passes can leave. */
        if (rs_json_item(json)) {
            if (rs_json_peek(json) == ']' || json->state != RS_JSON_OK)
                continue;
            hold_here(json);
            if (json->held_from >= offset) {
                json->at_first = true;
                return true;
            }
            read_record(json, handler, depth, counts);
        } else if (json->state == RS_JSON_DAMAGED) {
            /* Only the comma before the next record is missing, or the rest of the file is zeros. */
            rewind_to_held(json, depth);
            json->at_first = rs_json_peek(json) == '{';
            if (!json->at_first)
                seek_next_record(json);
            if (json->state == RS_JSON_OK)
                count_fault(counts, json->at_first ? &counts->mended : &counts->lost, json->fault_offset);
        } else {
            break;
        }
        if (json->state != RS_JSON_OK)
            break;
    }
    json->held_from = -1;
    return false;
}

static bool is_at_key(const rs_json *json, const char *const *keys)
{
    const char *p = past_space(json->in.at + 1);
    for (; *p == '"' && *keys; keys++)
        if (rs_str_starts((rs_str){p + 1, (size_t)(json->in.end - p - 1)}, *keys) &&
            p[1 + strlen(*keys)] == '"')
            return true;
    return false;
}

bool rs_json_skip_or_seek(rs_json *json, const char *const *keys)
{
    if (json->state != RS_JSON_OK)
        return true;
    int depth = json->depth;
    hold_here(json);
    rs_json_skip(json);
    char next = rs_json_peek(json);
    bool sound = json->state == RS_JSON_OVER_LIMIT || next == ',' || next == '}';
    if (sound || (json->state == RS_JSON_OK && !next)) {
        json->held_from = -1;
        return true;
    }
    rewind_to_held(json, depth);
    json->at_first = false;
    for (; seek_byte(json, ','); json->in.at++)
        if (is_at_key(json, keys))
            return false;
    rs_json_damage(json, "no known key follows");
    return false;
}

rs_str rs_json_raw(rs_json *json)
{
    if (!rs_json_peek(json))
        return RS_STR("");
    int64_t start = rs_window_offset(&json->in, json->in.at);
    rs_json_skip(json);
    if (json->state != RS_JSON_OK)
        return RS_STR("");
    const char *first = rs_window_pointer(&json->in, start);
    return (rs_str){first, (size_t)(json->in.at - first)};
}

bool rs_json_seek_record(rs_json *json, int64_t offset, int depth)
{
    if (!rs_window_seek(&json->in, offset))
        return false;
    json->depth = depth;
    seek_next_record(json);
    bool found = rs_json_item(json) && rs_json_peek(json) == '{';
    json->at_first = true;
    return found;
}
