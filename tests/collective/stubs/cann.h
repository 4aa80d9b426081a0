/* cann.h: what the three Ascend libraries know of each other. */
#pragma once
#include "sim.h"

typedef struct {
    bool is_initialised, is_profiling;
    void *checked_stream; /* the one that stops on a failure */
} cann_state;

extern cann_state cann;

const char *aclrtGetSocName(void);
bool cann_soc_starts(const char *prefix);
