/* identify.h: finds the reader of each file. */
#pragma once
#include "read/discover/walk.h"

/* A file with one of the profiler's own names is taken at its word and not opened; its reader checks it if
 * it is ever needed. Every other file is judged by its first bytes. Warns of files that look like lost parts
 * of the profile. */
void rs_identify(rs_tree *tree, int threads, rs_log *log);
/* Whether rs_identify or a reader would need a member of an archive. */
rs_interest_fn rs_interest_in_profile;
