/* simulate_options.h: the options of `ringside simulate`, which fill in `options->simulation`. */
#pragma once
#include "cli/options.h"

extern const rs_option rs_simulate_options[];

/* Reads a fault such as "slow_device:ranks=5,cost=10%" and adds it to the job. It keeps `spec`. */
bool rs_add_fault(rs_options *options, const char *spec, rs_error *err);
/* Reads "3%" or "0.03", from 0 up to but not including 1. */
bool rs_parse_fraction(rs_str text, double *fraction, rs_error *err);
bool rs_parse_number(rs_str text, int32_t least, int32_t most, int32_t *number, rs_error *err);
