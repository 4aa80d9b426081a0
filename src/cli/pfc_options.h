/* pfc_options.h: the options of `ringside pfc`. */
#pragma once
#include "read/request.h"

typedef struct {
    rs_strings senders; /* as typed */
} rs_pfc_options;

static inline void rs_pfc_options_free(rs_pfc_options *options)
{
    RS_FREE(options->senders);
}
