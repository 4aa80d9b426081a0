#include "read/timeline/chrome_event.h"

#include "base/json_record.h"
#include "model/comm.h"

#include <math.h>

static size_t first_slot(rs_str key)
{
    return key.len * 37 + (size_t)(unsigned char)key.at[0] * 11 + (unsigned char)key.at[key.len - 1];
}

void rs_event_syntax_init(rs_event_syntax *syntax, const rs_argument *arguments, const char *phases)
{
    *syntax = (rs_event_syntax){.phases = phases};
    for (; arguments->key.len; arguments++) {
        size_t slot = first_slot(arguments->key);
        while (syntax->slots[slot % RS_ARGUMENT_SLOTS])
            slot++;
        syntax->slots[slot % RS_ARGUMENT_SLOTS] = arguments;
    }
}

static const rs_argument *find_argument(const rs_event_syntax *syntax, rs_str key)
{
    if (!key.len)
        return NULL;
    for (size_t slot = first_slot(key);; slot++) {
        const rs_argument *argument = syntax->slots[slot % RS_ARGUMENT_SLOTS];
        if (!argument || (argument->key.len == key.len && memcmp(argument->key.at, key.at, key.len) == 0))
            return argument;
    }
}

static rs_str read_value(rs_json *json)
{
    rs_str text;
    if (rs_json_peek(json) == '[')
        return rs_json_raw(json);
    return rs_json_text(json, &text) ? text : RS_STR("");
}

static void parse_arguments(rs_json *json, const rs_event_syntax *syntax, rs_chrome_event *event)
{
    /* Ascend's profiler gives the phase last. */
    bool may_count = event->phase ? event->phase != 'X' : !rs_known(event->duration_ns);
    for (rs_str key; rs_json_key(json, &key);) {
        const rs_argument *argument = find_argument(syntax, key);
        bool is_series = may_count && event->series_count < RS_EVENT_SERIES;
        if (!argument && !is_series) {
            rs_json_skip(json);
            continue;
        }
        rs_str value = read_value(json);
        if (is_series) {
            event->series[event->series_count].key = key;
            event->series[event->series_count++].number = value;
        }
        if (argument && argument->value != RS_NO_VALUE)
            event->values[argument->value] = value;
        if (argument && argument->label.len)
            rs_details_add(&event->details, argument->label, value);
    }
}

/* Old traces write "stream 7" or "25738". Other text is only compared. */
static int64_t read_id(rs_json *json)
{
    rs_str text;
    int64_t id;
    if (rs_json_peek(json) != '"')
        return rs_json_decimal(json, 0);
    if (!rs_json_string(json, &text))
        return RS_UNKNOWN;
    text = rs_str_after(text, rs_str_starts(text, "stream ") ? strlen("stream ") : 0);
    return rs_decimal_parse(text, 0, &id) ? id : (int64_t)(rs_group_id(text) >> 33);
}

void rs_chrome_event_parse(rs_json *json, const rs_event_syntax *syntax, rs_chrome_event *event)
{
    event->phase = 0;
    event->name.len = event->category.len = event->id.len = event->details.count = event->series_count = 0;
    event->process = event->thread = event->start_ns = event->duration_ns = RS_UNKNOWN;
    for (size_t i = 0; i < RS_EVENT_VALUES; i++)
        event->values[i].len = 0;

    for (rs_str key, text; rs_json_key(json, &key);) {
        if (rs_str_is(key, "ph")) {
            bool wanted = rs_json_string(json, &text) && text.len == 1 && strchr(syntax->phases, text.at[0]);
            event->phase = wanted ? text.at[0] : '\0';
            if (!wanted) {
                rs_json_leave(json);
                return;
            }
        } else if (rs_str_is(key, "cat")) {
            rs_json_string(json, &event->category);
        } else if (rs_str_is(key, "name")) {
            rs_json_string(json, &event->name);
        } else if (rs_str_is(key, "pid")) {
            event->process = read_id(json);
        } else if (rs_str_is(key, "tid")) {
            event->thread = read_id(json);
        } else if (rs_str_is(key, "ts")) {
            event->start_ns = rs_json_decimal(json, 3);
        } else if (rs_str_is(key, "dur")) {
            event->duration_ns = rs_json_decimal(json, 3);
        } else if (rs_str_is(key, "id")) {
            rs_json_text(json, &event->id);
        } else if (!rs_str_is(key, "args")) {
            rs_json_skip(json);
        } else if (rs_json_object(json)) {
            parse_arguments(json, syntax, event);
        }
    }
}

int64_t rs_chrome_number(const rs_chrome_event *event, int value)
{
    int64_t number;
    return event->values[value].len && rs_decimal_parse(event->values[value], 0, &number) ? number
                                                                                          : RS_UNKNOWN;
}

bool rs_chrome_real(rs_str text, double *number)
{
    char digits[64] = "", *end;
    if (!text.len || text.len >= sizeof digits)
        return false;
    memcpy(digits, text.at, text.len);
    *number = strtod(digits, &end);
    return !*end && isfinite(*number);
}
