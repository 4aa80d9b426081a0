/* choose.h: settles which files of a folder belong together, where it has several of one kind. */
#pragma once
#include "read/discover/discover.h"

/* Adds `candidate` to `found` as one capture, or as one for each rank whose files lie side by side in it.
 * Takes over its list of files. */
void rs_add_captures(rs_discovery *found, rs_capture *candidate, rs_log *log);
