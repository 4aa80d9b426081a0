#include "collective/datatype.h"

#include "collective/small_float.h"

#include <inttypes.h>
#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the first bytes of a wider word");

const rs_datatype rs_datatypes[RS_DATATYPE_COUNT] = {
    {RS_INT8, true, "int8", 1, INT8_MAX},
    {RS_INT16, true, "int16", 2, INT16_MAX},
    {RS_INT32, true, "int32", 4, INT32_MAX},
    {RS_INT64, true, "int64", 8, INT64_MAX / 2},
    {RS_UINT8, false, "uint8", 1, INT8_MAX},
    {RS_UINT16, false, "uint16", 2, INT16_MAX},
    {RS_UINT32, false, "uint32", 4, INT32_MAX},
    {RS_UINT64, false, "uint64", 8, INT64_MAX / 2},
    {RS_FP32, true, "fp32", 4, INT64_C(1) << 24},
    {RS_FP64, true, "fp64", 8, INT64_C(1) << 53},
    {RS_FP16, true, "fp16", 2, 2048},
    {RS_BFP16, true, "bfp16", 2, 256},
    {RS_FP8E5M2, true, "fp8e5m2", 1, 8},
    {RS_FP8E4M3, true, "fp8e4m3", 1, 16},
    {RS_FP8E8M0, true, "fp8e8m0", 1, 64},
    {RS_HIF8, true, "hif8", 1, 16},
};

const char *const rs_reduction_names[RS_REDUCTION_COUNT] = {"sum", "prod", "max", "min"};

/* Finding a code is a search, and a table asks for the same few thousands of times. */
static uint8_t float8_bits(rs_datatype_id type, int64_t value)
{
    enum { LARGEST = 16 };
    static uint8_t codes[RS_DATATYPE_COUNT][2 * LARGEST + 1];
    uint8_t *code = &codes[type][value + LARGEST];
    if (!*code && value)
        *code = rs_float8_code(type, (float)value);
    return *code;
}

static uint64_t bits_of(rs_datatype_id type, int64_t value)
{
    uint64_t bits;
    switch (type) {
    case RS_FP64:
        memcpy(&bits, &(double){(double)value}, sizeof bits);
        return bits;
    case RS_FP32:
        return rs_float_bits((float)value);
    case RS_FP16:
        return rs_fp16_code((float)value);
    case RS_BFP16:
        return rs_bfp16_code((float)value);
    case RS_FP8E8M0:
        return (uint64_t)(value + 127);
    default:
        return type < RS_FP32 ? (uint64_t)value : float8_bits(type, value);
    }
}

void rs_element_store(const rs_datatype *type, int64_t value, void *element)
{
    uint64_t bits = bits_of(type->id, value);
    memcpy(element, &bits, type->width);
}

static double real_of(rs_datatype_id type, uint64_t bits)
{
    double value;
    switch (type) {
    case RS_FP64:
        memcpy(&value, &bits, sizeof value);
        return value;
    case RS_FP32:
        return rs_float_of_bits((uint32_t)bits);
    case RS_FP16:
        return rs_fp16_value((uint16_t)bits);
    case RS_BFP16:
        return rs_bfp16_value((uint16_t)bits);
    default:
        return rs_float8_value(type, (uint8_t)bits);
    }
}

void rs_element_show(const rs_datatype *type, const void *element, char text[RS_ELEMENT_TEXT_SIZE])
{
    uint64_t bits = 0, top = UINT64_C(1) << (8 * type->width - 1);
    memcpy(&bits, element, type->width);
    int used;
    if (type->id >= RS_FP32)
        used = snprintf(text, RS_ELEMENT_TEXT_SIZE, "%.*g", type->id == RS_FP64 ? 17 : 9,
                        real_of(type->id, bits));
    else if (type->is_signed)
        used = snprintf(text, RS_ELEMENT_TEXT_SIZE, "%" PRId64, (int64_t)((bits ^ top) - top));
    else
        used = snprintf(text, RS_ELEMENT_TEXT_SIZE, "%" PRIu64, bits);
    snprintf(text + used, RS_ELEMENT_TEXT_SIZE - (size_t)used, " (0x%0*" PRIx64 ")", 2 * (int)type->width,
             bits);
}
