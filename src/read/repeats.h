/* repeats.h: finds the captures that come twice because they were packed, as when a pack lies beside its
 * profile. */
#pragma once
#include "read/capture.h"

/* Empties the result of each packed capture that files, or another pack, have given too. */
void rs_drop_packed_repeats(const rs_capture *captures, rs_capture_result *results, size_t count);
/* The start of a capture's fingerprint, to which each of its ranks is then added. */
uint64_t rs_hash_capture_marks(const char *path, int64_t data_bytes);
/* Adds to `hash` the figures that tell one capture of a rank from another. */
uint64_t rs_hash_rank_marks(uint64_t hash, const rs_rank *rank);
