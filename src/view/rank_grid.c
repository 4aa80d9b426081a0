#include "view/rank_grid.h"

#include "model/strategy_layout.h"
#include "view/figures.h"

const char *const rs_grid_view_names[RS_GRID_VIEW_COUNT] = {"dp", "dp-pp", "dp-pp-cp", "dp-pp-cp-tp"};

bool rs_has_grid_view(const rs_cluster *cluster, rs_grid_view view)
{
    return view == RS_GRID_FULL || cluster->strategy.candidates.count;
}

/* With none known, the ranks stand in one row. */
static rs_strategy strategy_of(const rs_cluster *cluster)
{
    if (cluster->strategy.candidates.count)
        return cluster->strategy.candidates.at[0].strategy;
    rs_strategy one_row = {0};
    rs_strategy_complete(&one_row, RS_LAST(cluster->ranks)->id + 1, NULL);
    return one_row;
}

static bool has_metric(rs_grid_view view, int column, rs_reduction reduction)
{
    bool always = column == RS_COMPUTING || column == RS_COMMUNICATION || column == RS_FREE_TIME;
    if (view == RS_GRID_FULL)
        return reduction == RS_OWN;
    if (view == RS_GRID_DP)
        return reduction == RS_SUM_OF_MAX && (always || column == RS_NOT_OVERLAPPED);
    if (reduction == RS_MAX || reduction == RS_MIN)
        return always || column == RS_TOTAL || column == RS_NOT_OVERLAPPED;
    return reduction == RS_RANGE && (always || column == RS_TOTAL);
}

static void put_numbers(rs_json_writer *out, const char *key, const int32_t *numbers, int32_t count)
{
    rs_put_ranks(out, key, &(rs_rank_list){.count = count, .uneven = numbers});
}

static void put_metric(rs_json_writer *out, const rs_rank_grid *grid, const rs_summary *summary, int column,
                       rs_reduction reduction)
{
    static const char *const reductions[RS_REDUCTION_COUNT] = {"own", "max", "min", "range", "sum_of_max"};
    rs_arena scratch = {0};
    int64_t *values = rs_arena_alloc(&scratch, (size_t)grid->world_size, sizeof *values);
    for (int32_t rank = 0; rank < grid->world_size; rank++)
        values[rank] = RS_UNKNOWN;
    RS_EACH (const rs_rank_summary, rank, summary->ranks)
        if (rank->mean.rank < grid->world_size)
            values[rank->mean.rank] = rs_figure_column_value(&rank->mean, column);
    const char *figure = rs_figure_column_key(column);
    rs_put_object(out, NULL);
    rs_put_string(out, "key",
                  reduction == RS_OWN ? figure
                                      : rs_arena_format(&scratch, "%s.%s", figure, reductions[reduction]));
    rs_put_string(out, "figure", figure);
    rs_put_string(out, "reduction", reductions[reduction]);
    rs_put_figure_column(out, "values", column, rs_reduce_to_cells(grid, values, reduction, &scratch),
                         (size_t)rs_grid_cell_count(grid));
    rs_put_object_end(out);
    rs_arena_free(&scratch);
}

void rs_rank_grid_json(const rs_question *question, const rs_summary *summary, rs_grid_view view, FILE *file)
{
    rs_strategy strategy = strategy_of(question->cluster);
    rs_rank_grid grid = rs_rank_grid_of(&strategy, view, question->arena);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_int(out, "rows", grid.rows);
    rs_put_int(out, "columns", grid.columns);
    put_numbers(out, "cell_of_rank", grid.cell_of_rank, grid.world_size);
    rs_put_object(out, "cells");
    put_numbers(out, "row", grid.row_of_cell, rs_grid_cell_count(&grid));
    put_numbers(out, "column", grid.column_of_cell, rs_grid_cell_count(&grid));
    rs_put_object_end(out);
    rs_put_array(out, "metrics");
    for (int column = 0; column < RS_FIGURE_COLUMN_COUNT; column++)
        for (rs_reduction reduction = RS_OWN; reduction < RS_REDUCTION_COUNT; reduction++)
            if (has_metric(view, column, reduction))
                put_metric(out, &grid, summary, column, reduction);
    rs_put_array_end(out);
    rs_document_end(out, question->log);
}

/* For each rank, its place along the cut, or the lowest rank of its group. */
static void put_cut(rs_json_writer *out, rs_role role, const rs_cut *cut, int32_t world_size, bool places)
{
    rs_put_array(out, rs_role_name(role));
    for (int32_t rank = 0; rank < world_size; rank++)
        rs_put_int(out, NULL, places ? rs_cut_position(cut, rank) : rs_cut_member(cut, rank, 0));
    rs_put_array_end(out);
}

void rs_layout_json(const rs_question *question, FILE *file)
{
    static const rs_role roles[] = {RS_ROLE_TP, RS_ROLE_CP, RS_ROLE_PP,
                                    RS_ROLE_DP, RS_ROLE_EP, RS_ROLE_MOE_TP};
    const rs_role *end = roles + (question->cluster->strategy.candidates.count ? RS_COUNT(roles) : 0);
    rs_strategy strategy = strategy_of(question->cluster);
    rs_layout layout = rs_layout_of(&strategy);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_int(out, "world_size", layout.world_size);
    rs_put_object(out, "coordinates");
    for (const rs_role *role = roles; role < end; role++)
        put_cut(out, *role, *role == RS_ROLE_DP ? &layout.replicas : &layout.cuts[*role], layout.world_size,
                true);
    rs_put_object_end(out);
    rs_put_object(out, "groups");
    for (const rs_role *role = roles; role < end; role++)
        if (layout.cuts[*role].size > 1)
            put_cut(out, *role, &layout.cuts[*role], layout.world_size, false);
    rs_put_object_end(out);
    rs_document_end(out, question->log);
}
