/* experts.h: maps of expert load, laid out on all layers of the model, with their figures. The question
 * needs an arena and a language, but no cluster. */
#pragma once
#include "analyze/experts/balance.h"
#include "view/document.h"

/* What the user says of the model. Zero-initialised, all comes from the files. */
typedef struct {
    int32_t layer_count, expert_count; /* 0 when unset */
    int32_t device_count;              /* to deal columns out to, in order, where the files name no ranks */
    bool may_leave_devices_empty;      /* as a plan has copies for them */
    bool has_dense_layers;             /* so that an empty list can be given */
    rs_ranks dense_layers;             /* a set, as rs_parse_list makes it; the caller frees it */
} rs_expert_settings;

enum { RS_NO_MOE_LAYER = -1 };

typedef struct {
    int32_t moe_layer; /* the map's row; none for a dense layer, and for those past the last row */
    bool is_dense;
} rs_model_layer;

/* It lasts as long as the map and the question's arena. */
typedef struct {
    rs_expert_map map;                 /* a shallow copy, with the ranks that `device_count` dealt */
    int32_t layer_count, expert_count; /* the latter is 0 when nothing tells */
    rs_model_layer *layers;
    int32_t *layer_of_row;
    rs_load_balance balance;
} rs_expert_layout;

typedef RS_VEC(rs_expert_layout) rs_expert_layouts;

/* These fail with RS_ERR_USAGE when the settings do not fit a map. Free the result either way. */
bool rs_lay_out_experts(const rs_question *question, const rs_expert_map *map,
                        const rs_expert_settings *settings, rs_expert_layout *layout, rs_error *err);
bool rs_view_experts(const rs_question *question, const rs_expert_maps *maps,
                     const rs_expert_settings *settings, rs_expert_layouts *layouts, rs_error *err);
void rs_expert_layout_free(rs_expert_layout *layout);
void rs_expert_layouts_free(rs_expert_layouts *layouts);

/* The map of the same pass before balancing, when `after` is a balanced one; else NULL. */
const rs_expert_layout *rs_layout_before(const rs_expert_layouts *layouts, const rs_expert_layout *after);
/* The answer in a sentence or two. */
const char *rs_expert_headline(const rs_question *question, const rs_expert_layout *layout);
const char *rs_balancing_headline(const rs_question *question, const rs_expert_layout *before,
                                  const rs_expert_layout *after);
/* What to bear in mind: missing ranks, likely padding. It ends in NULL. */
const char *const *rs_expert_caveats(const rs_question *question, const rs_expert_layout *layout);

/* These write members of the current object. A profile's times are in microseconds. */

/* An item of `maps`: stage, version, unit, paths, layer_count, dense_layers, moe_layer_count, expert_count,
 * column_count, rank_count, missing_ranks, headline, caveats, imbalance, expert_skew, layers,
 * hottest_experts, hottest_devices, idle_experts and more; docs/experts.md has all. */
void rs_put_expert_map(rs_json_writer *out, const rs_question *question, const rs_expert_layout *layout);
/* For the page: `ranks` by column; `experts` and `visits` by MoE layer, then column. The `moe_layer` of an
 * item of `layers` is its row in them. */
void rs_put_expert_columns(rs_json_writer *out, const rs_expert_layout *layout);
/* The document of `ringside experts`, but for `plan`. There must be a map. */
void rs_put_experts(rs_json_writer *out, const rs_question *question, const rs_expert_layouts *layouts);
