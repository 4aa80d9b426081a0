#include "read/experts/pt_names.h"

#include "base/memory.h"

#include <math.h>

static const rs_pt_name allowed[] = {
    {"collections", "OrderedDict", RS_PT_DICT, 0, 0},
    {"torch", "Size", RS_PT_WRAPPER, 0, 0},
    {"torch._utils", "_rebuild_parameter", RS_PT_WRAPPER, 0, 0},
    {"torch._utils", "_rebuild_tensor_v2", RS_PT_TENSOR, 0, 0},
    {"torch._utils", "_rebuild_tensor_v3", RS_PT_TYPED_TENSOR, 0, 0},
    {"torch_npu.utils.storage", "_rebuild_npu_tensor", RS_PT_TENSOR, 0, 0},
    {"torch_npu.npu._format", "Format", RS_PT_WRAPPER, 0, 0},
    {"torch.storage", "UntypedStorage", RS_PT_UNSIGNED, 1, 0},
    {"torch", "BoolStorage", RS_PT_UNSIGNED, 1, 0},
    {"torch", "ByteStorage", RS_PT_UNSIGNED, 1, 0},
    {"torch", "uint16", RS_PT_UNSIGNED, 2, 0},
    {"torch", "uint32", RS_PT_UNSIGNED, 4, 0},
    {"torch", "uint64", RS_PT_UNSIGNED, 8, 0},
    {"torch", "CharStorage", RS_PT_SIGNED, 1, 0},
    {"torch", "ShortStorage", RS_PT_SIGNED, 2, 0},
    {"torch", "IntStorage", RS_PT_SIGNED, 4, 0},
    {"torch", "LongStorage", RS_PT_SIGNED, 8, 0},
    {"torch", "float8_e5m2", RS_PT_FLOAT, 1, 2},
    {"torch", "float8_e4m3fn", RS_PT_FINITE_FLOAT, 1, 3},
    {"torch", "float8_e5m2fnuz", RS_PT_UNSIGNED_ZERO_FLOAT, 1, 2},
    {"torch", "float8_e4m3fnuz", RS_PT_UNSIGNED_ZERO_FLOAT, 1, 3},
    {"torch", "BFloat16Storage", RS_PT_FLOAT, 2, 7},
    {"torch", "HalfStorage", RS_PT_FLOAT, 2, 10},
    {"torch", "FloatStorage", RS_PT_FLOAT, 4, 23},
    {"torch", "DoubleStorage", RS_PT_FLOAT, 8, 52},
};

const rs_pt_name *rs_pt_find_name(rs_str module, rs_str name)
{
    for (size_t i = 0; i < RS_COUNT(allowed); i++)
        if (rs_str_is(module, allowed[i].module) && rs_str_is(name, allowed[i].name))
            return &allowed[i];
    return NULL;
}

uint64_t rs_pt_bits(const char *bytes, size_t size, bool is_big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | (uint8_t)bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

static double float_magnitude(const rs_pt_name *type, uint64_t bits, uint64_t all_ones)
{
    uint64_t one = UINT64_C(1) << type->fraction_bits, fraction = bits & (one - 1);
    int exponent = (int)(bits >> type->fraction_bits), top = (int)(all_ones >> type->fraction_bits);
    if (type->meaning == RS_PT_FLOAT && exponent == top)
        return fraction ? NAN : INFINITY;
    if (type->meaning == RS_PT_FINITE_FLOAT && bits == all_ones)
        return NAN;
    int bias = top / 2 + (type->meaning == RS_PT_UNSIGNED_ZERO_FLOAT) + type->fraction_bits;
    return exponent ? ldexp((double)(one | fraction), exponent - bias) : ldexp((double)fraction, 1 - bias);
}

double rs_pt_number(const rs_pt_name *type, uint64_t bits)
{
    uint64_t sign = UINT64_C(1) << (8 * type->size - 1), rest = bits & (sign - 1);
    if (type->meaning == RS_PT_UNSIGNED)
        return (double)bits;
    if (type->meaning == RS_PT_SIGNED)
        return bits & sign ? -(double)(sign - rest) : (double)bits;
    if (type->meaning == RS_PT_UNSIGNED_ZERO_FLOAT && bits == sign)
        return NAN;
    return (bits & sign ? -1 : 1) * float_magnitude(type, rest, sign - 1);
}
