#include "model/comm.h"

#include <math.h>

rs_comm_kind rs_comm_kind_of(rs_str name)
{
    /* A longer stem stands before the shorter one that it begins with. */
    static const struct {
        const char *stem;
        rs_comm_kind kind;
    } stems[] = {
        {"allreduce", RS_COMM_ALL_REDUCE},
        {"allgather", RS_COMM_ALL_GATHER},
        {"reducescatter", RS_COMM_REDUCE_SCATTER},
        {"alltoall", RS_COMM_ALL_TO_ALL},
        {"broadcast", RS_COMM_BROADCAST},
        {"reduce", RS_COMM_REDUCE},
        {"gather", RS_COMM_GATHER},
        {"scatter", RS_COMM_SCATTER},
        {"barrier", RS_COMM_BARRIER},
        {"batchsendrecv", RS_COMM_BATCH},
        {"sendrecv", RS_COMM_UNTOLD},
        {"coalesced", RS_COMM_UNTOLD},
        {"generic", RS_COMM_UNTOLD},
        {"send", RS_COMM_SEND},
        {"recv", RS_COMM_RECEIVE},
        {"receive", RS_COMM_RECEIVE},
    };
    char letters[16];
    rs_str plain = {letters, 0};
    for (size_t i = 0; i < name.len && plain.len < sizeof letters; i++)
        if (name.at[i] != '_')
            letters[plain.len++] = rs_lower(name.at[i]);
    for (size_t i = 0; plain.len && i < RS_COUNT(stems); i++)
        if (letters[0] == stems[i].stem[0] && rs_str_starts(plain, stems[i].stem))
            return stems[i].kind;
    return RS_COMM_OTHER;
}

const char *rs_comm_kind_name(rs_comm_kind kind)
{
    static const char *const names[] = {
        [RS_COMM_ALL_REDUCE] = "all_reduce",
        [RS_COMM_ALL_GATHER] = "all_gather",
        [RS_COMM_REDUCE_SCATTER] = "reduce_scatter",
        [RS_COMM_ALL_TO_ALL] = "all_to_all",
        [RS_COMM_BROADCAST] = "broadcast",
        [RS_COMM_REDUCE] = "reduce",
        [RS_COMM_GATHER] = "gather",
        [RS_COMM_SCATTER] = "scatter",
        [RS_COMM_BARRIER] = "barrier",
        [RS_COMM_SEND] = "send",
        [RS_COMM_RECEIVE] = "receive",
        [RS_COMM_BATCH] = "batch_send_recv",
        [RS_COMM_UNTOLD] = NULL,
    };
    return names[kind];
}

rs_comm_op rs_comm_op_unknown(rs_comm_kind kind)
{
    return (rs_comm_op){.start_ns = RS_UNKNOWN,
                        .end_ns = RS_UNKNOWN,
                        .step = RS_UNKNOWN,
                        .size_bytes = RS_UNKNOWN,
                        .group_id = RS_NO_GROUP,
                        .peer = RS_NO_RANK,
                        .kind = kind};
}

double rs_rdma_speed(const rs_link *link)
{
    enum { LEAST_BYTES = 1000000 };
    return link->size_bytes >= LEAST_BYTES && link->time_ns > 0 && rs_is_rdma(link->transport)
               ? (double)link->size_bytes / (double)link->time_ns
               : NAN;
}

uint64_t rs_group_id(rs_str name)
{
    uint32_t high = 0, low = 0;
    for (size_t i = 0; i < name.len; i++) {
        high = high * 29 + (unsigned char)name.at[i];
        low = low * 131 + (unsigned char)name.at[i];
    }
    return (uint64_t)high << 32 | low;
}

const char *rs_group_kind(const char *label)
{
    /* Each kind, then what MindSpeed, Megatron, MindIE and PyTorch call it. */
    static const char *const kinds[][6] = {
        {"world", "default_group", "default_pg", "hccl_world_group"},
        {"tp", "TENSOR_MODEL_PARALLEL_GROUP", "attn_tp"},
        {"pp", "PIPELINE_MODEL_PARALLEL_GROUP", "pp_new_stream"},
        {"dp", "DATA_PARALLEL_GROUP", "attn_dp", "dp_shard", "dp_replicate"},
        {"dp_cp", "DATA_PARALLEL_GROUP_WITH_CP", "dp_shard_cp"},
        {"cp", "CONTEXT_PARALLEL_GROUP", "cp2", "attn_cp"},
        {"mp", "MODEL_PARALLEL_GROUP"},
        {"embd", "EMBEDDING_GROUP"},
        {"pos_embd", "POSITION_EMBEDDING_GROUP"},
        {"tp_cp", "TENSOR_AND_CONTEXT_PARALLEL_GROUP"},
        {"tp_dp", "TENSOR_AND_DATA_PARALLEL_GROUP"},
        {"tp_dp_cp", "TENSOR_AND_DATA_PARALLEL_GROUP_WITH_CP"},
        {"ep", "EXPERT_MODEL_PARALLEL_GROUP", "exp", "moe_ep", "mc2"},
        {"moe_tp", "EXPERT_TENSOR_PARALLEL_GROUP", "ep_tp"},
        {"expert_dp", "EXPERT_DATA_PARALLEL_GROUP", "dp_modulo_exp", "ep_dp"},
        {"expert_dp_cp", "dp_modulo_exp_cp"},
        {"tp_ep", "EXPERT_TENSOR_AND_MODEL_PARALLEL_GROUP", "tp_exp", "tp_ep_mp"},
        {"tp_ep_pp", "EXPERT_TENSOR_MODEL_PIPELINE_PARALLEL_GROUP", "mp_exp"},
        {"cp_ulysses"},
        {"cp_ring"},
        {"cp_ring_intra"},
        {"nd1_dim1"},
        {"nd1_dim2"},
        {"nd2_dim1"},
        {"nd2_dim2"},
    };
    if (!label)
        return NULL;
    rs_str text = rs_str_of(label);
    if (rs_str_starts(text, "mesh_"))
        text = rs_str_after(text, strlen("mesh_"));
    if (rs_str_ends(text, "_GLOO"))
        text.len -= strlen("_GLOO");
    for (size_t k = 0; k < RS_COUNT(kinds); k++)
        for (size_t i = 0; i < RS_COUNT(kinds[k]) && kinds[k][i]; i++)
            if (rs_str_like(text, kinds[k][i]))
                return kinds[k][0];
    return NULL;
}
