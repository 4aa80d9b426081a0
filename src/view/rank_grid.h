/* rank_grid.h: where each rank of the world stands under the strategy, and the figures of the grid's cells.
 */
#pragma once
#include "analyze/breakdown/rank_grid.h"
#include "view/summary.h"

extern const char *const rs_grid_view_names[RS_GRID_VIEW_COUNT];

/* Without a strategy there is only the full view. */
bool rs_has_grid_view(const rs_cluster *cluster, rs_grid_view view);
/* The cluster must have that view, and `summary` be of all ranks. */
void rs_rank_grid_json(const rs_question *question, const rs_summary *summary, rs_grid_view view, FILE *file);
void rs_layout_json(const rs_question *question, FILE *file);
