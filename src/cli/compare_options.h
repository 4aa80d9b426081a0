/* compare_options.h: the options that only `ringside compare` takes. */
#pragma once
#include "analyze/selection.h"

typedef struct {
    bool markdown, has_limit, has_baseline_steps;
    double limit; /* a fraction of the baseline's step */
    rs_selection baseline_steps;
    const char *baseline_strategy, *baseline_order; /* as typed */
} rs_compare_options;
