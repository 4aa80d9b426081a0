/* strategy_layout.h: the groups that a strategy implies, and a rank's place in them.
 * A layout is a small value; only listing a group's members takes more than constant time. */
#pragma once
#include "model/strategy.h"

/* The kinds of group. Where two have the same members, the earlier is the plainer name for them. */
typedef enum {
    RS_ROLE_TP,
    RS_ROLE_PP,
    RS_ROLE_DP,
    RS_ROLE_CP,
    RS_ROLE_EP,
    RS_ROLE_MOE_TP,
    RS_ROLE_DP_CP,
    RS_ROLE_EXPERT_DP,
    RS_ROLE_EXPERT_DP_CP,
    RS_ROLE_EMBD,
    RS_ROLE_POS_EMBD,
    RS_ROLE_MP,
    RS_ROLE_TP_CP,
    RS_ROLE_TP_DP,
    RS_ROLE_TP_DP_CP,
    RS_ROLE_TP_EP,
    RS_ROLE_TP_EP_PP,
    RS_ROLE_CP_ULYSSES,
    RS_ROLE_CP_RING,
    RS_ROLE_CP_RING_INTRA,
    RS_ROLE_ND1_DIM1,
    RS_ROLE_ND1_DIM2,
    RS_ROLE_ND2_DIM1,
    RS_ROLE_ND2_DIM2,
    RS_ROLE_COUNT
} rs_role;

/* As in `rs_group.kind`. */
const char *rs_role_name(rs_role role);
/* RS_ROLE_COUNT for NULL, "world" and any other word. */
rs_role rs_role_of(const char *kind);

enum { RS_MOST_RUNS = 3 };

/* One way to cut the world into equal groups: a group holds the ranks that differ only along these runs.
 * Equal cuts have equal bytes: runs are fastest first, never adjacent and never of size 1. */
typedef struct {
    int32_t size; /* of a group; 0 when the algorithm has no such groups */
    int32_t run_count;
    struct {
        int32_t stride, size;
    } runs[RS_MOST_RUNS];
} rs_cut;

/* Where `rank` stands in its group, from 0. */
int32_t rs_cut_position(const rs_cut *cut, int32_t rank);
/* The member at `position` of the group around `rank`. */
int32_t rs_cut_member(const rs_cut *cut, int32_t rank, int32_t position);

typedef struct {
    int32_t world_size;
    rs_cut cuts[RS_ROLE_COUNT]; /* embd and pos_embd have the pipeline's, of which they keep the ends */
    rs_cut replicas;            /* the whole data axis, of which vLLM's dp group may span a part */
} rs_layout;

typedef struct {
    int32_t tp, cp, pp, dp, ep, moe_tp;
} rs_coordinates;

/* `strategy` must be complete. */
rs_layout rs_layout_of(const rs_strategy *strategy);
rs_coordinates rs_layout_coordinates(const rs_layout *layout, int32_t rank);
/* The size of the group of this kind around `rank`; 0 when it is in none. */
int32_t rs_layout_group_size(const rs_layout *layout, rs_role role, int32_t rank);
/* Its member at `position`, which is below that size. Members ascend. */
int32_t rs_layout_member(const rs_layout *layout, rs_role role, int32_t rank, int32_t position);
/* All its members, in `arena`. */
rs_rank_list rs_layout_group(const rs_layout *layout, rs_role role, int32_t rank, rs_arena *arena);
