/* inquiry_options.h: the values of --what-if and --threshold. */
#pragma once
#include "cli/options.h"

/* Reads a change such as "compute=20%,ranks=5" and adds it to the options, which keep `text`. */
bool rs_add_what_if(rs_options *options, const char *text, rs_error *err);
/* Reads a setting such as "gain=5%". */
bool rs_set_threshold(rs_options *options, const char *text, rs_error *err);
