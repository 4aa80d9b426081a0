/* load.h: ranks with more work than their peers. An excess is a leg and the computing that it has too much.
 */
#pragma once
#include "analyze/diagnosis/inquiry.h"

/* Shares the extra work and traffic out among the peers, so that none is lost. */
rs_repair_fn rs_repair_load;
/* A rank with more tokens sends more to the experts of its whole group. Where some culprits have more work
 * outside the experts too, the rest are only their victims, and are taken off the list. When the heavy
 * ones take turns, the form says so. */
void rs_find_heavy_ranks(const rs_inquiry *inquiry, rs_suspect *suspect);
