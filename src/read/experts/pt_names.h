/* pt_names.h: the fixed list of Python names that a file may hold, and what each stands for here. */
#pragma once
#include "base/str.h"

#include <stdint.h>

typedef enum {
    RS_PT_DICT,         /* functions */
    RS_PT_WRAPPER,      /* stands for its first argument */
    RS_PT_TENSOR,       /* whose storage tells the type */
    RS_PT_TYPED_TENSOR, /* whose seventh argument does */
    RS_PT_UNSIGNED,     /* types of elements */
    RS_PT_SIGNED,
    RS_PT_FLOAT,
    RS_PT_FINITE_FLOAT,       /* has no infinity, and NaN is all ones */
    RS_PT_UNSIGNED_ZERO_FLOAT /* has no infinity, and NaN is in place of minus zero */
} rs_pt_meaning;

typedef struct {
    const char *module, *name;
    rs_pt_meaning meaning;
    uint8_t size, fraction_bits; /* of an element; 0 for a function */
} rs_pt_name;

/* NULL when it is not allowed. */
const rs_pt_name *rs_pt_find_name(rs_str module, rs_str name);
uint64_t rs_pt_bits(const char *bytes, size_t size, bool is_big_endian);
/* The number that the bits of an element stand for. */
double rs_pt_number(const rs_pt_name *type, uint64_t bits);
