/* pt.h: the tensors in a file of torch.save, read as data. Nothing in it is executed. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

enum { RS_MOST_DIMENSIONS = 8 };

typedef struct {
    const char *name; /* its keys and indexes, as in "records/3/counts"; empty when it is the whole file */
    size_t dimension_count; /* 0 for a plain number */
    int64_t shape[RS_MOST_DIMENSIONS];
    const double *values; /* with the last dimension running fastest */
} rs_tensor;

typedef RS_VEC(rs_tensor) rs_tensors;

/* Lists of numbers, nested evenly, count as one tensor. Names and values go to `arena`. Errors name the file.
 */
bool rs_read_pt(const char *path, rs_arena *arena, rs_tensors *tensors, rs_error *err);
