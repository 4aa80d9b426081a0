/* topology.h: what files say of where the ranks run, and of how cards and switches are cabled. */
#pragma once
#include "base/arena.h"
#include "model/pfc_settings.h"

typedef enum { RS_ONE_SWITCH, RS_RAIL_LAYOUT, RS_PER_SERVER_LAYOUT } rs_assumed_layout;

/* Zero-initialised it knows nothing. */
typedef struct {
    bool has_pfc;
    rs_pfc_settings pfc;
    rs_arena arena;
} rs_topology;
