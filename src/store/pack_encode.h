/* pack_encode.h: from facts to the body of a pack's record. */
#pragma once
#include "store/pack.h"

/* Appends the body to `record`. */
void rs_encode_record(const rs_capture_facts *facts, rs_pack_record *record);
/* Makes `record` longer, and gives the new room. */
char *rs_record_extend(rs_pack_record *record, size_t size);
