#include "collective/small_float.h"

#include "base/sort.h"

static float e4m3_magnitude(unsigned code)
{
    int exponent = (int)(code >> 3), fraction = (int)(code & 7);
    if (code == 0x7f)
        return NAN;
    return exponent ? ldexpf((float)(8 + fraction), exponent - 10) : ldexpf((float)fraction, -9);
}

/* A prefix tells how many bits the exponent has. Its first is its sign, and a 1 is hidden after that. */
static float hif8_magnitude(unsigned code)
{
    if (code == 0x6f)
        return INFINITY;
    if (code < 0x08)
        return code ? ldexpf(1, (int)code - 23) : 0;
    unsigned exponent_bits = code >= 0x60 ? 4 : code >= 0x40 ? 3 : code >= 0x20 ? 2 : code >= 0x10 ? 1 : 0;
    unsigned fraction_bits = exponent_bits > 2 ? 5 - exponent_bits : 3;
    int exponent = 0;
    if (exponent_bits) {
        unsigned field = code >> fraction_bits, hidden = 1U << (exponent_bits - 1);
        exponent = (int)(hidden | (field & (hidden - 1))) * (field & hidden ? -1 : 1);
    }
    unsigned one = 1U << fraction_bits;
    return ldexpf((float)(one | (code & (one - 1))), exponent - (int)fraction_bits);
}

float rs_float8_value(rs_datatype_id type, uint8_t code)
{
    if (type == RS_FP8E5M2)
        return rs_fp16_value((uint16_t)(code << 8));
    if (type == RS_FP8E8M0)
        return code == 0xff ? NAN : ldexpf(1, code - 127);
    if (type == RS_HIF8 && code == 0x80)
        return NAN;
    float magnitude = type == RS_HIF8 ? hif8_magnitude(code & 0x7fU) : e4m3_magnitude(code & 0x7fU);
    return code & 0x80 ? -magnitude : magnitude;
}

typedef struct {
    float value;
    uint8_t code;
} rung;

/* A type's finite values in rising order, with one zero. */
typedef struct {
    rung rungs[256];
    size_t count;
    uint8_t nan;
} ladder;

static int by_value(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rung *)a)->value, ((const rung *)b)->value);
}

static const ladder *ladder_of(rs_datatype_id type)
{
    static ladder ladders[RS_DATATYPE_COUNT - RS_FP8E5M2];
    ladder *found = &ladders[type - RS_FP8E5M2];
    if (found->count)
        return found;
    for (unsigned code = 0; code < 256; code++) {
        float value = rs_float8_value(type, (uint8_t)code);
        if (isnan(value))
            found->nan = (uint8_t)code;
        else if (isfinite(value) && (value != 0 || code == 0))
            found->rungs[found->count++] = (rung){value, (uint8_t)code};
    }
    rs_sort(found->rungs, found->count, sizeof(rung), by_value, NULL);
    return found;
}

uint8_t rs_float8_code(rs_datatype_id type, float value)
{
    const ladder *steps = ladder_of(type);
    if (isnan(value))
        return steps->nan;
    size_t below =
        rs_count_before(steps->rungs, steps->count, sizeof(rung), &(rung){.value = value}, by_value);
    if (below == 0 || below == steps->count)
        return steps->rungs[below ? below - 1 : 0].code;
    const rung *low = &steps->rungs[below - 1], *high = low + 1;
    float down = value - low->value, up = high->value - value;
    /* hif8 alone rounds ties away from zero. */
    bool ties_down = type == RS_HIF8 ? value < 0 : low->code % 2 == 0;
    return down < up || (down == up && ties_down) ? low->code : high->code;
}
