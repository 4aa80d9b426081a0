/* db_counters.h: the sampled figures of the profiler's database, as counter lanes. */
#pragma once
#include "read/ascend/dictionary.h"
#include "read/timeline/draft.h"

/* `device` may be RS_NO_RANK, for all. */
void rs_read_db_counters(rs_db *db, rs_dictionary *strings, int32_t device, rs_draft *draft);
