#include "collective/backends/product_table.h"

enum {
    INT8 = RS_BIT(RS_INT8),
    INT16 = RS_BIT(RS_INT16),
    INT32 = RS_BIT(RS_INT32),
    INT64 = RS_BIT(RS_INT64),
    UINT64 = RS_BIT(RS_UINT64),
    FP16 = RS_BIT(RS_FP16),
    FP32 = RS_BIT(RS_FP32),
    FP64 = RS_BIT(RS_FP64),
    BFP16 = RS_BIT(RS_BFP16),
    FP8 = RS_BIT(RS_FP8E5M2) | RS_BIT(RS_FP8E4M3) | RS_BIT(RS_FP8E8M0) | RS_BIT(RS_HIF8),
    EVERY_TYPE = RS_BIT(RS_DATATYPE_COUNT) - 1,
    BASE_TYPES = EVERY_TYPE & ~(BFP16 | FP8),
    ALWAYS_REDUCED = INT8 | INT32 | FP16 | FP32,

    EVERY_PROGRAM = RS_BIT(RS_COLLECTIVE_COUNT) - 1,
    GATHERV_AND_SCATTERV = RS_BIT(RS_ALL_GATHERV) | RS_BIT(RS_REDUCE_SCATTERV),
    ALLTOALL_AND_V = RS_BIT(RS_ALLTOALL) | RS_BIT(RS_ALLTOALLV),
    ROOTED = RS_BIT(RS_BROADCAST) | RS_BIT(RS_REDUCE) | RS_BIT(RS_SCATTER),
    RINGS = RS_BIT(RS_REDUCE_SCATTER) | RS_BIT(RS_ALL_GATHER) | RS_BIT(RS_ALL_REDUCE),

    AI_CPU = RS_BIT(RS_MODE_AICPU_TS),
    AIV = RS_BIT(RS_MODE_AIV),
    HOST = RS_BIT(RS_MODE_HOST_TS),
    CCU_MS = RS_BIT(RS_MODE_CCU_MS),
    CCU_SCHED = RS_BIT(RS_MODE_CCU_SCHED)
};

// clang-format off
#define REDUCIBLE(sum, prod, max_and_min) \
    {{[RS_SUM] = (sum), [RS_PROD] = (prod), [RS_MAX] = (max_and_min), [RS_MIN] = (max_and_min)}}
#define PROD_TAKES_ONLY(prod, types) REDUCIBLE(types, prod, types)

static const rs_reducible
    reduced_on_350 = PROD_TAKES_ONLY(0, ALWAYS_REDUCED | INT16 | INT64 | UINT64 | FP64 | BFP16),
    reduced_on_a2_a3 = PROD_TAKES_ONLY(ALWAYS_REDUCED | INT64, ALWAYS_REDUCED | INT16 | INT64 | BFP16),
    reduced_on_training = PROD_TAKES_ONLY(ALWAYS_REDUCED | INT64, ALWAYS_REDUCED | INT64),
    reduced_on_inference = REDUCIBLE(ALWAYS_REDUCED | INT16, ALWAYS_REDUCED, ALWAYS_REDUCED),
    scatterv_from_a2 = PROD_TAKES_ONLY(0, ALWAYS_REDUCED | INT16 | BFP16),
    scatterv_on_inference = REDUCIBLE(INT16 | FP16 | FP32, 0, 0),
    nothing = REDUCIBLE(0, 0, 0);

#define ATLAS_350(ccu_modes) \
    .programs = EVERY_PROGRAM, \
    .moved_types = EVERY_TYPE, \
    .reduced = &reduced_on_350, \
    .reduced_by_scatterv = &scatterv_from_a2, \
    .most_per_node = 8, \
    .most_ranks = 32768, \
    .flag_modes = RS_BIT(RS_MODE_DEFAULT) | AI_CPU | AIV | RS_BIT(RS_MODE_AIV_ONLY) | (ccu_modes), \
    .environment_modes = AI_CPU | AIV | (ccu_modes), \
    .library_mode = RS_MODE_AICPU_TS, \
    .prefers_ccu_sched = true, \
    .window_programs = RS_BIT(RS_ALL_GATHER), \
    .lacks_nslb = true, \
    .traits.has_plain_windows = true
// clang-format on

const rs_product rs_products[] = {
    {.name = "350pr", .title = "Atlas 350 (950PR)", .socs = {"*Ascend950PR*"}, ATLAS_350(CCU_SCHED)},
    {.name = "350", .title = "Atlas 350", .socs = {"*Ascend950*"}, ATLAS_350(CCU_SCHED | CCU_MS)},
    {
        .name = "a3",
        .title = "Atlas A3",
        .socs = {"Ascend910_93*"},
        .programs = EVERY_PROGRAM,
        .moved_types = BASE_TYPES | BFP16,
        .reduced = &reduced_on_a2_a3,
        .reduced_by_scatterv = &scatterv_from_a2,
        .most_per_node = 16,
        .most_ranks = 32768,
        .narrower_programs = ALLTOALL_AND_V,
        .narrower_ranks = 8192,
        .environment_modes = HOST | AI_CPU | AIV,
        .library_mode = RS_MODE_AICPU_TS,
        .zero_copy_programs = RINGS | RS_BIT(RS_BROADCAST),
        .window_programs = RINGS | RS_BIT(RS_ALLTOALL),
        .windows_need_even_hccs = true,
    },
    {
        .name = "a2",
        .title = "Atlas A2",
        .socs = {"Ascend910B?*"},
        .programs = EVERY_PROGRAM,
        .moved_types = BASE_TYPES | BFP16, /* the inference line lacks bfp16, but has the same SoC names */
        .reduced = &reduced_on_a2_a3,
        .reduced_by_scatterv = &scatterv_from_a2,
        .most_per_node = 8,
        .most_ranks = 32768,
        .environment_modes = HOST | AI_CPU | AIV,
        .library_mode = RS_MODE_HOST_TS,
        .traits.needs_inf_nan_mode = true,
    },
    {
        .name = "training",
        .title = "Atlas training",
        .socs = {"Ascend910", "Ascend910A", "Ascend910B", "Ascend910ProA", "Ascend910ProB",
                 "Ascend910PremiumA"},
        .programs = EVERY_PROGRAM & ~(GATHERV_AND_SCATTERV | RS_BIT(RS_ALLTOALLVC)),
        .moved_types = BASE_TYPES,
        .reduced = &reduced_on_training,
        .reduced_by_scatterv = &nothing,
        .most_per_node = 8,
        .most_ranks = 4096,
        .takes_powers_of_two = true,
        .library_mode = RS_MODE_HOST_TS,
    },
    {
        .name = "inference",
        .title = "Atlas inference",
        .socs = {"Ascend310P*"},
        .programs = EVERY_PROGRAM & ~(ROOTED | RS_BIT(RS_ALLTOALLVC)),
        .moved_types = BASE_TYPES,
        .reduced = &reduced_on_inference,
        .reduced_by_scatterv = &scatterv_on_inference,
        .most_per_node = 32,
        .narrower_programs = ALLTOALL_AND_V | GATHERV_AND_SCATTERV,
        .narrower_per_node = 4,
        .environment_modes = HOST | AI_CPU,
        .library_mode = RS_MODE_HOST_TS,
        .traits.has_ddr = true,
    },
    {0},
};
