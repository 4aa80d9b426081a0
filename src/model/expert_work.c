#include "model/expert_work.h"

static bool has(rs_str name, const char *word)
{
    return rs_str_contains_nocase(name, rs_str_of(word));
}

rs_expert_role rs_expert_role_of(rs_str kernel)
{
    if (has(kernel, "grouped") && (has(kernel, "matmul") || has(kernel, "gemm") || has(kernel, "grouped_mm")))
        return RS_GROUPED_PRODUCT;
    /* The two words alone are common in the names of other kernels. DeepEP's notify_dispatch only counts. */
    bool moves_tokens = has(kernel, "dispatch") != has(kernel, "combine") && !has(kernel, "notify");
    return moves_tokens && (has(kernel, "MoeDistribute") || has(kernel, "deep_ep")) ? RS_FUSED_EXCHANGE
                                                                                    : RS_NOT_OF_EXPERTS;
}

rs_layer_mark_kind rs_layer_mark_of(rs_str call)
{
    if (rs_str_starts(call, "AscendCL@"))
        call = rs_str_after(call, strlen("AscendCL@"));
    return rs_str_is(call, "Prefill_layer::Execute")   ? RS_PREFILL_LAYER
           : rs_str_is(call, "Decoder_layer::Execute") ? RS_DECODE_LAYER
           : rs_str_is(call, "LmHead::Execute")        ? RS_END_OF_PASS
                                                       : RS_NO_LAYER_MARK;
}
