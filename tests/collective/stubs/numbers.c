/* numbers.c: reduces elements of any type, on a little-endian host. Each step is rounded to the type. */
#include "sim.h"

#include <math.h>
#include <string.h>

static int bias_of(sim_type type)
{
    int exponent_bits = 8 * (int)type.width - 1 - type.fraction_bits;
    return (1 << (exponent_bits - 1)) - 1;
}

/* Infinities and NaN read as large numbers, which is as wrong. */
static double real_of(sim_type type, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << (8 * type.width - 1), one = UINT64_C(1) << type.fraction_bits;
    int exponent = (int)((bits & ~sign) >> type.fraction_bits);
    uint64_t digits = (bits & (one - 1)) | (exponent ? one : 0);
    double value = ldexp((double)digits, (exponent ? exponent : 1) - bias_of(type) - type.fraction_bits);
    return bits & sign ? -value : value;
}

static uint64_t bits_of(sim_type type, double value)
{
    int exponent = value == 0 ? 1 : (int)fmax(1, ilogb(value) + bias_of(type));
    uint64_t digits = (uint64_t)rint(ldexp(fabs(value), type.fraction_bits - exponent + bias_of(type)));
    uint64_t sign = signbit(value) ? UINT64_C(1) << (8 * type.width - 1) : 0;
    return sign | (((uint64_t)(exponent - 1) << type.fraction_bits) + digits);
}

static uint64_t combine(sim_type type, int op, uint64_t a, uint64_t b)
{
    bool is_real = type.kind == 'f';
    double x = is_real ? real_of(type, a) : 0, y = is_real ? real_of(type, b) : 0;
    if (op == SIM_SUM)
        return is_real ? bits_of(type, x + y) : a + b;
    if (op == SIM_PROD)
        return is_real ? bits_of(type, x * y) : a * b;
    uint64_t sign = type.kind == 'i' ? UINT64_C(1) << (8 * type.width - 1) : 0;
    bool is_less = is_real ? x < y : (a ^ sign) < (b ^ sign);
    return is_less == (op == SIM_MIN) ? a : b;
}

void sim_reduce(sim_type type, int op, const char *from, char *into, size_t bytes)
{
    REQUIRE(op >= SIM_SUM && op <= SIM_MIN && type.width >= 1 && type.width <= 8);
    for (size_t at = 0; at < bytes; at += type.width) {
        uint64_t a = 0, b = 0;
        memcpy(&a, from + at, type.width);
        memcpy(&b, into + at, type.width);
        uint64_t result = combine(type, op, a, b);
        memcpy(into + at, &result, type.width);
    }
}
