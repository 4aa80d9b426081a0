/* small_float.h: the floating-point types that C lacks. Rounding is to the nearest, and ties go to even. */
#pragma once
#include "collective/datatype.h"

#include <math.h>
#include <string.h>

static inline uint32_t rs_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float rs_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Shifts right by `places`, rounding. */
static inline uint32_t rs_round_off(uint32_t bits, unsigned places)
{
    return (bits + (1U << (places - 1)) - 1 + (bits >> places & 1)) >> places;
}

static inline float rs_bfp16_value(uint16_t code)
{
    return rs_float_of_bits((uint32_t)code << 16);
}

static inline uint16_t rs_bfp16_code(float value)
{
    return isnan(value) ? 0x7fc0 : (uint16_t)rs_round_off(rs_float_bits(value), 16);
}

/* Scaling by the difference of the two biases also serves the subnormal numbers. */
static inline float rs_fp16_value(uint16_t code)
{
    uint32_t magnitude = (code & 0x7fffU) << 13, sign = (code & 0x8000U) << 16;
    if ((code & 0x7c00) == 0x7c00)
        return rs_float_of_bits(sign | 0x7f800000 | magnitude);
    return rs_float_of_bits(sign | magnitude) * 0x1p112F;
}

static inline uint16_t rs_fp16_code(float value)
{
    float magnitude = fabsf(value);
    uint32_t sign = rs_float_bits(value) >> 16 & 0x8000;
    if (!(magnitude < 65520))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    /* Next to 0.5, a float's last place is worth the smallest fp16, so the addition rounds. */
    if (magnitude < 0x1p-14F)
        return (uint16_t)(sign | (rs_float_bits(magnitude + 0.5F) - rs_float_bits(0.5F)));
    return (uint16_t)(sign | rs_round_off(rs_float_bits(magnitude) - (112U << 23), 13));
}

/* For the four types of 8 bits. What is too large becomes the largest finite value. */
float rs_float8_value(rs_datatype_id type, uint8_t code);
uint8_t rs_float8_code(rs_datatype_id type, float value);
