/* experts_options.h: the options that name and describe dumps of expert load. */
#pragma once
#include "read/request.h"
#include "view/experts.h"

typedef struct {
    rs_strings unbalanced, balanced;
    rs_pass_kind pass; /* untold for all */
    rs_expert_settings settings;
} rs_experts_options;

static inline void rs_experts_options_free(rs_experts_options *options)
{
    RS_FREE(options->unbalanced);
    RS_FREE(options->balanced);
    RS_FREE(options->settings.dense_layers);
}
