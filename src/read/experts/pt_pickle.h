/* pt_pickle.h: a pickle of protocol 2 to 4 as a graph of plain values. A call is noted, and never made. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "read/experts/pt_names.h"

typedef enum {
    RS_PICKLED_NONE,
    RS_PICKLED_NUMBER,
    RS_PICKLED_TEXT,
    RS_PICKLED_NAME,
    RS_PICKLED_LIST,    /* or a tuple */
    RS_PICKLED_DICT,    /* its items are keys and values in turn */
    RS_PICKLED_STORAGE, /* its items are those of the persistent id */
    RS_PICKLED_TENSOR   /* its items are the arguments of `name` */
} rs_pickled_kind;

/* Values may be shared, and may hold themselves. */
typedef struct rs_pickled {
    rs_pickled_kind kind;
    uint32_t count, capacity;
    struct rs_pickled **items;
    union {
        double number;
        rs_str text;
        const rs_pt_name *name;
    };
} rs_pickled;

/* The values are in `arena`, and point into `bytes`. NULL on failure. */
const rs_pickled *rs_unpickle(rs_str bytes, rs_arena *arena, rs_error *err);
