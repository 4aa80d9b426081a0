/* frame.h: between a rank's own clock and the time that the timeline shows. */
#pragma once
#include "analyze/matching/matching.h"

typedef struct {
    int64_t origin_ns;
    rs_clock clock; /* all zero where clocks are not aligned */
} rs_frame;

/* `rank` is an index. */
rs_frame rs_frame_of(const rs_matching *matching, uint32_t rank, bool aligns);
double rs_shown_time(const rs_frame *frame, int64_t epoch_ns);
/* It stays within RS_DECIMAL_MAX. */
int64_t rs_epoch_time(const rs_frame *frame, double shown_ns);
/* A time of the matching, on one rank, in another frame. */
double rs_reframe(const rs_matching *matching, uint32_t rank, double aligned_ns, bool aligns);
