/* experts.h: the load of a mixture of experts, by layer and slot. A *slot* is one copy of an expert on one
 * device. */
#pragma once
#include "model/rank_list.h"

typedef enum { RS_UNTOLD_PASS, RS_PREFILL, RS_DECODE } rs_pass_kind; /* "stage" to the user */
typedef enum { RS_FROM_PROFILE, RS_UNBALANCED, RS_BALANCED } rs_load_version;

/* NULL for the untold pass. */
static const char *const rs_pass_names[] = {[RS_PREFILL] = "prefill", [RS_DECODE] = "decode"};
static const char *const rs_load_version_names[] = {"profiling", "unbalanced", "balanced"};

enum { RS_NO_EXPERT = -1 }; /* also of a slot that serves the shared expert, which no router chooses */
enum { RS_MOST_LAYERS = 1024, RS_MOST_EXPERTS = 1 << 16, RS_MOST_EXPERT_CELLS = 1 << 22 };

/* Rows are the MoE layers alone. Columns are slots; in a profile's map they are ranks, and where a file has
 * the load of logical experts they are those. */
typedef struct {
    rs_pass_kind pass;
    rs_load_version version;
    RS_VEC(const char *) paths;
    int32_t row_count, column_count;
    int32_t expert_count, layer_count; /* of the model; 0 when the files do not tell */
    rs_ranks dense_layers;             /* as far as the files tell */
    int32_t *ranks;                    /* of each column; RS_NO_RANK when unknown */
    int32_t *experts;                  /* row after row; may be RS_NO_EXPERT */
    int64_t *visits;                   /* the same: tokens, or a profile's nanoseconds; may be unknown */
} rs_expert_map;

typedef RS_VEC(rs_expert_map) rs_expert_maps;

/* With every rank, expert and count unknown. */
rs_expert_map rs_expert_map_new(int32_t row_count, int32_t column_count);
/* A new map with the ranks and experts of `table`, but no paths and no counts. */
rs_expert_map rs_expert_map_placement(const rs_expert_map *table);
void rs_expert_map_free(rs_expert_map *map);
void rs_expert_maps_free(rs_expert_maps *maps);

/* Where a profile marks no layers, a row is the stretch of a step from a dispatch to its combine. */
static inline bool rs_rows_are_stretches(const rs_expert_map *map)
{
    return map->version == RS_FROM_PROFILE && map->pass == RS_UNTOLD_PASS;
}

static inline size_t rs_cell_count(const rs_expert_map *map)
{
    return (size_t)map->row_count * (size_t)map->column_count;
}
