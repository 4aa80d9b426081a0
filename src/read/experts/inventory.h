/* inventory.h: all that the paths hold, read, but not yet put together. */
#pragma once
#include "read/experts/config.h"
#include "read/experts/files.h"
#include "read/experts/tensor_dumps.h"

/* A file of counts, or a table. */
typedef struct {
    rs_dump_file file;
    rs_dump_content content;
    rs_expert_map map;
    unsigned in_force; /* a bit for each pass whose config names this table */
    bool is_used;
} rs_dump_item;

typedef struct {
    rs_dump_files files;                   /* rank files are read later, when their table is known */
    rs_dump_config configs[RS_DECODE + 1]; /* of each pass */
    RS_VEC(rs_dump_item) items;
    rs_error doubt; /* why a file was not taken for counts; empty when there was none */
    bool doubts_named_file;
} rs_dump_inventory;

/* Free it even on failure. */
bool rs_take_inventory(const rs_strings *paths, const rs_real_paths *bounds, rs_arena *arena,
                       rs_dump_inventory *inventory, rs_log *log, rs_error *err);
/* The first one, or NULL. */
const rs_dump_file *rs_rank_file_of(const rs_dump_inventory *inventory, rs_pass_kind pass);
bool rs_has_any_counts(const rs_dump_inventory *all);
void rs_dump_inventory_free(rs_dump_inventory *inventory);
