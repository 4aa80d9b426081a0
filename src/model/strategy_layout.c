#include "model/strategy_layout.h"

static const char *const role_names[RS_ROLE_COUNT] = {
    [RS_ROLE_TP] = "tp",
    [RS_ROLE_PP] = "pp",
    [RS_ROLE_DP] = "dp",
    [RS_ROLE_CP] = "cp",
    [RS_ROLE_EP] = "ep",
    [RS_ROLE_MOE_TP] = "moe_tp",
    [RS_ROLE_DP_CP] = "dp_cp",
    [RS_ROLE_EXPERT_DP] = "expert_dp",
    [RS_ROLE_EXPERT_DP_CP] = "expert_dp_cp",
    [RS_ROLE_EMBD] = "embd",
    [RS_ROLE_POS_EMBD] = "pos_embd",
    [RS_ROLE_MP] = "mp",
    [RS_ROLE_TP_CP] = "tp_cp",
    [RS_ROLE_TP_DP] = "tp_dp",
    [RS_ROLE_TP_DP_CP] = "tp_dp_cp",
    [RS_ROLE_TP_EP] = "tp_ep",
    [RS_ROLE_TP_EP_PP] = "tp_ep_pp",
    [RS_ROLE_CP_ULYSSES] = "cp_ulysses",
    [RS_ROLE_CP_RING] = "cp_ring",
    [RS_ROLE_CP_RING_INTRA] = "cp_ring_intra",
    [RS_ROLE_ND1_DIM1] = "nd1_dim1",
    [RS_ROLE_ND1_DIM2] = "nd1_dim2",
    [RS_ROLE_ND2_DIM1] = "nd2_dim1",
    [RS_ROLE_ND2_DIM2] = "nd2_dim2",
};

const char *rs_role_name(rs_role role)
{
    return role_names[role];
}

rs_role rs_role_of(const char *kind)
{
    rs_role role = kind ? 0 : RS_ROLE_COUNT;
    while (role < RS_ROLE_COUNT && strcmp(kind, role_names[role]) != 0)
        role++;
    return role;
}

/* An axis of a layout, and the kinds of group that span it. */
typedef struct {
    int32_t size;
    uint32_t roles;
} axis;

#define IN(role) (1u << RS_ROLE_##role)

/* The one routine behind every algorithm: `axes` are listed fastest first. */
static void cut_along(const axis *axes, size_t count, rs_layout *layout)
{
    int32_t stride = 1;
    for (const axis *a = axes; a < axes + count; stride *= a++->size) {
        for (uint32_t roles = a->roles; roles; roles &= roles - 1) {
            rs_cut *cut = &layout->cuts[__builtin_ctz(roles)];
            int32_t last = cut->run_count - 1;
            cut->size = (cut->size ? cut->size : 1) * a->size;
            if (last >= 0 && cut->runs[last].stride * cut->runs[last].size == stride) {
                cut->runs[last].size *= a->size;
            } else if (a->size > 1) {
                cut->runs[cut->run_count].stride = stride;
                cut->runs[cut->run_count++].size = a->size;
            }
        }
    }
}

#define CUT_ALONG(layout, ...) cut_along((axis[]){__VA_ARGS__}, RS_COUNT(((axis[]){__VA_ARGS__})), layout)

/* The pipeline's size where it comes before the data axis, and where it comes after. */
static int32_t early_pp(const rs_strategy *s)
{
    return rs_algorithm_is_dp_last(s->algorithm) ? s->pp : 1;
}

static int32_t late_pp(const rs_strategy *s)
{
    return s->pp / early_pp(s);
}

static void cut_dense(const rs_strategy *s, rs_layout *layout)
{
    bool serves = s->algorithm == RS_MINDIE || s->algorithm == RS_VLLM;
    uint32_t kept = serves ? IN(TP) | IN(PP) | IN(DP) : ~0u;
    uint32_t pipeline = (IN(PP) | IN(MP) | IN(EMBD) | IN(POS_EMBD)) & kept;
    CUT_ALONG(layout, {s->tp, (IN(TP) | IN(MP) | IN(TP_CP) | IN(TP_DP) | IN(TP_DP_CP)) & kept},
              {s->cp, (IN(CP) | IN(DP_CP) | IN(TP_CP) | IN(TP_DP_CP)) & kept}, {early_pp(s), pipeline},
              {s->dp, (IN(DP) | IN(DP_CP) | IN(TP_DP) | IN(TP_DP_CP)) & kept}, {late_pp(s), pipeline});
    layout->replicas = layout->cuts[RS_ROLE_DP];
}

static void cut_experts(const rs_strategy *s, rs_layout *layout)
{
    const uint32_t shards = IN(TP_EP) | IN(TP_EP_PP), copies = IN(EXPERT_DP) | IN(EXPERT_DP_CP);
    if (s->algorithm == RS_VLLM) {
        /* An engine builds its ep group even with expert parallelism off. Other engines are strangers. */
        layout->cuts[RS_ROLE_DP] = (rs_cut){0};
        CUT_ALONG(layout, {s->tp, IN(EP)}, {s->pp, 0}, {s->ep > 1 ? s->ep / s->tp : s->dp, IN(EP) | IN(DP)});
    } else if (s->algorithm == RS_MINDIE) {
        CUT_ALONG(layout, {s->moe_tp, IN(MOE_TP)}, {s->ep, IN(EP)});
    } else if (s->algorithm == RS_MINDSPEED) {
        CUT_ALONG(layout, {s->tp, shards}, {s->ep, IN(EP) | shards}, {s->cp * s->dp / s->ep, copies},
                  {s->pp, IN(TP_EP_PP)});
    } else if (s->expert_layout == RS_EXPERTS_FOLDED) {
        CUT_ALONG(layout, {s->moe_tp, IN(MOE_TP) | shards}, {s->ep, IN(EP) | shards},
                  {early_pp(s), IN(TP_EP_PP)}, {s->tp * s->cp * s->dp / (s->moe_tp * s->ep), IN(EXPERT_DP)},
                  {late_pp(s), IN(TP_EP_PP)});
    } else {
        CUT_ALONG(layout, {s->tp, shards}, {s->cp, IN(EXPERT_DP_CP)}, {early_pp(s), IN(TP_EP_PP)},
                  {s->ep, IN(EP) | shards}, {s->dp / s->ep, copies}, {late_pp(s), IN(TP_EP_PP)});
    }
}

static void cut_sub_groups(const rs_strategy *s, rs_layout *layout)
{
    if (s->ulysses_degree)
        CUT_ALONG(layout, {s->tp, 0}, {s->ulysses_degree, IN(CP_ULYSSES)},
                  {s->cp / s->ulysses_degree, IN(CP_RING)});
    if ((s->cp_algo == RS_CP_RING || s->cp_algo == RS_CP_HYBRID) && !s->nd1_dim1 && !s->nd2_dim1)
        CUT_ALONG(layout, {s->tp * (s->ulysses_degree ? s->ulysses_degree : 1), 0},
                  {s->cp_window ? s->cp_window : 1, IN(CP_RING_INTRA)});
    if (s->nd1_dim1)
        CUT_ALONG(layout, {s->nd1_dim1, IN(ND1_DIM1)}, {s->tp / s->nd1_dim1, IN(ND1_DIM2)});
    if (s->nd2_dim1)
        CUT_ALONG(layout, {s->nd2_dim1, IN(ND2_DIM1)}, {s->tp / s->nd2_dim1, IN(ND2_DIM2)});
}

rs_layout rs_layout_of(const rs_strategy *strategy)
{
    rs_layout layout = {.world_size = rs_strategy_world_size(strategy)};
    cut_dense(strategy, &layout);
    cut_experts(strategy, &layout);
    cut_sub_groups(strategy, &layout);
    return layout;
}

int32_t rs_cut_position(const rs_cut *cut, int32_t rank)
{
    int32_t position = 0;
    for (int32_t i = cut->run_count; i--;)
        position = position * cut->runs[i].size + rank / cut->runs[i].stride % cut->runs[i].size;
    return position;
}

int32_t rs_cut_member(const rs_cut *cut, int32_t rank, int32_t position)
{
    for (int32_t i = 0; i < cut->run_count; position /= cut->runs[i++].size) {
        int32_t stride = cut->runs[i].stride, size = cut->runs[i].size;
        rank += (position % size - rank / stride % size) * stride;
    }
    return rank;
}

rs_coordinates rs_layout_coordinates(const rs_layout *layout, int32_t rank)
{
    const rs_cut *cuts = layout->cuts;
    return (rs_coordinates){.tp = rs_cut_position(&cuts[RS_ROLE_TP], rank),
                            .cp = rs_cut_position(&cuts[RS_ROLE_CP], rank),
                            .pp = rs_cut_position(&cuts[RS_ROLE_PP], rank),
                            .dp = rs_cut_position(&layout->replicas, rank),
                            .ep = rs_cut_position(&cuts[RS_ROLE_EP], rank),
                            .moe_tp = rs_cut_position(&cuts[RS_ROLE_MOE_TP], rank)};
}

int32_t rs_layout_group_size(const rs_layout *layout, rs_role role, int32_t rank)
{
    const rs_cut *cut = &layout->cuts[role];
    if (!cut->size || (role != RS_ROLE_EMBD && role != RS_ROLE_POS_EMBD))
        return cut->size;
    int32_t stage = rs_cut_position(cut, rank);
    if (role == RS_ROLE_POS_EMBD)
        return stage == 0;
    return stage == 0 || stage == cut->size - 1 ? (int32_t)rs_min(cut->size, 2) : 0;
}

int32_t rs_layout_member(const rs_layout *layout, rs_role role, int32_t rank, int32_t position)
{
    const rs_cut *cut = &layout->cuts[role];
    return rs_cut_member(cut, rank, role == RS_ROLE_EMBD ? position * (cut->size - 1) : position);
}

rs_rank_list rs_layout_group(const rs_layout *layout, rs_role role, int32_t rank, rs_arena *arena)
{
    int32_t size = rs_layout_group_size(layout, role, rank);
    if (!size)
        return (rs_rank_list){0};
    int32_t first = rs_layout_member(layout, role, rank, 0);
    rs_rank_list group = {size, first, size > 1 ? rs_layout_member(layout, role, rank, 1) - first : 1, NULL};
    if (layout->cuts[role].run_count > 1) {
        int32_t *members = rs_arena_alloc(arena, (size_t)size, sizeof *members);
        for (int32_t i = 0; i < size; i++)
            members[i] = rs_layout_member(layout, role, rank, i);
        group.uneven = members;
    }
    return group;
}
