#include "analyze/timeline/reduce.h"

#include "base/sort.h"

/* A time range times the pixels does not fit 64 bits. */
__extension__ typedef __int128 wide;

static int32_t pixel_of(rs_viewport view, int64_t time_ns)
{
    return time_ns <= view.from_ns
               ? 0
               : (int32_t)(((wide)time_ns - view.from_ns) * view.pixels / (view.to_ns - view.from_ns));
}

/* The first whole nanosecond after the pixel. */
static int64_t end_of_pixel(rs_viewport view, int32_t pixel)
{
    return view.from_ns +
           (int64_t)(((wide)(pixel + 1) * (view.to_ns - view.from_ns) + view.pixels - 1) / view.pixels);
}

static bool is_wide(rs_viewport view, const rs_span *span)
{
    return ((wide)span->end_ns - span->start_ns) * view.pixels >= view.to_ns - view.from_ns;
}

/* How many start before `time_ns`. The answer is usually near the front, so the search widens from there. */
static size_t count_started(const rs_span *spans, size_t count, int64_t time_ns)
{
    size_t reach = 1;
    while (reach < count && spans[reach - 1].start_ns < time_ns)
        reach *= 4;
    return rs_count_up_to(spans, reach < count ? reach : count, sizeof *spans, time_ns - 1);
}

rs_span_row rs_spans_within(rs_span_row row, int64_t from_ns, int64_t to_ns)
{
    size_t first = count_started(row.at, row.count, from_ns), end = count_started(row.at, row.count, to_ns);
    if (first && row.at[first - 1].end_ns > from_ns)
        first--;
    return (rs_span_row){row.at + first, end > first ? end - first : 0};
}

static void add_narrow(const rs_span *first, const rs_span *last, int32_t pixel, rs_viewport view,
                       rs_reduced_row *reduced)
{
    if (first == last) {
        RS_PUSH(reduced->spans, first);
        return;
    }
    wide busy_ns = (wide)last->busy_before_ns - first->busy_before_ns + last->end_ns - last->start_ns;
    wide percent = busy_ns * view.pixels * 100 / (view.to_ns - view.from_ns);
    RS_PUSH(reduced->density,
            (rs_density){pixel, percent > 100 ? 100 : (int32_t)percent, (size_t)(last - first) + 1});
}

void rs_reduce_row(rs_span_row row, rs_viewport view, rs_reduced_row *reduced)
{
    reduced->spans.count = reduced->density.count = 0;
    row = rs_spans_within(row, view.from_ns, view.to_ns);
    for (const rs_span *next = row.at, *end = row.at + row.count; next < end;) {
        if (is_wide(view, next)) {
            RS_PUSH(reduced->spans, next);
            next++;
            continue;
        }
        int32_t pixel = pixel_of(view, next->start_ns);
        const rs_span *last = next + count_started(next, (size_t)(end - next), end_of_pixel(view, pixel)) - 1;
        /* As none overlaps another, only the last that starts in a pixel can be wider than it. */
        last -= is_wide(view, last);
        add_narrow(next, last, pixel, view, reduced);
        next = last + 1;
    }
}

void rs_reduce_counter(const rs_lane *lane, rs_viewport view, rs_counter_pixels *pixels)
{
    const rs_counter_sample *samples = lane->samples.at;
    size_t next = RS_COUNT_UP_TO(lane->samples, view.from_ns - 1);
    pixels->count = 0;
    if (next)
        RS_PUSH(*pixels, (rs_counter_pixel){-1, samples[next - 1].value, samples[next - 1].value});
    while (next < lane->samples.count && samples[next].time_ns < view.to_ns) {
        rs_counter_pixel found = {pixel_of(view, samples[next].time_ns), samples[next].value,
                                  samples[next].value};
        for (int64_t end_ns = end_of_pixel(view, found.pixel);
             next < lane->samples.count && samples[next].time_ns < end_ns; next++) {
            found.min = samples[next].value < found.min ? samples[next].value : found.min;
            found.max = samples[next].value > found.max ? samples[next].value : found.max;
        }
        RS_PUSH(*pixels, found);
    }
}
