#include "analyze/timeline/lookup.h"

#include "analyze/timeline/reduce.h"
#include "base/sort.h"
#include "base/statistics.h"

/* Runs its body with `event` as each of the rank's. */
#define EACH_EVENT(event, events)                                         \
    RS_EACH (const rs_lane, lane_, (events)->lanes)                       \
        for (size_t row_ = 0; row_ < lane_->rows.count; row_++)           \
            for (rs_event event = {lane_, row_, lane_->rows.at[row_].at}; \
                 (event).span < lane_->rows.at[row_].at + lane_->rows.at[row_].count; (event).span++)

rs_event rs_event_near(const rs_lane *lane, size_t row, int64_t time_ns, int64_t within_ns)
{
    rs_event found = {lane, row, NULL};
    if (row >= lane->rows.count)
        return found;
    rs_span_row spans = lane->rows.at[row];
    size_t after = RS_COUNT_UP_TO(spans, time_ns);
    if (after < spans.count && spans.at[after].start_ns - time_ns <= within_ns) {
        found.span = &spans.at[after];
        within_ns = found.span->start_ns - time_ns;
    }
    if (after && time_ns - spans.at[after - 1].end_ns <= within_ns)
        found.span = &spans.at[after - 1];
    return found;
}

rs_event rs_event_starting(const rs_lane *lane, int64_t start_ns)
{
    for (size_t row = 0; row < lane->rows.count; row++) {
        rs_event found = rs_event_near(lane, row, start_ns, 0);
        if (found.span && found.span->start_ns == start_ns)
            return found;
    }
    return (rs_event){0};
}

rs_event rs_event_named(const rs_events *events, const char *name, int64_t length_ns)
{
    uint32_t number = rs_names_find(&events->strings, rs_str_of(name));
    double best_miss = INFINITY;
    rs_event best = {0};
    EACH_EVENT(event, events)
    {
        if (event.span->name != number)
            continue;
        double own_ns = (double)(event.span->end_ns - event.span->start_ns);
        double miss = rs_known(length_ns) ? fabs(own_ns - (double)length_ns) : -own_ns;
        if (miss < best_miss) {
            best_miss = miss;
            best = event;
        }
    }
    return best;
}

size_t rs_search_events(const rs_events *events, const char *text, size_t index, rs_event *found)
{
    enum { UNTRIED, HOLDS, LACKS };
    uint8_t *verdicts = rs_alloc(events->strings.texts.count, sizeof *verdicts);
    size_t count = 0;
    EACH_EVENT(event, events)
    {
        uint8_t *verdict = &verdicts[event.span->name];
        if (*verdict == UNTRIED)
            *verdict = rs_str_contains_nocase(events->strings.texts.at[event.span->name], rs_str_of(text))
                           ? HOLDS
                           : LACKS;
        if (*verdict == HOLDS && count++ == index)
            *found = event;
    }
    free(verdicts);
    return count;
}

static int by_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_event *)a)->span->start_ns, ((const rs_event *)b)->span->start_ns);
}

rs_event_list rs_linked_events(const rs_events *events, uint32_t link, size_t most)
{
    rs_event_list found = {0};
    if (!link)
        return found;
    EACH_EVENT(event, events)
    {
        if (event.span->link == link)
            RS_PUSH(found, event);
    }
    RS_SORT(found, by_start, NULL);
    found.count = found.count < most ? found.count : most;
    return found;
}

void rs_range_add(rs_range_totals *range, const rs_events *events, const rs_lane *lane, int64_t from_ns,
                  int64_t to_ns)
{
    /* One more than each name's place among the totals, which spares a hash for every span. */
    uint32_t *places = rs_alloc(events->strings.texts.count, sizeof *places);
    RS_EACH (const rs_span_row, row, lane->rows) {
        rs_span_row within = rs_spans_within(*row, from_ns, to_ns);
        RS_EACH (const rs_span, span, within) {
            if (!places[span->name]) {
                uint32_t place = rs_names_add(&range->names, events->strings.texts.at[span->name]);
                if (place == range->totals.count)
                    RS_PUSH(range->totals, (rs_name_total){.name = range->names.texts.at[place].at});
                places[span->name] = place + 1;
            }
            rs_name_total *total = &range->totals.at[places[span->name] - 1];
            double length_ns = (double)(rs_min(span->end_ns, to_ns) - rs_max(span->start_ns, from_ns));
            total->count++;
            total->total_ns += length_ns;
            total->max_ns = rs_greater(total->max_ns, length_ns);
        }
    }
    free(places);
}

void rs_range_free(rs_range_totals *range)
{
    rs_names_free(&range->names);
    RS_FREE(range->totals);
}
