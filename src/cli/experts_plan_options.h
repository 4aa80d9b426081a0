/* experts_plan_options.h: the options of `experts --plan`. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A count is 0 when not given. */
typedef struct {
    bool is_wanted;
    int32_t slots, devices, nodes, groups;
} rs_experts_plan_options;
