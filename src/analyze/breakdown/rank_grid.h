/* rank_grid.h: the ranks of a strategy as rows of stages, with some axes collapsed, and figures per cell. */
#pragma once
#include "model/strategy.h"

/* Named after the axes that they keep. */
typedef enum { RS_GRID_DP, RS_GRID_DP_PP, RS_GRID_DP_PP_CP, RS_GRID_FULL, RS_GRID_VIEW_COUNT } rs_grid_view;
typedef enum { RS_OWN, RS_MAX, RS_MIN, RS_RANGE, RS_SUM_OF_MAX, RS_REDUCTION_COUNT } rs_reduction;

/* A cell's index is its rank in the dense layout of the collapsed sizes. */
typedef struct {
    int32_t rows, columns, world_size;
    int32_t stage_count; /* of the strategy, whatever the view */
    int32_t *cell_of_rank, *stage_of_rank;
    int32_t *row_of_cell, *column_of_cell;
} rs_rank_grid;

static inline int32_t rs_grid_cell_count(const rs_rank_grid *grid)
{
    return grid->rows * grid->columns;
}

/* `strategy` must be complete. The arrays are in `arena`. */
rs_rank_grid rs_rank_grid_of(const rs_strategy *strategy, rs_grid_view view, rs_arena *arena);
/* From a value for each rank of the world to one for each cell, in `arena`. Unknown values are skipped, but a
 * sum over the stages needs every stage. */
int64_t *rs_reduce_to_cells(const rs_rank_grid *grid, const int64_t *values, rs_reduction reduction,
                            rs_arena *arena);
