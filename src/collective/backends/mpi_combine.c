#include "collective/backends/mpi_combine.h"

#include "base/memory.h"
#include "collective/small_float.h"

static inline float apply(rs_reduction op, float a, float b)
{
    if (op == RS_SUM || op == RS_PROD)
        return op == RS_SUM ? a + b : a * b;
    /* A NaN must come through, so that the check sees it. */
    return isnan(a) || (a > b) == (op == RS_MAX) ? (isnan(b) ? b : a) : b;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot take them
#define COMBINER(name, element, expression)                                           \
    static void name(const void *context, const void *from, void *into, size_t count) \
    {                                                                                 \
        const rs_combiner own = *(const rs_combiner *)context;                        \
        for (size_t i = 0; i < count; i++) {                                          \
            element a = ((const element *)from)[i], b = ((element *)into)[i];         \
            ((element *)into)[i] = (expression);                                      \
        }                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define EXTREME ((a > b) == (own.op == RS_MAX) ? a : b)

COMBINER(combine_uint8, uint8_t, EXTREME)
COMBINER(combine_uint16, uint16_t, EXTREME)
COMBINER(combine_uint32, uint32_t, EXTREME)
COMBINER(combine_uint64, uint64_t, EXTREME)
COMBINER(combine_fp16, uint16_t, rs_fp16_code(apply(own.op, rs_fp16_value(a), rs_fp16_value(b))))
COMBINER(combine_bfp16, uint16_t, rs_bfp16_code(apply(own.op, rs_bfp16_value(a), rs_bfp16_value(b))))
COMBINER(combine_float8, uint8_t, own.results[a][b])

rs_mpi_combine_fn *rs_combiner_make(rs_combiner *combiner, const rs_datatype *type, rs_reduction op)
{
    static rs_mpi_combine_fn *const functions[RS_DATATYPE_COUNT] = {
        [RS_UINT8] = combine_uint8,   [RS_UINT16] = combine_uint16, [RS_UINT32] = combine_uint32,
        [RS_UINT64] = combine_uint64, [RS_FP16] = combine_fp16,     [RS_BFP16] = combine_bfp16,
    };
    *combiner = (rs_combiner){.op = op};
    if (type->id < RS_FP8E5M2)
        return type->is_signed || op == RS_MAX || op == RS_MIN ? functions[type->id] : NULL;
    float values[256];
    for (size_t code = 0; code < 256; code++)
        values[code] = rs_float8_value(type->id, (uint8_t)code);
    combiner->results = rs_alloc(256, sizeof *combiner->results);
    for (size_t a = 0; a < 256; a++)
        for (size_t b = 0; b < 256; b++)
            combiner->results[a][b] = rs_float8_code(type->id, apply(op, values[a], values[b]));
    return combine_float8;
}

void rs_combiner_free(rs_combiner *combiner)
{
    free(combiner->results);
}
