#include "simulate/kernels.h"

#include "base/arena.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { FLOPS_PER_NS = 250000, BYTES_PER_NS = 1200, HEAD_WIDTH = 128 };

typedef enum { PRODUCT, EXPERT_PRODUCT, OVER_PAIRS, OVER_TOKENS, OVER_PARAMETERS } growth;

typedef struct {
    growth growth;
    int cost; /* operations for products and pairs, else bytes, for each element */
    rs_sim_kernel_names names;
} kernel_type;

#define ELEMENTWISE(functor) "void at::native::vectorized_elementwise_kernel<4, at::native::" functor ">(int)"
#define MATMUL_NAMES                                                                  \
    {                                                                                 \
        "aclnnMatmul_MatMulV3Common_MatMulV3", "MatMulV3", "AI_CORE",                 \
            "ampere_bf16_s16816gemm_bf16_128x256_ldg8_f2f_stages_64x3_tn", "aten::mm" \
    }

static const kernel_type types[RS_SIM_KERNEL_TYPES] = {
    [RS_SIM_MATMUL] = {PRODUCT, 2, MATMUL_NAMES},
    [RS_SIM_EXTRA_MATMUL] = {PRODUCT, 2, MATMUL_NAMES},
    [RS_SIM_GROUPED_MATMUL] = {EXPERT_PRODUCT,
                               2,
                               {"aclnnGroupedMatmulV4_GroupedMatmul_GroupedMatmul", "GroupedMatmul",
                                "MIX_AIC", "void cutlass::Kernel<cutlass::gemm::kernel::GemmGrouped>(Params)",
                                "aten::_grouped_mm"}},
    [RS_SIM_ATTENTION] = {OVER_PAIRS,
                          4,
                          {"aclnnFlashAttentionScore_FlashAttentionScore_FlashAttentionScore",
                           "FlashAttentionScore", "MIX_AIC",
                           "void pytorch_flash::flash_fwd_kernel<128, 128, 64, 4>(Flash_fwd_params)",
                           "aten::_flash_attention_forward"}},
    [RS_SIM_ATTENTION_GRAD] =
        {OVER_PAIRS,
         10,
         {"aclnnFlashAttentionScoreGrad_FlashAttentionScoreGrad_FlashAttentionScoreGrad",
          "FlashAttentionScoreGrad", "MIX_AIC",
          "void pytorch_flash::flash_bwd_dq_dk_dv_loop_kernel<128, 64, 128, 8>(Flash_bwd_params)",
          "aten::_flash_attention_backward"}},
    [RS_SIM_NORM] = {OVER_TOKENS,
                     4,
                     {"RmsNorm", "RmsNorm", "AI_VECTOR_CORE",
                      "void at::native::vectorized_layer_norm_kernel<c10::BFloat16, float, true>(int)",
                      "aten::_fused_rms_norm"}},
    [RS_SIM_NORM_GRAD] = {OVER_TOKENS,
                          8,
                          {"RmsNormGrad", "RmsNormGrad", "MIX_AIV",
                           "void at::native::layer_norm_grad_input_kernel<c10::BFloat16, float, true>(int)",
                           "aten::_fused_rms_norm_backward"}},
    [RS_SIM_SWIGLU] = {OVER_TOKENS,
                       3,
                       {"SwiGlu", "SwiGlu", "AI_VECTOR_CORE", ELEMENTWISE("silu_kernel"), "aten::silu"}},
    [RS_SIM_SWIGLU_GRAD] = {OVER_TOKENS,
                            5,
                            {"SwiGluGrad", "SwiGluGrad", "AI_VECTOR_CORE",
                             ELEMENTWISE("silu_backward_kernel"), "aten::silu_backward"}},
    [RS_SIM_ADD] = {OVER_TOKENS,
                    6,
                    {"aclnnAdd_AddAiCore_Add", "Add", "AI_VECTOR_CORE", ELEMENTWISE("CUDAFunctor_add"),
                     "aten::add"}},
    [RS_SIM_CAST] = {OVER_TOKENS,
                     6,
                     {"aclnnCast_CastAiCore_Cast", "Cast", "AI_VECTOR_CORE",
                      ELEMENTWISE("bfloat16_copy_kernel_cuda"), "aten::copy_"}},
    [RS_SIM_PERMUTE] = {OVER_TOKENS,
                        6,
                        {"aclnnMoeTokenPermute_MoeTokenPermute_MoeTokenPermute", "MoeTokenPermute", "MIX_AIV",
                         "void at::native::indexSelectLargeIndex<c10::BFloat16, long>(long)",
                         "aten::index_select"}},
    [RS_SIM_UNPERMUTE] = {OVER_TOKENS,
                          8,
                          {"aclnnMoeTokenUnpermute_MoeTokenUnpermute_MoeTokenUnpermute", "MoeTokenUnpermute",
                           "AI_VECTOR_CORE",
                           "void at::native::indexFuncLargeIndex<c10::BFloat16, long>(long)",
                           "aten::index_add_"}},
    [RS_SIM_LOOKUP] = {OVER_TOKENS,
                       4,
                       {"aclnnEmbedding_GatherV2AiCore_GatherV2", "GatherV2", "AI_VECTOR_CORE",
                        "void at::native::vectorized_gather_kernel<16, long>(char*)", "aten::embedding"}},
    [RS_SIM_LOOKUP_GRAD] = {OVER_TOKENS,
                            6,
                            {"aclnnEmbeddingDenseBackward_EmbeddingDenseGradV2_EmbeddingDenseGradV2",
                             "EmbeddingDenseGradV2", "MIX_AIV",
                             "void at::native::compute_grad_weight<c10::BFloat16, long>(long const*)",
                             "aten::embedding_dense_backward"}},
    [RS_SIM_LOSS] = {OVER_TOKENS,
                     12,
                     {"aclnnLogSoftmax_LogSoftmaxV2AiCore_LogSoftmaxV2", "LogSoftmaxV2", "AI_VECTOR_CORE",
                      "void at::native::cunn_SoftMaxForward<8, c10::BFloat16, float>(float*)",
                      "aten::_log_softmax"}},
    [RS_SIM_ZERO_GRADS] = {OVER_PARAMETERS,
                           2,
                           {"aclnnInplaceZero_ZerosLikeAiCore_ZerosLike", "ZerosLike", "AI_VECTOR_CORE",
                            ELEMENTWISE("FillFunctor"), "aten::fill_"}},
    [RS_SIM_GRAD_NORM] = {OVER_PARAMETERS,
                          2,
                          {"aclnnLinalgVectorNorm_LpNormV2_LpNormV2", "LpNormV2", "MIX_AIV",
                           "void at::native::multi_tensor_apply_kernel<at::native::LpNormFunctor>(int)",
                           "aten::_foreach_norm"}},
    [RS_SIM_ADAM] = {OVER_PARAMETERS,
                     16,
                     {"aclnnApplyAdamWV2_ApplyAdamWV2_ApplyAdamWV2", "ApplyAdamWV2", "AI_VECTOR_CORE",
                      "void at::native::multi_tensor_apply_kernel<at::native::FusedAdamMathFunctor>(int)",
                      "aten::_fused_adamw_"}},
};

const rs_sim_kernel_names *rs_sim_names_of(const rs_sim_kernel *kernel)
{
    return &types[kernel->type].names;
}

/* 2 for a whole name, 1 for a part of one. */
static int likeness(const rs_sim_kernel_names *names, const char *text)
{
    const char *const all[] = {names->ascend, names->ascend_type, names->cuda, names->torch};
    int best = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (strcasecmp(all[i], text) == 0)
            return 2;
        best |= strcasestr(all[i], text) != NULL;
    }
    return best;
}

bool rs_sim_kernel_named(const char *text, rs_sim_kernel_type *type, rs_error *err)
{
    rs_arena arena = {0};
    const char *fitting = NULL;
    int best = 0, count = 0;
    for (int i = 0; i < RS_SIM_KERNEL_TYPES; i++) {
        int like = i == RS_SIM_EXTRA_MATMUL ? -1 : likeness(&types[i].names, text);
        if (like < best)
            continue;
        const char *name = types[i].names.ascend_type;
        count = like > best ? 1 : count + 1;
        fitting = count > 1 ? rs_arena_format(&arena, "%s, %s", fitting, name) : name;
        best = like;
        *type = (rs_sim_kernel_type)i;
    }
    bool ok = count == 1 || rs_fail(err, RS_ERR_USAGE, "\"%s\" fits %s; take one of %s", text,
                                    best ? "several kernels" : "no kernel", fitting);
    rs_arena_free(&arena);
    return ok;
}

static double out_width_of(const rs_sim_kernel *kernel, const rs_sim_load *load)
{
    return kernel->type == RS_SIM_EXTRA_MATMUL ? load->extra_width : (double)kernel->out_width;
}

rs_sim_shapes rs_sim_shapes_of(const rs_sim_kernel *kernel, const rs_sim_load *load)
{
    int64_t rows = llround(load->tokens), routed = llround(load->expert_tokens), in = kernel->width,
            out = (int64_t)ceil(out_width_of(kernel, load)), heads = (in + HEAD_WIDTH - 1) / HEAD_WIDTH;
    switch (types[kernel->type].growth) {
    case PRODUCT:
        return (rs_sim_shapes){{{rows, in}, {in, out}}, {rows, out}};
    case EXPERT_PRODUCT:
        return (rs_sim_shapes){{{routed, in}, {RS_SIM_LOCAL_EXPERTS, in, out}}, {routed, out}};
    case OVER_PAIRS:
        return (rs_sim_shapes){
            {{rows, heads, HEAD_WIDTH}, {rows, heads, HEAD_WIDTH}, {rows, heads, HEAD_WIDTH}},
            {rows, heads, HEAD_WIDTH}};
    case OVER_TOKENS:
        return (rs_sim_shapes){{{rows, in}}, {rows, in}};
    default:
        return (rs_sim_shapes){{{in}}, {in}};
    }
}

double rs_sim_work_ns(const rs_sim_kernel *kernel, const rs_sim_load *load)
{
    double per_row = (double)types[kernel->type].cost * (double)kernel->width;
    switch (types[kernel->type].growth) {
    case PRODUCT:
        return per_row * load->tokens * out_width_of(kernel, load) / FLOPS_PER_NS;
    case EXPERT_PRODUCT:
        return per_row * load->expert_tokens * out_width_of(kernel, load) / FLOPS_PER_NS;
    case OVER_PAIRS:
        return per_row * load->token_pairs / FLOPS_PER_NS;
    case OVER_TOKENS:
        return per_row * load->tokens / BYTES_PER_NS;
    default:
        return per_row / BYTES_PER_NS;
    }
}
