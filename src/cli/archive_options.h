/* archive_options.h: the option that changes how far an archive may expand. */
#pragma once
#include "cli/options.h"

bool rs_set_archive_limit(rs_options *options, const char *text, rs_error *err);
