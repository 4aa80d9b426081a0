/* dips.h: where a run is slower than the rest of it shows to be possible, beyond its own noise. */
#pragma once
#include "analyze/bandwidth/curve.h"

/* Fills `dips` from the rest of the curve. */
void rs_find_dips(rs_curve *curve);
