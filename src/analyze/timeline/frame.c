#include "analyze/timeline/frame.h"

rs_frame rs_frame_of(const rs_matching *matching, uint32_t rank, bool aligns)
{
    /* Without any operation, some moment of the capture still keeps the numbers small enough for a double. */
    int64_t captured_ns = matching->cluster->ranks.at[0].captured_ns;
    return (rs_frame){matching->calls.count || !rs_known(captured_ns) ? matching->origin_ns : captured_ns,
                      aligns ? matching->clocks[rank] : (rs_clock){0}};
}

double rs_shown_time(const rs_frame *frame, int64_t epoch_ns)
{
    return rs_clock_align(&frame->clock, rs_since(frame->origin_ns, epoch_ns));
}

int64_t rs_epoch_time(const rs_frame *frame, double shown_ns)
{
    const double most = (double)RS_DECIMAL_MAX;
    const rs_clock *clock = &frame->clock;
    double own_ns =
        shown_ns + (clock->offset_ns + clock->drift * (shown_ns - clock->since_ns)) / (1 - clock->drift);
    int64_t epoch_ns = rs_add(frame->origin_ns, llround(rs_clamp(own_ns, -most, most)));
    return rs_known(epoch_ns) ? rs_max(-RS_DECIMAL_MAX, rs_min(epoch_ns, RS_DECIMAL_MAX))
                              : (own_ns < 0 ? -RS_DECIMAL_MAX : RS_DECIMAL_MAX);
}

double rs_reframe(const rs_matching *matching, uint32_t rank, double aligned_ns, bool aligns)
{
    if (aligns && matching->calls.count)
        return aligned_ns;
    rs_frame shown = rs_frame_of(matching, rank, aligns);
    return rs_shown_time(&shown,
                         rs_epoch_time(&(rs_frame){matching->origin_ns, matching->clocks[rank]}, aligned_ns));
}
