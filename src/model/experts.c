#include "model/experts.h"

#include "base/decimal.h"

rs_expert_map rs_expert_map_new(int32_t row_count, int32_t column_count)
{
    size_t cells = (size_t)row_count * (size_t)column_count;
    rs_expert_map map = {.row_count = row_count,
                         .column_count = column_count,
                         .ranks = rs_alloc((size_t)column_count, sizeof *map.ranks),
                         .experts = rs_alloc(cells, sizeof *map.experts),
                         .visits = rs_alloc(cells, sizeof *map.visits)};
    for (int32_t column = 0; column < column_count; column++)
        map.ranks[column] = RS_NO_RANK;
    for (size_t cell = 0; cell < cells; cell++) {
        map.experts[cell] = RS_NO_EXPERT;
        map.visits[cell] = RS_UNKNOWN;
    }
    return map;
}

rs_expert_map rs_expert_map_placement(const rs_expert_map *table)
{
    rs_expert_map map = rs_expert_map_new(table->row_count, table->column_count);
    map.expert_count = table->expert_count;
    memcpy(map.ranks, table->ranks, (size_t)map.column_count * sizeof *map.ranks);
    memcpy(map.experts, table->experts, rs_cell_count(&map) * sizeof *map.experts);
    return map;
}

void rs_expert_map_free(rs_expert_map *map)
{
    RS_FREE(map->paths);
    RS_FREE(map->dense_layers);
    free(map->ranks);
    free(map->experts);
    free(map->visits);
}

void rs_expert_maps_free(rs_expert_maps *maps)
{
    RS_EACH (rs_expert_map, map, *maps)
        rs_expert_map_free(map);
    RS_FREE(*maps);
}
