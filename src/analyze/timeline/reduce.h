/* reduce.h: a row of any length as about one item for each pixel, in time that follows the pixels. */
#pragma once
#include "model/events.h"

/* On the rank's own clock. `to_ns` is later than `from_ns`. */
typedef struct {
    int64_t from_ns, to_ns;
    int32_t pixels;
} rs_viewport;

/* Spans narrower than a pixel that start in the same one. */
typedef struct {
    int32_t pixel, percent;
    size_t count;
} rs_density;

typedef struct {
    RS_VEC(const rs_span *) spans;
    RS_VEC(rs_density) density;
} rs_reduced_row;

typedef struct {
    int32_t pixel; /* -1 for the last sample before the viewport */
    double min, max;
} rs_counter_pixel;
typedef RS_VEC(rs_counter_pixel) rs_counter_pixels;

/* These two empty their result first, and use its room again. */
void rs_reduce_row(rs_span_row row, rs_viewport view, rs_reduced_row *reduced);
void rs_reduce_counter(const rs_lane *lane, rs_viewport view, rs_counter_pixels *pixels);

/* The spans that reach into the range, and those without length that lie in it. */
rs_span_row rs_spans_within(rs_span_row row, int64_t from_ns, int64_t to_ns);
