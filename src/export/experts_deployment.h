/* experts_deployment.h: a plan as the deployment table of MindIE and vllm-ascend. */
#pragma once
#include "analyze/experts/plan.h"

/* Of the files that exist, only an empty one or a table that we wrote may be replaced. */
bool rs_check_deployment_path(const char *path, rs_error *err);
bool rs_write_deployment(const rs_planned_experts *plan, const char *path, rs_error *err);
