/* config.h: the model_gen_config.json that MindIE writes with a dump. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

#define RS_DUMP_CONFIG_NAME "model_gen_config.json"

/* What it does not tell is 0. */
typedef struct {
    const char *path;
    int32_t layers, experts;
    int32_t shared_devices; /* the first ranks, which serve the shared expert alone */
    const char *table;      /* the path of the one in force, on the machine that ran */
} rs_dump_config;

bool rs_read_dump_config(const char *path, rs_arena *arena, rs_dump_config *config, rs_error *err);
