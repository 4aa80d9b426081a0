/* experts_plan.h: a better placement of the experts, beside the one that was measured. */
#pragma once
#include "analyze/experts/plan.h"
#include "view/experts.h"

/* It lasts as long as the layouts and the question's arena. Zero-initialised, it is no plan. */
typedef struct {
    const rs_expert_layout *source;
    rs_planned_experts planned;
    const char *table_path; /* once it is written */
} rs_expert_plan;

/* Plans from the first layout with counts of tokens. Sizes that are 0 come from it. */
bool rs_view_expert_plan(const rs_question *question, const rs_expert_layouts *layouts, rs_plan_sizes asked,
                         int threads, rs_expert_plan *plan, rs_error *err);
/* How much lower the busiest devices' loads get, as a share; NaN when the devices were not known. */
double rs_expert_plan_gain(const rs_expert_plan *plan);
/* Null for NULL, and for no plan. */
void rs_put_expert_plan(rs_json_writer *out, const char *key, const rs_expert_plan *plan);
