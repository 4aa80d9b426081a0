/* datatype.h: the element types of -d and the operations of -o. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The integers come first, and the floating-point types of 8 bits last. */
typedef enum {
    RS_INT8,
    RS_INT16,
    RS_INT32,
    RS_INT64,
    RS_UINT8,
    RS_UINT16,
    RS_UINT32,
    RS_UINT64,
    RS_FP32,
    RS_FP64,
    RS_FP16,
    RS_BFP16,
    RS_FP8E5M2,
    RS_FP8E4M3,
    RS_FP8E8M0,
    RS_HIF8,
    RS_DATATYPE_COUNT
} rs_datatype_id;

/* Numbered as HCCL and NCCL do. */
typedef enum { RS_SUM, RS_PROD, RS_MAX, RS_MIN, RS_REDUCTION_COUNT } rs_reduction;

typedef struct {
    rs_datatype_id id;
    bool is_signed;
    const char *name;
    size_t width;
    int64_t exact; /* every whole number up to this one is held exactly, and without the top bit */
} rs_datatype;

extern const rs_datatype rs_datatypes[RS_DATATYPE_COUNT];
extern const char *const rs_reduction_names[RS_REDUCTION_COUNT];

/* `value` is at most `type->exact` in magnitude. In fp8e8m0, which has only powers of two, it is the
 * exponent. */
void rs_element_store(const rs_datatype *type, int64_t value, void *element);

enum { RS_ELEMENT_TEXT_SIZE = 64 };
/* Its value and its bits, for a message. */
void rs_element_show(const rs_datatype *type, const void *element, char text[RS_ELEMENT_TEXT_SIZE]);
