#include "view/experts.h"

enum { USUAL_HOTTEST = 20 };

static int scale_of(const rs_expert_map *map)
{
    return map->version == RS_FROM_PROFILE ? 3 : 0;
}

static void put_load(rs_json_writer *out, const char *key, const rs_expert_map *map, double load)
{
    rs_put_decimal(out, key, rs_whole(load), scale_of(map));
}

static void put_layers(rs_json_writer *out, const rs_expert_layout *layout)
{
    static const rs_layer_balance empty = {NAN, NAN, NAN, NAN, RS_NO_RANK, RS_NO_EXPERT};
    rs_put_array(out, "layers");
    for (int32_t layer = 0; layer < layout->layer_count; layer++) {
        int32_t row = layout->layers[layer].moe_layer;
        const rs_layer_balance *balance = row == RS_NO_MOE_LAYER ? &empty : &layout->balance.layers[row];
        rs_put_object(out, NULL);
        rs_put_int(out, "layer", layer);
        rs_put_index(out, "moe_layer", row);
        rs_put_bool(out, "dense", layout->layers[layer].is_dense);
        rs_put_real(out, "imbalance", balance->imbalance);
        put_load(out, "max_load", &layout->map, balance->max_load);
        rs_put_real(out, "mean_load", balance->mean_load / (scale_of(&layout->map) ? 1000 : 1));
        rs_put_index(out, "busiest_rank", balance->busiest_rank);
        rs_put_real(out, "expert_skew", balance->expert_skew);
        rs_put_index(out, "hottest_expert", balance->hottest_expert);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_experts(rs_json_writer *out, const char *key, const rs_question *question,
                        const rs_expert_layout *layout, const rs_expert_loads *experts)
{
    size_t most = question->top == RS_TOP_UNSET ? USUAL_HOTTEST : question->top;
    rs_put_array(out, key);
    for (size_t i = 0; i < experts->count && i < most; i++) {
        const rs_expert_load *expert = &experts->at[i];
        rs_put_object(out, NULL);
        rs_put_int(out, "layer", layout->layer_of_row[expert->row]);
        rs_put_int(out, "expert", expert->expert);
        rs_put_int(out, "copies", expert->copies);
        rs_put_index(out, "rank", expert->rank);
        put_load(out, "visits", &layout->map, expert->visits);
        rs_put_real(out, "times_mean", expert->times_mean);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_devices(rs_json_writer *out, const rs_question *question, const rs_expert_layout *layout)
{
    rs_put_array(out, "hottest_devices");
    for (size_t i = 0; i < rs_question_limit(question, layout->balance.devices.count); i++) {
        const rs_device_load *device = &layout->balance.devices.at[i];
        rs_put_object(out, NULL);
        rs_put_int(out, "rank", device->rank);
        rs_put_int(out, "slots", device->slots);
        put_load(out, "visits", &layout->map, device->visits);
        rs_put_real(out, "times_mean", device->times_mean);
        rs_put_int(out, "busiest_in_layers", device->busiest_in);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

static void put_shape(rs_json_writer *out, const rs_question *question, const rs_expert_layout *layout)
{
    rs_put_int(out, "layer_count", layout->layer_count);
    rs_put_array(out, "dense_layers");
    for (int32_t layer = 0; layer < layout->layer_count; layer++)
        if (layout->layers[layer].is_dense)
            rs_put_int(out, NULL, layer);
    rs_put_array_end(out);
    rs_put_int(out, "moe_layer_count", layout->map.row_count);
    rs_put_int(out, "expert_count", layout->expert_count ? layout->expert_count : RS_UNKNOWN);
    rs_put_int(out, "column_count", layout->map.column_count);
    rs_put_int(out, "rank_count", layout->balance.rank_count ? layout->balance.rank_count : RS_UNKNOWN);
    rs_rank_list missing = rs_rank_list_of(question->arena, &layout->balance.missing_ranks);
    rs_put_ranks(out, "missing_ranks", &missing);
}

void rs_put_expert_map(rs_json_writer *out, const rs_question *question, const rs_expert_layout *layout)
{
    const rs_expert_map *map = &layout->map;
    const rs_load_balance *balance = &layout->balance;
    rs_put_string(out, "stage", rs_pass_names[map->pass]);
    rs_put_string(out, "version", rs_load_version_names[map->version]);
    rs_put_string(out, "unit", scale_of(map) ? "us" : "tokens");
    rs_put_array(out, "paths");
    RS_EACH (const char *const, path, map->paths)
        rs_put_string(out, NULL, *path);
    rs_put_array_end(out);
    put_shape(out, question, layout);
    rs_put_string(out, "headline", rs_expert_headline(question, layout));
    rs_put_array(out, "caveats");
    for (const char *const *caveat = rs_expert_caveats(question, layout); *caveat; caveat++)
        rs_put_string(out, NULL, *caveat);
    rs_put_array_end(out);
    rs_put_real(out, "imbalance", balance->imbalance);
    rs_put_real(out, "expert_skew", balance->expert_skew);
    put_load(out, "total_visits", map, balance->visits);
    rs_put_int(out, "most_copies", balance->most_copies ? balance->most_copies : RS_UNKNOWN);
    rs_put_index(out, "padded_index", balance->padded_column);
    rs_put_real(out, "padded_share", balance->padded_share);
    put_layers(out, layout);
    put_experts(out, "hottest_experts", question, layout, &balance->hottest);
    put_devices(out, question, layout);
    rs_put_int(out, "idle_expert_count", balance->hottest.count ? (int64_t)balance->idle.count : RS_UNKNOWN);
    put_experts(out, "idle_experts", question, layout, &balance->idle);
}

void rs_put_expert_columns(rs_json_writer *out, const rs_expert_layout *layout)
{
    const rs_expert_map *map = &layout->map;
    size_t cells = rs_cell_count(map);
    rs_put_array(out, "ranks");
    for (int32_t column = 0; column < map->column_count; column++)
        rs_put_index(out, NULL, map->ranks[column]);
    rs_put_array_end(out);
    rs_put_array(out, "experts");
    for (size_t cell = 0; cell < cells; cell++)
        rs_put_index(out, NULL, map->experts[cell]);
    rs_put_array_end(out);
    rs_put_array(out, "visits");
    for (size_t cell = 0; cell < cells; cell++)
        rs_put_decimal(out, NULL, map->visits[cell], scale_of(map));
    rs_put_array_end(out);
}

static void put_cells(rs_json_writer *out, const rs_expert_layout *layout)
{
    const rs_expert_map *map = &layout->map;
    rs_put_array(out, "cells");
    for (int32_t layer = 0; layer < layout->layer_count; layer++) {
        int32_t row = layout->layers[layer].moe_layer;
        for (int32_t column = 0; column < map->column_count; column++) {
            int64_t cell = (int64_t)row * map->column_count + column;
            rs_put_object(out, NULL);
            rs_put_int(out, "layer", layer);
            rs_put_int(out, "index", column);
            rs_put_index(out, "expert", row == RS_NO_MOE_LAYER ? RS_NO_EXPERT : map->experts[cell]);
            rs_put_index(out, "rank", map->ranks[column]);
            rs_put_decimal(out, "visits", row == RS_NO_MOE_LAYER ? RS_UNKNOWN : map->visits[cell],
                           scale_of(map));
            rs_put_object_end(out);
        }
    }
    rs_put_array_end(out);
}

/* `balancing`: before against after, for each pass that has both. */
static void put_balancing(rs_json_writer *out, const rs_question *question, const rs_expert_layouts *layouts)
{
    rs_put_array(out, "balancing");
    RS_EACH (const rs_expert_layout, after, *layouts) {
        const rs_expert_layout *before = rs_layout_before(layouts, after);
        if (!before)
            continue;
        rs_put_object(out, NULL);
        rs_put_string(out, "stage", rs_pass_names[after->map.pass ? after->map.pass : before->map.pass]);
        rs_put_real(out, "imbalance_before", before->balance.imbalance);
        rs_put_real(out, "imbalance_after", after->balance.imbalance);
        rs_put_string(out, "headline", rs_balancing_headline(question, before, after));
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
}

void rs_put_experts(rs_json_writer *out, const rs_question *question, const rs_expert_layouts *layouts)
{
    rs_put_real(out, "imbalance", layouts->at[0].balance.imbalance);
    put_balancing(out, question, layouts);
    put_layers(out, &layouts->at[0]);
    rs_put_array(out, "maps");
    RS_EACH (const rs_expert_layout, layout, *layouts) {
        rs_put_object(out, NULL);
        rs_put_expert_map(out, question, layout);
        rs_put_object_end(out);
    }
    rs_put_array_end(out);
    put_cells(out, &layouts->at[0]);
}
