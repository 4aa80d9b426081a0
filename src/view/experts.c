#include "view/experts.h"

static const char *source_of(const rs_expert_map *map)
{
    return map->paths.count ? map->paths.at[0] : "the profile";
}

static bool place_layers(rs_arena *arena, const rs_expert_settings *settings, rs_expert_layout *layout,
                         rs_error *err)
{
    const rs_expert_map *map = &layout->map;
    const rs_ranks *dense = settings->has_dense_layers ? &settings->dense_layers : &map->dense_layers;
    int64_t needed = map->row_count + (int64_t)dense->count,
            last_dense = dense->count ? *RS_LAST(*dense) : -1;
    int64_t count = settings->layer_count ? settings->layer_count
                                          : rs_max(rs_max(needed, last_dense + 1), map->layer_count);
    if (count < needed)
        return rs_fail(err, RS_ERR_USAGE,
                       "%lld layers are too few: %s has %d MoE layers, and %zu are dense. Give at least %lld",
                       (long long)count, source_of(map), map->row_count, dense->count, (long long)needed);
    if (last_dense >= count)
        return rs_fail(err, RS_ERR_USAGE,
                       "dense layer %lld is not one of the %lld layers, which count from 0. Give more layers",
                       (long long)last_dense, (long long)count);
    int64_t most = rs_max(rs_min(RS_MOST_LAYERS, RS_MOST_EXPERT_CELLS / rs_max(map->column_count, 1)),
                          rs_max(map->row_count, map->layer_count));
    if (count > most)
        return rs_fail(err, RS_ERR_USAGE, "%lld layers are too many; this map can have %lld",
                       (long long)count, (long long)most);
    layout->layer_count = (int32_t)count;
    layout->layers = rs_arena_alloc(arena, (size_t)count, sizeof *layout->layers);
    layout->layer_of_row = rs_arena_alloc(arena, (size_t)map->row_count, sizeof *layout->layer_of_row);
    for (int32_t layer = 0, row = 0; layer < count; layer++) {
        bool is_dense = rs_ranks_contain(dense, layer), has_row = !is_dense && row < map->row_count;
        layout->layers[layer] = (rs_model_layer){has_row ? row : RS_NO_MOE_LAYER, is_dense};
        if (has_row)
            layout->layer_of_row[row++] = layer;
    }
    return true;
}

static bool count_experts(const rs_expert_settings *settings, rs_expert_layout *layout, rs_error *err)
{
    rs_expert_map *map = &layout->map;
    int32_t highest = RS_NO_EXPERT, given = settings->expert_count;
    for (size_t cell = 0; cell < rs_cell_count(map); cell++)
        highest = (int32_t)rs_max(highest, map->experts[cell]);
    if (given < 0 || given > RS_MOST_EXPERTS)
        return rs_fail(err, RS_ERR_USAGE, "the expert count must be from 1 to %d", RS_MOST_EXPERTS);
    if (given && given <= highest)
        return rs_fail(err, RS_ERR_USAGE, "%d experts are too few: %s has expert %d. Give at least %d", given,
                       source_of(map), highest, highest + 1);
    layout->expert_count = map->expert_count =
        given ? given : (int32_t)rs_max(map->expert_count, highest + 1);
    return true;
}

/* Where the count does not divide the columns, the first devices get one more. */
static bool deal_out(rs_arena *arena, const rs_expert_settings *settings, rs_expert_map *map, rs_error *err)
{
    int32_t devices = settings->device_count;
    if (settings->may_leave_devices_empty)
        devices = (int32_t)rs_min(devices, map->column_count);
    if (devices <= 0 || !map->column_count || map->ranks[0] != RS_NO_RANK)
        return true;
    if (devices > map->column_count)
        return rs_fail(err, RS_ERR_USAGE, "%d devices are too many for the %d columns of %s", devices,
                       map->column_count, source_of(map));
    map->ranks = rs_arena_alloc(arena, (size_t)map->column_count, sizeof *map->ranks);
    for (int32_t device = 0, column = 0; device < devices; device++)
        for (int32_t left = map->column_count / devices + (device < map->column_count % devices); left--;)
            map->ranks[column++] = device;
    return true;
}

bool rs_lay_out_experts(const rs_question *question, const rs_expert_map *map,
                        const rs_expert_settings *settings, rs_expert_layout *layout, rs_error *err)
{
    *layout = (rs_expert_layout){.map = *map};
    if (!place_layers(question->arena, settings, layout, err) || !count_experts(settings, layout, err) ||
        !deal_out(question->arena, settings, &layout->map, err))
        return false;
    layout->balance = rs_measure_balance(&layout->map);
    return true;
}

bool rs_view_experts(const rs_question *question, const rs_expert_maps *maps,
                     const rs_expert_settings *settings, rs_expert_layouts *layouts, rs_error *err)
{
    *layouts = (rs_expert_layouts){0};
    RS_EACH (const rs_expert_map, map, *maps) {
        rs_expert_layout layout;
        if (!rs_lay_out_experts(question, map, settings, &layout, err))
            return false;
        RS_PUSH(*layouts, layout);
    }
    return true;
}

const rs_expert_layout *rs_layout_before(const rs_expert_layouts *layouts, const rs_expert_layout *after)
{
    const rs_expert_layout *untold = NULL;
    if (after->map.version != RS_BALANCED)
        return NULL;
    RS_EACH (const rs_expert_layout, layout, *layouts) {
        if (layout->map.version != RS_UNBALANCED)
            continue;
        if (layout->map.pass == after->map.pass)
            return layout;
        if (!untold && (layout->map.pass == RS_UNTOLD_PASS || after->map.pass == RS_UNTOLD_PASS))
            untold = layout;
    }
    return untold;
}

void rs_expert_layout_free(rs_expert_layout *layout)
{
    rs_load_balance_free(&layout->balance);
}

void rs_expert_layouts_free(rs_expert_layouts *layouts)
{
    RS_EACH (rs_expert_layout, layout, *layouts)
        rs_expert_layout_free(layout);
    RS_FREE(*layouts);
}
