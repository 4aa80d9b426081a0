/* fit.h: how well one layout agrees with the evidence. */
#pragma once
#include "analyze/strategy/evidence.h"

typedef enum {
    RS_FITS,
    RS_UNCHECKED,   /* its label names a kind that the layout does not have */
    RS_UNEXPLAINED, /* it has no label, and is none of the layout's groups */
    RS_CONTRADICTS  /* it is not the group that its label names */
} rs_match_result;

typedef struct {
    rs_match_result result;
    uint32_t roles; /* a bit for each that it can have, and that suits its traffic best */
    int doubt;      /* how badly even those suit it */
} rs_match;

/* Whether such traffic is what a group of this kind carries. */
bool rs_hint_suggests(rs_hint hint, rs_role role);
rs_match rs_match_observation(const rs_evidence *evidence, const rs_layout *layout,
                              const rs_observation *seen);
/* The first rank, looking at every `step`th, whose recorded stage is not the layout's; or NULL. */
const rs_rank *rs_misplaced_rank(const rs_cluster *cluster, const rs_layout *layout, size_t step);

/* Lower is better, and each counts only where those before it are equal. */
typedef struct {
    int64_t contradicted, unexplained; /* in ranks */
    int doubts;                        /* roles that the traffic speaks against, and axes that show none */
    int assumptions;                   /* what the strategy has beyond the plainest one */
} rs_cost;

int rs_cost_order(const rs_cost *a, const rs_cost *b);
/* The cost by the evidence's sample. It may stop counting once it is above `bound`, which may be NULL.
 * With `any_experts` it is the least that any layout of the experts over these dense sizes could have. */
rs_cost rs_cost_of(const rs_evidence *evidence, const rs_strategy *strategy, const rs_layout *layout,
                   bool any_experts, const rs_cost *bound);

#define RS_ROLE_BIT(role) (1u << RS_ROLE_##role)
#define RS_EXPERT_ROLES                                                                           \
    (RS_ROLE_BIT(EP) | RS_ROLE_BIT(MOE_TP) | RS_ROLE_BIT(EXPERT_DP) | RS_ROLE_BIT(EXPERT_DP_CP) | \
     RS_ROLE_BIT(TP_EP) | RS_ROLE_BIT(TP_EP_PP))
