/* fabric_options.h: the options that tell of the network, which fill in `options->fabric`. */
#pragma once
#include "cli/options.h"

bool rs_add_topology(rs_options *options, const char *value, rs_error *err);
bool rs_add_counters(rs_options *options, const char *value, rs_error *err);
bool rs_set_port_speed(rs_options *options, const char *value, rs_error *err);
bool rs_set_xoff(rs_options *options, const char *value, rs_error *err);
bool rs_set_xon(rs_options *options, const char *value, rs_error *err);
bool rs_set_pause_delay(rs_options *options, const char *value, rs_error *err);
/* Reads the files that those options name. */
bool rs_load_fabric_inputs(rs_options *options, rs_log *log, rs_error *err);
/* For paths that hold no profile. When they hold no counters either, `err` stays as it is. */
bool rs_load_paths_as_counters(rs_options *options, rs_log *log, rs_error *err);
