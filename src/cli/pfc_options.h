/* pfc_options.h: the options of `ringside pfc`, as typed: their units can only be judged together. */
#pragma once
#include "read/request.h"

typedef struct {
    rs_strings senders;
    const char *bandwidth, *sender_rate, *drain;
    const char *buffer, *watermark, *xon, *delay, *serve;
    bool no_pfc;
    size_t most_events;
} rs_pfc_options;

static inline void rs_pfc_options_free(rs_pfc_options *options)
{
    RS_FREE(options->senders);
}
