#include "analyze/breakdown/rank_grid.h"

#include "base/decimal.h"
#include "model/strategy_layout.h"

static int32_t *new_column(rs_arena *arena, int32_t count)
{
    return rs_arena_alloc(arena, (size_t)count, sizeof(int32_t));
}

rs_rank_grid rs_rank_grid_of(const rs_strategy *strategy, rs_grid_view view, rs_arena *arena)
{
    rs_layout layout = rs_layout_of(strategy);
    int32_t tp = view == RS_GRID_FULL ? strategy->tp : 1, cp = view >= RS_GRID_DP_PP_CP ? strategy->cp : 1,
            pp = view >= RS_GRID_DP_PP ? strategy->pp : 1, dp = strategy->dp;
    rs_rank_grid grid = {
        .rows = pp, .columns = tp * cp * dp, .world_size = layout.world_size, .stage_count = strategy->pp};
    grid.cell_of_rank = new_column(arena, grid.world_size);
    grid.stage_of_rank = new_column(arena, grid.world_size);
    grid.row_of_cell = new_column(arena, rs_grid_cell_count(&grid));
    grid.column_of_cell = new_column(arena, rs_grid_cell_count(&grid));
    for (int32_t rank = 0; rank < grid.world_size; rank++) {
        rs_coordinates at = rs_layout_coordinates(&layout, rank);
        int32_t row = at.pp % pp, in_stage = at.tp % tp + tp * (at.cp % cp);
        int32_t stage = rs_algorithm_is_dp_last(strategy->algorithm) ? row + pp * at.dp : at.dp + dp * row;
        int32_t cell = in_stage + tp * cp * stage;
        grid.cell_of_rank[rank] = cell;
        grid.stage_of_rank[rank] = at.pp;
        grid.row_of_cell[cell] = row;
        grid.column_of_cell[cell] = in_stage + tp * cp * at.dp;
    }
    return grid;
}

/* The largest or smallest value of each cell, or with `stages` above 1, of each stage of each cell. */
static int64_t *extremes(const rs_rank_grid *grid, const int64_t *values, bool largest, int32_t stages,
                         rs_arena *arena)
{
    size_t count = (size_t)rs_grid_cell_count(grid) * (size_t)stages;
    int64_t *found = rs_arena_alloc(arena, count, sizeof *found);
    for (size_t i = 0; i < count; i++)
        found[i] = RS_UNKNOWN;
    for (int32_t rank = 0; rank < grid->world_size; rank++) {
        int64_t value = values[rank],
                *slot = &found[grid->cell_of_rank[rank] * stages + grid->stage_of_rank[rank] % stages];
        if (rs_known(value) && (!rs_known(*slot) || (largest ? value > *slot : value < *slot)))
            *slot = value;
    }
    return found;
}

int64_t *rs_reduce_to_cells(const rs_rank_grid *grid, const int64_t *values, rs_reduction reduction,
                            rs_arena *arena)
{
    int32_t stages = reduction == RS_SUM_OF_MAX ? grid->stage_count : 1;
    int64_t *cells = extremes(grid, values, reduction != RS_MIN, stages, arena);
    const int64_t *least = reduction == RS_RANGE ? extremes(grid, values, false, 1, arena) : NULL;
    for (int32_t cell = 0; cell < rs_grid_cell_count(grid); cell++) {
        int64_t sum = 0;
        for (int32_t stage = 0; stage < stages; stage++)
            sum = rs_add(sum, cells[cell * stages + stage]);
        cells[cell] = least ? rs_subtract(sum, least[cell]) : sum;
    }
    return cells;
}
