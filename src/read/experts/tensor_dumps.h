/* tensor_dumps.h: what the tensors of SGLang and vllm-ascend mean, from a .pt file or from JSON. */
#pragma once
#include "base/log.h"
#include "model/experts.h"

typedef enum {
    RS_HOLDS_PLACEMENT,
    RS_HOLDS_MOE_LAYERS, /* counts */
    RS_HOLDS_ALL_LAYERS  /* the same, with rows of zeros for dense layers */
} rs_dump_content;

/* It fails with RS_ERR_ABSENT when the tensors are of something else. The map keeps `path`. */
bool rs_read_tensor_dump(const char *path, bool is_json, rs_expert_map *map, rs_dump_content *content,
                         rs_log *log, rs_error *err);
