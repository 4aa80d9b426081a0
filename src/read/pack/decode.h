/* decode.h: from the body of a pack's record to facts. It trusts nothing in it. */
#pragma once
#include "read/capture_facts.h"

/* Gives the identities, steps and logs, and the parts that `request` and `parts` want of this capture.
 * The caller sets the scope before, and frees the facts either way. */
bool rs_decode_record(rs_str body, unsigned version, const rs_request *request, rs_parts parts,
                      rs_capture_facts *facts, rs_error *err);
