/* The differences of the Summary. */
#include "view/difference.h"

#include "model/strategy_layout.h"
#include "view/compare.h"
#include "view/figures.h"

static const rs_strategy *known_strategy(const rs_cluster *cluster)
{
    return cluster->strategy.candidates.count ? &cluster->strategy.candidates.at[0].strategy : NULL;
}

static int32_t places_in_grid(const rs_cluster *cluster)
{
    const rs_strategy *strategy = known_strategy(cluster);
    return strategy ? rs_layout_of(strategy).world_size : RS_LAST(cluster->ranks)->id + 1;
}

const rs_cluster *rs_wider_cluster(const rs_cluster *shown, const rs_cluster *baseline)
{
    return places_in_grid(baseline) > places_in_grid(shown) ? baseline : shown;
}

static rs_answer have_same_places(const rs_strategy *a, const rs_strategy *b, rs_arena *arena)
{
    if (!a || !b)
        return RS_UNCERTAIN;
    if (a->tp != b->tp || a->cp != b->cp || a->pp != b->pp || a->dp != b->dp)
        return RS_NO;
    rs_rank_grid grids[] = {rs_rank_grid_of(a, RS_GRID_FULL, arena), rs_rank_grid_of(b, RS_GRID_FULL, arena)};
    size_t bytes = (size_t)grids[0].world_size * sizeof *grids[0].stage_of_rank;
    return memcmp(grids[0].stage_of_rank, grids[1].stage_of_rank, bytes) == 0 ? RS_YES : RS_NO;
}

void rs_info_difference_json(const rs_sides *sides, FILE *file)
{
    const rs_question *question = &sides->shown.question;
    const rs_cluster *shown = question->cluster, *baseline = sides->baseline.question.cluster;
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_int(out, "rank_count", rs_max((int64_t)shown->ranks.count, (int64_t)baseline->ranks.count));
    rs_put_string(out, "laid_out_as", rs_wider_cluster(shown, baseline) == shown ? "shown" : "baseline");
    rs_put_answer(out, "same_places",
                  have_same_places(known_strategy(shown), known_strategy(baseline), question->arena));
    rs_document_end(out, question->log);
}

/* For each rank below `count`; unknown where the summary has none. */
static int64_t *values_by_rank(const rs_summary *summary, int column, int32_t count, rs_arena *arena)
{
    int64_t *values = rs_arena_alloc(arena, (size_t)count, sizeof *values);
    for (int64_t *value = values; value < values + count; value++)
        *value = RS_UNKNOWN;
    RS_EACH (const rs_rank_summary, row, summary->ranks)
        if (row->mean.rank < count)
            values[row->mean.rank] = rs_figure_column_value(&row->mean, column);
    return values;
}

/* Stages are alike only in pipelines of one depth. */
static void put_stages(rs_json_writer *out, const rs_sides *sides)
{
    static const rs_figure figures[] = {RS_STAGE, RS_BUBBLE};
    bool are_alike =
        sides->shown.question.cluster->stage_count == sides->baseline.question.cluster->stage_count;
    rs_put_array(out, "stages");
    RS_EACH (const rs_stage_summary, now, sides->shown.summary->stages) {
        RS_EACH (const rs_stage_summary, before, sides->baseline.summary->stages) {
            if (!are_alike || before->mean.stage != now->mean.stage)
                continue;
            rs_put_object(out, NULL);
            rs_put_int(out, "pipeline_stage", now->mean.stage);
            for (const rs_figure *figure = figures; figure < figures + RS_COUNT(figures); figure++)
                rs_put_us(out, rs_figure_field(*figure),
                          rs_subtract(now->mean.ns[*figure], before->mean.ns[*figure]));
            rs_put_object_end(out);
        }
    }
    rs_put_array_end(out);
}

void rs_figures_difference_json(const rs_sides *sides, FILE *file)
{
    const rs_cluster *shown = sides->shown.question.cluster, *baseline = sides->baseline.question.cluster;
    rs_ranks ranks = {0};
    RS_EACH (const rs_rank, rank, shown->ranks)
        RS_PUSH(ranks, rank->id);
    RS_EACH (const rs_rank, rank, baseline->ranks)
        RS_PUSH(ranks, rank->id);
    rs_ranks_make_set(&ranks);
    int32_t end = (int32_t)rs_max(RS_LAST(shown->ranks)->id, RS_LAST(baseline->ranks)->id) + 1;

    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_ranks(out, "ranks", &(rs_rank_list){.count = (int32_t)ranks.count, .uneven = ranks.at});
    rs_put_array(out, "only_in");
    RS_EACH (const int32_t, id, ranks)
        rs_put_string(out, NULL,
                      !rs_cluster_rank(shown, *id)      ? "baseline"
                      : !rs_cluster_rank(baseline, *id) ? "shown"
                                                        : NULL);
    rs_put_array_end(out);
    rs_put_object(out, "differences");
    for (int column = 0; column < RS_FIGURE_COLUMN_COUNT; column++) {
        rs_arena scratch = {0};
        const int64_t *now = values_by_rank(sides->shown.summary, column, end, &scratch),
                      *before = values_by_rank(sides->baseline.summary, column, end, &scratch);
        int64_t *differences = rs_arena_alloc(&scratch, ranks.count, sizeof *differences);
        for (size_t i = 0; i < ranks.count; i++)
            differences[i] = rs_subtract(now[ranks.at[i]], before[ranks.at[i]]);
        rs_put_figure_column(out, rs_figure_column_key(column), column, differences, ranks.count);
        rs_arena_free(&scratch);
    }
    rs_put_object_end(out);
    put_stages(out, sides);
    rs_document_end(out, sides->shown.question.log);
    RS_FREE(ranks);
}

/* A cell has no difference when one of its ranks is on one side only: it would be of unlike sets. */
static void put_cell_differences(rs_json_writer *out, const rs_sides *sides, const rs_rank_grid *grid,
                                 int column, rs_reduction reduction)
{
    static const char *const endings[RS_REDUCTION_COUNT] = {"", ".max", ".min", ".range", ".sum_of_max"};
    rs_arena scratch = {0};
    const int64_t *now = values_by_rank(sides->shown.summary, column, grid->world_size, &scratch),
                  *before = values_by_rank(sides->baseline.summary, column, grid->world_size, &scratch),
                  *cells_before = rs_reduce_to_cells(grid, before, reduction, &scratch);
    int64_t *cells = rs_reduce_to_cells(grid, now, reduction, &scratch);
    for (int32_t cell = 0; cell < rs_grid_cell_count(grid); cell++)
        cells[cell] = rs_subtract(cells[cell], cells_before[cell]);
    for (int32_t rank = 0; rank < grid->world_size; rank++)
        if (rs_known(now[rank]) != rs_known(before[rank]))
            cells[grid->cell_of_rank[rank]] = RS_UNKNOWN;
    rs_put_figure_column(out,
                         rs_arena_format(&scratch, "%s%s", rs_figure_column_key(column), endings[reduction]),
                         column, cells, (size_t)rs_grid_cell_count(grid));
    rs_arena_free(&scratch);
}

static void put_collapsed(rs_json_writer *out, const rs_sides *sides, const rs_rank_grid *grid)
{
    static const int columns[] = {RS_COMPUTING, RS_NOT_OVERLAPPED, RS_FREE_TIME, RS_TOTAL, RS_COMMUNICATION};
    for (const int *column = columns; column < columns + RS_COUNT(columns); column++)
        for (rs_reduction reduction = RS_MAX; reduction < RS_REDUCTION_COUNT; reduction++)
            if ((reduction == RS_SUM_OF_MAX) == (sides->view == RS_GRID_DP))
                put_cell_differences(out, sides, grid, *column, reduction);
}

void rs_grid_difference_json(const rs_sides *sides, FILE *file)
{
    const rs_question *question = &sides->shown.question;
    const rs_cluster *wider = rs_wider_cluster(question->cluster, sides->baseline.question.cluster);
    const rs_strategy *strategy = known_strategy(wider);
    rs_strategy one_row = {0};
    if (!strategy)
        rs_strategy_complete(&one_row, places_in_grid(wider), NULL);
    rs_rank_grid grid = rs_rank_grid_of(strategy ? strategy : &one_row, sides->view, question->arena);
    rs_json_writer document, *out = &document;
    rs_document_begin(out, file);
    rs_put_object(out, "differences");
    if (sides->view == RS_GRID_FULL)
        for (int column = 0; column < RS_FIGURE_COLUMN_COUNT; column++)
            put_cell_differences(out, sides, &grid, column, RS_OWN);
    else
        put_collapsed(out, sides, &grid);
    rs_put_object_end(out);
    rs_document_end(out, question->log);
}

void rs_causes_json(const rs_sides *sides, FILE *file)
{
    rs_run_comparison comparison;
    rs_error err;
    if (rs_view_compare(&sides->baseline.question, &sides->shown.question, &comparison, &err))
        rs_compare_verdict_json(&comparison, file);
    else
        rs_error_json(err.message, file);
    rs_run_comparison_free(&comparison);
}
