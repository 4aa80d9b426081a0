/* segments.h: compares and repairs the segments of a leg, place by place against its sound peers'. */
#pragma once
#include "analyze/diagnosis/inquiry.h"

/* The legs of up to `most` peers in the same step that no test found at fault. Appends to `legs`. */
void rs_sound_peers(const rs_inquiry *inquiry, size_t leg, size_t most, rs_indexes *legs);
/* Takes `excess_ns` out of the leg's `lengths_ns`, where its `measured_ns` are longer than its peers'. */
void rs_trim_segments(const rs_inquiry *inquiry, size_t index, const float *measured_ns, double excess_ns,
                      float *lengths_ns);
/* Gives the leg the lengths of one sound peer. False when none has the same calls. */
bool rs_swap_segments(const rs_inquiry *inquiry, size_t index, const float *measured_ns, float *lengths_ns);
/* Adds as evidence the gaps in which the `legs` idle most beyond their peers, and returns the longest's
 * excess. */
double rs_show_gaps(const rs_inquiry *inquiry, const rs_indexes *legs, rs_finding *finding);
