/* plain.h: a CSV file with a row for each layer and a column for each logical expert. */
#pragma once
#include "base/log.h"
#include "model/experts.h"

/* It fails with RS_ERR_ABSENT when the file is some other table. The map keeps `path`. */
bool rs_read_plain_counts(const char *path, rs_expert_map *map, rs_log *log, rs_error *err);
