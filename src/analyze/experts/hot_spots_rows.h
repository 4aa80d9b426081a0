/* hot_spots_rows.h: one rank's time in grouped matrix products, by row of the map. */
#pragma once
#include "model/cluster.h"
#include "model/experts.h"

typedef struct {
    RS_VEC(int64_t) times_ns; /* summed over the laps; RS_UNKNOWN for a row without such a kernel */
    size_t laps, dropped;     /* the passes or steps that were summed, and those that were not whole */
} rs_row_times;

/* A row for each layer of the model, by MindIE's marks. */
rs_row_times rs_times_by_layer(const rs_rank *rank, rs_pass_kind pass);
/* A row for each stretch of a step between two exchanges of tokens that has such kernels. */
rs_row_times rs_times_by_stretch(const rs_rank *rank);
