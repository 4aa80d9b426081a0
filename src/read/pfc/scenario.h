/* scenario.h: reads the scenario file of `ringside pfc`. It is written by hand, so nothing in it is skipped.
 */
#pragma once
#include "base/arena.h"
#include "model/pfc_plan.h"

/* Fills an empty plan, which is to be freed even on failure. Its names go into `arena`. */
bool rs_read_pfc_scenario(const char *path, rs_arena *arena, rs_pfc_plan *plan, rs_error *err);
