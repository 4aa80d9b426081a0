/* experts_plan.h: the part of `ringside experts` that --plan adds. */
#pragma once
#include "cli/options.h"
#include "view/experts_plan.h"

bool rs_set_plan_slots(rs_options *options, const char *value, rs_error *err);
bool rs_set_plan_nodes(rs_options *options, const char *value, rs_error *err);
bool rs_set_plan_groups(rs_options *options, const char *value, rs_error *err);

// clang-format off
#define RS_EXPERTS_PLAN_OPTIONS \
    {"--plan", NULL, RS_FOR_EXPERTS, "Propose copies of the experts, and a device for each", \
     .field = offsetof(rs_options, plan.is_wanted)}, \
    {"--slots", "N", RS_FOR_EXPERTS, "The plan's slots in a layer, on all devices together; the dump's by default", \
     .set = rs_set_plan_slots}, \
    {"--nodes", "N", RS_FOR_EXPERTS, "The plan's nodes; 1 by default", .set = rs_set_plan_nodes}, \
    {"--groups", "N", RS_FOR_EXPERTS, "The router's groups of experts, each of which stays on one node", \
     .set = rs_set_plan_groups}, \
    {"-o", "FILE", RS_FOR_EXPERTS, "Write the plan as a deployment table. Only an earlier plan is replaced", \
     .field = offsetof(rs_options, output)}, \
    {"--threads", "N", RS_FOR_EXPERTS, "Work with N threads instead of one per core", .set = rs_set_threads}
// clang-format on

bool rs_check_plan_options(const rs_options *options, rs_error *err);
/* Makes the plan, and writes the file of -o. */
bool rs_run_expert_plan(const rs_options *options, const rs_question *question,
                        const rs_expert_layouts *layouts, rs_expert_plan *plan, rs_error *err);
/* Prints nothing when there is no plan. */
void rs_print_expert_plan(const rs_terminal *term, const rs_question *question, const rs_expert_plan *plan);
