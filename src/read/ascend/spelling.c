#include "read/ascend/spelling.h"

#include "model/matrix_entry.h"

int64_t rs_ascend_step(rs_str text)
{
    int64_t id;
    if (rs_str_starts_nocase(text, "step"))
        text = rs_str_after(text, strlen("step"));
    return rs_decimal_parse(text, 0, &id) ? id : RS_NO_STEP;
}

uint64_t rs_ascend_group_id(rs_str text, uint64_t otherwise)
{
    uint64_t id;
    return rs_unsigned_parse(text, &id) ? id : otherwise;
}

rs_comm_op rs_ascend_op(rs_str name)
{
    bool prefixed = rs_str_starts_nocase(name, "hcom") || rs_str_starts_nocase(name, "hccl");
    rs_comm_op op = rs_comm_op_unknown(rs_comm_kind_of(rs_str_after(name, prefixed ? 4 : 0)));

    const char *at = name.len ? memrchr(name.at, '@', name.len) : NULL;
    const char *gap = at || !name.len ? NULL : memmem(name.at, name.len, "__", 2);
    rs_str rest = rs_str_after(name, at    ? (size_t)(at - name.at) + 1
                                     : gap ? (size_t)(gap - name.at) + 2
                                           : name.len),
           digits;
    if (rs_str_split(&rest, '_', &digits) && (at || digits.len <= 3))
        op.group_id = rs_ascend_group_id(digits, RS_NO_GROUP);
    return op;
}

rs_work_kind rs_ascend_kernel_kind(const rs_request *request, rs_str name)
{
    if (rs_str_ends(name, "AicpuKernel") || rs_str_ends(name, "AivKernel"))
        return RS_WORK_UNCOUNTED;
    return rs_request_names_communication(request, name) ? RS_WORK_COMMUNICATION : RS_WORK_COMPUTING;
}

bool rs_ascend_is_total(rs_str name)
{
    return rs_str_starts(name, RS_TOTAL_NAME);
}

rs_str rs_ascend_unquote(rs_str text)
{
    while (text.len >= 2 && text.at[0] == '"' && text.at[text.len - 1] == '"')
        text = (rs_str){text.at + 1, text.len - 2};
    return text;
}

int64_t rs_ascend_bytes(int64_t count, rs_str data_type)
{
    /* Every type's name holds its bits: INT8, BFP16, FP8E4M3. */
    int64_t bits = 0;
    size_t i = 0;
    while (i < data_type.len && !rs_is_digit(data_type.at[i]))
        i++;
    for (; i < data_type.len && rs_is_digit(data_type.at[i]) && bits < 1000; i++)
        bits = bits * 10 + (data_type.at[i] - '0');
    return count >= 0 && bits && bits % 8 == 0 ? rs_multiply(count, bits / 8) : RS_UNKNOWN;
}

bool rs_ascend_runs_kernels(rs_str hardware_type)
{
    static const char *const prefixes[] = {"AI_", "MIX_AI", "KERNEL_", "DSA"};
    for (size_t i = 0; i < RS_COUNT(prefixes); i++)
        if (rs_str_starts(hardware_type, prefixes[i]))
            return true;
    return false;
}

uint64_t rs_ascend_named_group(rs_str text, bool *is_name)
{
    uint64_t id = rs_ascend_group_id(text, RS_NO_GROUP);
    *is_name = id == RS_NO_GROUP || id <= UINT32_MAX;
    return *is_name ? rs_group_id(text) : id;
}
