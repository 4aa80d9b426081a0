/* deployment.h: the JSON table of MindIE and vllm-ascend that says which expert lies in which slot. */
#pragma once
#include "model/experts.h"
#include "read/experts/config.h"

/* A map without counts, which keeps `path`. The config tells the shared expert from the routed ones. */
bool rs_read_deployment(const char *path, const rs_dump_config *config, rs_expert_map *table, rs_error *err);
