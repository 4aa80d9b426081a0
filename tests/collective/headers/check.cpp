// Holds our declarations against the vendors' headers; scripts/check-headers builds and runs it.
// It is C++ because HCCL's header is.
#include "collective/backends/hccl_api.h"
#include "collective/backends/nccl_api.h"
#include "collective/datatype.h"

#include <acl/acl.h>
#include <acl/acl_prof.h>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <nccl.h>
#include <third_party/hccl/inc/hccl/hccl.h>
#include <type_traits>

#include "window_calls.h"

using namespace std;

// Whether a value of our type can stand for one of theirs.
template <class Ours, class Theirs> constexpr bool alike();

template <class Ours, class Theirs> struct same_call : false_type {
};
template <class Result, class... Ours, class TheirResult, class... Theirs>
struct same_call<Result(Ours...), TheirResult(Theirs...)> {
    static constexpr bool value = [] {
        if constexpr (sizeof...(Ours) == sizeof...(Theirs))
            return alike<Result, TheirResult>() && (alike<Ours, Theirs>() && ...);
        return false;
    }();
};

template <class Ours, class Theirs> constexpr bool alike()
{
    if constexpr (is_pointer_v<Ours> && is_pointer_v<Theirs>) {
        using Our = remove_pointer_t<Ours>;
        using Their = remove_pointer_t<Theirs>;
        bool is_handle = is_void_v<Our> && is_class_v<Their>;
        return is_const_v<Our> == is_const_v<Their> &&
               (is_handle || alike<remove_cv_t<Our>, remove_cv_t<Their>>());
    } else if constexpr (is_function_v<Ours>) {
        return same_call<Ours, Theirs>::value;
    } else if constexpr (is_enum_v<Theirs>) {
        return is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
    } else if constexpr (is_class_v<Ours> && is_class_v<Theirs>) {
        return sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs);
    } else {
        return is_same_v<Ours, Theirs>;
    }
}

#define CHECK_CALL(result, name, parameters) static_assert(alike<result parameters, decltype(name)>(), #name);
#define CHECK_VALUE(name, value, ...) static_assert((long long)(name) == (value), #name);
#define EVERY_CALL(X) RS_CANN_CALLS(X) RS_NVIDIA_CALLS(X)
#define EVERY_VALUE(X) \
    RS_CANN_CONSTANTS(X) RS_HCCL_TYPES(X) RS_CANN_ERRORS(X) RS_NVIDIA_CONSTANTS(X) RS_NCCL_TYPES(X)

EVERY_CALL(CHECK_CALL)
EVERY_VALUE(CHECK_VALUE)

#define CHECK_OPERATION(ours, hccl, nccl) CHECK_VALUE(hccl, ours) CHECK_VALUE(nccl, ours)
CHECK_OPERATION(RS_SUM, HCCL_REDUCE_SUM, ncclSum)
CHECK_OPERATION(RS_PROD, HCCL_REDUCE_PROD, ncclProd)
CHECK_OPERATION(RS_MAX, HCCL_REDUCE_MAX, ncclMax)
CHECK_OPERATION(RS_MIN, HCCL_REDUCE_MIN, ncclMin)

#define CHECK_MEMBER(Ours, ours, Theirs, theirs)                                        \
    static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&                   \
                      sizeof(declval<Ours>().ours) == sizeof(declval<Theirs>().theirs), \
                  #theirs);
#define CHECK_CONFIG(ours, theirs) CHECK_MEMBER(rs_hccl_config, ours, HcclCommConfig, theirs)
#define CHECK_KIND(ours, theirs) CHECK_MEMBER(rs_acl_memory_kind, ours, aclrtPhysicalMemProp, theirs)

CHECK_CONFIG(buffer_mb, hcclBufferSize)
CHECK_CONFIG(deterministic, hcclDeterministic)
CHECK_CONFIG(name, hcclCommName)
CHECK_CONFIG(user_info, hcclUdi)
CHECK_CONFIG(expansion_mode, hcclOpExpansionMode)
CHECK_CONFIG(traffic_class, hcclRdmaTrafficClass)
CHECK_CONFIG(service_level, hcclRdmaServiceLevel)
CHECK_CONFIG(world_rank, hcclWorldRankID)
CHECK_CONFIG(job_id, hcclJobID)
CHECK_CONFIG(graph_zero_copy, aclGraphZeroCopyEnable)
CHECK_CONFIG(timeout_s, hcclExecTimeOut)
CHECK_CONFIG(algorithm, hcclAlgo)
CHECK_CONFIG(retry_switch, hcclRetryEnable)
CHECK_CONFIG(retry_parameters, hcclRetryParams)
CHECK_CONFIG(buffer_name, hcclBufferName)
CHECK_CONFIG(qos, hcclQos)
CHECK_CONFIG(symmetric_gib, hcclSymWinMaxMemSizePerRank)
CHECK_KIND(handle_type, handleType)
CHECK_KIND(allocation_type, allocationType)
CHECK_KIND(attribute, memAttr)
CHECK_KIND(device, location.id)
CHECK_KIND(location, location.type)
CHECK_KIND(reserved, reserve)
CHECK_MEMBER(rs_cuda_properties, name, cudaDeviceProp, name)
static_assert(sizeof(rs_cuda_properties) >= sizeof(cudaDeviceProp), "cudaDeviceProp");

// The head of the config is declared only inside the inline function that fills it.
static bool has_same_defaults()
{
    HcclCommConfig theirs = {};
    HcclCommConfigInit(&theirs);
    rs_hccl_config ours;
    memcpy(&ours, &theirs, sizeof ours);
    for (uint32_t value : {ours.buffer_mb, ours.deterministic, ours.traffic_class, ours.service_level,
                           ours.timeout_s, ours.qos})
        if (value != RS_HCCL_NOT_SET)
            return false;
    return ours.size == sizeof ours && ours.magic == RS_HCCL_CONFIG_MAGIC &&
           ours.version == HCCL_COMM_CONFIG_VERSION && ours.reserved == 0;
}

#define COUNT(...) +1

int main()
{
    if (!has_same_defaults()) {
        fputs("HcclCommConfigInit fills the config otherwise\n", stderr);
        return 1;
    }
    printf("%d functions, %d constants and the structs agree with the headers.\n", 0 EVERY_CALL(COUNT),
           0 EVERY_VALUE(COUNT));
}
