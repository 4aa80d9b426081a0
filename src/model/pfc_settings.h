/* pfc_settings.h: when a switch pauses a neighbour. */
#pragma once
#include <math.h>

/* Each is NaN where it was not given. */
typedef struct {
    double xoff_bytes, xon_bytes; /* of one ingress */
    double delay_ns;              /* from crossing a threshold until the neighbour reacts */
} rs_pfc_settings;

#define RS_PFC_UNSET ((rs_pfc_settings){NAN, NAN, NAN})
