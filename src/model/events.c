#include "model/events.h"

size_t rs_events_bytes(const rs_events *events)
{
    /* A string's padding in the arena, and its slots in the pool. */
    enum { STRING_OVERHEAD = 32 };
    size_t bytes = events->lanes.capacity * sizeof(rs_lane);
    RS_EACH (const rs_lane, lane, events->lanes)
        bytes += lane->spans.capacity * sizeof(rs_span) + lane->rows.capacity * sizeof(rs_span_row) +
                 lane->samples.capacity * sizeof(rs_counter_sample);
    RS_EACH (const rs_str, text, events->strings.texts)
        bytes += sizeof *text + text->len + STRING_OVERHEAD;
    return bytes;
}

void rs_events_free(rs_events *events)
{
    RS_EACH (rs_lane, lane, events->lanes) {
        RS_FREE(lane->spans);
        RS_FREE(lane->rows);
        RS_FREE(lane->samples);
    }
    RS_FREE(events->lanes);
    rs_names_free(&events->strings);
    rs_arena_free(&events->arena);
}
