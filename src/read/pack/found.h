/* found.h: joins the packs among the discovered files to the other captures. */
#pragma once
#include "read/discover/discover.h"

/* A damaged pack is an error when the user named it or there is nothing else, and otherwise a warning. */
bool rs_add_packed_captures(const rs_request *request, rs_discovery *found, rs_log *log, rs_error *err);
/* Warns that a pack, or some of it, is left out. `fault` begins with the pack's path. */
void rs_warn_of_pack(rs_log *log, const char *pack, const char *left_out, const char *fault);
/* Says nothing unless the request has patterns. */
void rs_warn_of_patterns_on_pack(const rs_request *request, const char *pack, rs_log *log);
