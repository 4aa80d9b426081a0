#include "read/experts/counts.h"

#include <inttypes.h>

bool rs_check_map_size(int64_t layers, int64_t columns, rs_error *err)
{
    if (layers < 1 || columns < 1)
        return rs_fail(err, RS_ERR_INPUT, "it has no %s; save or copy it again",
                       layers < 1 ? "layers" : "experts");
    if (layers > RS_MOST_LAYERS)
        return rs_fail(err, RS_ERR_INPUT,
                       "it has more than the limit of %d layers; give one row for each MoE layer",
                       RS_MOST_LAYERS);
    if (columns > RS_MOST_EXPERTS)
        return rs_fail(err, RS_ERR_INPUT, "a layer has more than the limit of %d slots or experts",
                       RS_MOST_EXPERTS);
    return layers * columns <= RS_MOST_EXPERT_CELLS ||
           rs_fail(err, RS_ERR_INPUT,
                   "%" PRId64 " layers of %" PRId64 " slots or experts are more than the limit of %d cells",
                   layers, columns, RS_MOST_EXPERT_CELLS);
}

/* Shares and small averages would not survive rounding, and every ratio is the same at any scale. */
static double scale_for_fractions(double mean, const char *path, rs_log *log)
{
    const double least_mean = 100;
    double scale = 1;
    while (mean * scale < least_mean && scale < RS_MOST_VISITS)
        scale *= 10;
    if (scale > 1)
        rs_note(log, "fractional_counts", path,
                "its counts are not whole numbers, so they are multiplied by %.0f and rounded", scale);
    else
        rs_note(log, "fractional_counts", path, "its counts are not whole numbers, so they are rounded");
    return scale;
}

bool rs_map_of_counts(const double *counts, int64_t layers, int64_t columns, const char *path,
                      rs_expert_map *map, rs_log *log, rs_error *err)
{
    if (!rs_check_map_size(layers, columns, err))
        return false;
    double total = 0, known = 0;
    bool has_fractions = false;
    for (int64_t cell = 0; cell < layers * columns; cell++) {
        if (isnan(counts[cell]))
            continue;
        if (counts[cell] < 0 || counts[cell] > RS_MOST_VISITS)
            return rs_fail(err, RS_ERR_INPUT,
                           "row %" PRId64 ", column %" PRId64 " (from 0): %g is not a count from 0 to %g",
                           cell / columns, cell % columns, counts[cell], RS_MOST_VISITS);
        total += counts[cell];
        known++;
        has_fractions |= counts[cell] != floor(counts[cell]);
    }
    if (known == 0)
        return rs_fail(err, RS_ERR_INPUT, "all its counts are missing; save it again");
    double scale = has_fractions ? scale_for_fractions(total / known, path, log) : 1;
    *map = rs_expert_map_new((int32_t)layers, (int32_t)columns);
    map->expert_count = (int32_t)columns;
    RS_PUSH(map->paths, path);
    for (int64_t cell = 0; cell < layers * columns; cell++) {
        map->experts[cell] = (int32_t)(cell % columns);
        map->visits[cell] = rs_whole(counts[cell] * scale);
    }
    return true;
}

bool rs_have_same_placement(const rs_expert_map *a, const rs_expert_map *b)
{
    return a->row_count == b->row_count && a->column_count == b->column_count &&
           memcmp(a->ranks, b->ranks, (size_t)a->column_count * sizeof *a->ranks) == 0 &&
           memcmp(a->experts, b->experts, rs_cell_count(a) * sizeof *a->experts) == 0;
}

bool rs_add_counts(rs_expert_map *sum, const rs_expert_map *more, rs_error *err)
{
    if (sum->row_count != more->row_count || sum->column_count != more->column_count)
        return rs_fail(err, RS_ERR_INPUT,
                       "%s is %d x %d (layers x columns), but %s is %d x %d; give the counts of one model",
                       sum->paths.at[0], sum->row_count, sum->column_count, more->paths.at[0],
                       more->row_count, more->column_count);
    if (!rs_have_same_placement(sum, more))
        return rs_fail(err, RS_ERR_INPUT,
                       "%s and %s were counted under different placements; give one as PATH and the other "
                       "with --balanced",
                       sum->paths.at[0], more->paths.at[0]);
    for (size_t cell = 0; cell < rs_cell_count(sum); cell++)
        sum->visits[cell] = rs_add(sum->visits[cell], more->visits[cell]);
    RS_EACH (const char *const, path, more->paths)
        RS_PUSH(sum->paths, *path);
    return true;
}

static bool is_by_logical_expert(const rs_expert_map *map)
{
    for (size_t cell = 0; cell < rs_cell_count(map); cell++)
        if (map->experts[cell] != (int32_t)(cell % (size_t)map->column_count))
            return false;
    return true;
}

/* Each expert's tokens go to its copies in equal parts, and none is lost to rounding. */
static bool share_out_row(const rs_expert_map *counts, int32_t row, rs_expert_map *placed, rs_error *err)
{
    size_t first = (size_t)row * (size_t)placed->column_count, end = first + (size_t)placed->column_count;
    const int64_t *totals = counts->visits + (size_t)row * (size_t)counts->column_count;
    struct {
        int32_t copies, served;
    } *experts = rs_alloc((size_t)counts->column_count, sizeof *experts);
    for (size_t cell = first; cell < end; cell++)
        if (placed->experts[cell] != RS_NO_EXPERT)
            experts[placed->experts[cell]].copies++;
    for (size_t cell = first; cell < end; cell++) {
        int32_t id = placed->experts[cell];
        if (id != RS_NO_EXPERT && rs_known(totals[id]))
            placed->visits[cell] =
                totals[id] / experts[id].copies + (experts[id].served++ < totals[id] % experts[id].copies);
    }
    int32_t lost = 0;
    while (lost < counts->column_count && (experts[lost].copies || totals[lost] <= 0))
        lost++;
    free(experts);
    return lost == counts->column_count ||
           rs_fail(err, RS_ERR_INPUT,
                   "%s counts tokens for expert %d in MoE layer %d, but %s gives it no slot",
                   counts->paths.at[0], lost, row, placed->paths.at[0]);
}

bool rs_place_counts(rs_expert_map *counts, const rs_expert_map *table, rs_log *log, rs_error *err)
{
    bool is_numbered = is_by_logical_expert(counts),
         by_expert = is_numbered && counts->column_count == table->expert_count;
    if (counts->row_count != table->row_count || (!by_expert && counts->column_count != table->column_count))
        return rs_fail(err, RS_ERR_INPUT,
                       "%s is %d x %d (layers x columns), but %s is %d x %d experts in %d slots; give "
                       "the table of the model that was counted",
                       counts->paths.at[0], counts->row_count, counts->column_count, table->paths.at[0],
                       table->row_count, table->expert_count, table->column_count);
    if (!is_numbered &&
        memcmp(counts->experts, table->experts, rs_cell_count(table) * sizeof *table->experts) != 0)
        return rs_fail(err, RS_ERR_INPUT,
                       "%s was counted under another placement than %s; leave the table out",
                       counts->paths.at[0], table->paths.at[0]);
    rs_expert_map placed = rs_expert_map_placement(table);
    RS_PUSH(placed.paths, table->paths.at[0]);
    bool ok = true;
    for (int32_t row = 0; ok && by_expert && row < counts->row_count; row++)
        ok = share_out_row(counts, row, &placed, err);
    if (!by_expert)
        memcpy(placed.visits, counts->visits, rs_cell_count(table) * sizeof *placed.visits);
    if (is_numbered && table->column_count != table->expert_count)
        rs_note(log, by_expert ? "shared_out_counts" : "counts_by_slot", counts->paths.at[0],
                by_expert ? "each expert's tokens are split equally among its copies in %s"
                          : "its columns are taken for the slots of %s",
                table->paths.at[0]);
    RS_MOVE(placed.paths, counts->paths);
    RS_PUSH(placed.paths, table->paths.at[0]);
    RS_MOVE(placed.dense_layers, counts->dense_layers);
    rs_expert_map_free(counts);
    *counts = placed;
    return ok;
}

void rs_drop_dense_rows(rs_expert_map *map)
{
    size_t width = (size_t)map->column_count, kept = 0;
    for (size_t row = 0; row < (size_t)map->row_count; row++) {
        bool has_load = false;
        for (size_t cell = row * width; cell < (row + 1) * width; cell++)
            has_load |= map->visits[cell] > 0;
        if (!has_load) {
            RS_PUSH(map->dense_layers, (int32_t)row);
            continue;
        }
        memmove(map->visits + kept * width, map->visits + row * width, width * sizeof *map->visits);
        memmove(map->experts + kept * width, map->experts + row * width, width * sizeof *map->experts);
        kept++;
    }
    if (kept)
        map->row_count = (int32_t)kept;
    else
        RS_FREE(map->dense_layers);
}
