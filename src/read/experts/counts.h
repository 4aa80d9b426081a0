/* counts.h: what the readers of expert load share: the limits, and maps made of bare numbers. */
#pragma once
#include "base/log.h"
#include "base/statistics.h"
#include "model/experts.h"

/* Far above any real count, and exact in a double. */
#define RS_MOST_VISITS 1e15

/* Fails for an empty map, and for one above the limits. */
bool rs_check_map_size(int64_t layers, int64_t columns, rs_error *err);
/* A map with a column for each logical expert. NaN is an unknown count. Errors do not name `path`. */
bool rs_map_of_counts(const double *counts, int64_t layers, int64_t columns, const char *path,
                      rs_expert_map *map, rs_log *log, rs_error *err);
/* Adds the counts and paths of `more`, which must be of the same size and placement. */
bool rs_add_counts(rs_expert_map *sum, const rs_expert_map *more, rs_error *err);
bool rs_have_same_placement(const rs_expert_map *a, const rs_expert_map *b);
/* Lays counts that name no devices on the slots of a table. */
bool rs_place_counts(rs_expert_map *counts, const rs_expert_map *table, rs_log *log, rs_error *err);
/* Takes the rows without load for dense layers, unless that is all of them. */
void rs_drop_dense_rows(rs_expert_map *map);
