/* rank_repairs.h: how the faults of single ranks are undone. An excess is a leg and the time that it takes
 * too long. */
#pragma once
#include "analyze/diagnosis/inquiry.h"

/* Shortens all of the computing alike. */
rs_repair_fn rs_repair_speed;
rs_repair_fn rs_repair_idle;
/* These two swap in the segments of one sound peer, as a check on the others. */
rs_repair_fn rs_borrow_computing;
rs_repair_fn rs_borrow_idle;
/* The sum of a leg's `lengths_ns`. */
double rs_leg_total(const rs_leg *leg, const float *lengths_ns);
