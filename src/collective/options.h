/* options.h: from the command line and the environment to settings. One table serves parsing and help.
 * Errors are RS_ERR_USAGE, and name the option as HCCL Test does: "[-e,--maxbytes] ...". */
#pragma once
#include "base/error.h"
#include "collective/settings.h"

/* `settings` has its program and collective. Free it even on failure; its strings are those of `argv`. */
bool rs_settings_parse(int argc, char **argv, rs_settings *settings, bool *wants_help, rs_error *err);
bool rs_settings_read_environment(rs_settings *settings, rs_error *err);
void rs_settings_print_help(const rs_settings *settings);
void rs_settings_free(rs_settings *settings);
