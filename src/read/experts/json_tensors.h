/* json_tensors.h: SGLang's expert map in JSON, as the tensors that its .pt form has. */
#pragma once
#include "read/experts/pt.h"

/* As rs_read_pt, for the members logical_count and physical_to_logical_map. */
bool rs_read_json_tensors(const char *path, rs_arena *arena, rs_tensors *tensors, rs_error *err);
