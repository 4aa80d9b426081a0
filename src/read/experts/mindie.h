/* mindie.h: one stage of a MindIE dump as a map. */
#pragma once
#include "read/experts/config.h"
#include "read/experts/files.h"

/* There must be a rank file of this pass. Without a table, the experts are dealt out in order. */
bool rs_read_mindie_dump(const rs_dump_files *files, rs_pass_kind pass, const rs_dump_config *config,
                         const rs_expert_map *table, rs_expert_map *map, rs_log *log, rs_error *err);
