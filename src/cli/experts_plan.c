#include "cli/experts_plan.h"

#include "export/experts_deployment.h"

static bool set_size(const char *value, int32_t *size, rs_error *err)
{
    *size = rs_rank_of_text(rs_str_of(value));
    return *size > 0 ||
           rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a whole number from 1 to %d", value, RS_MOST_RANKS - 1);
}

bool rs_set_plan_slots(rs_options *options, const char *value, rs_error *err)
{
    return set_size(value, &options->plan.slots, err);
}

bool rs_set_plan_nodes(rs_options *options, const char *value, rs_error *err)
{
    return set_size(value, &options->plan.nodes, err);
}

bool rs_set_plan_groups(rs_options *options, const char *value, rs_error *err)
{
    return set_size(value, &options->plan.groups, err);
}

bool rs_check_plan_options(const rs_options *options, rs_error *err)
{
    const rs_experts_plan_options *given = &options->plan;
    if (!given->is_wanted && (given->slots || given->nodes || given->groups || options->output))
        return rs_fail(err, RS_ERR_USAGE, "--slots, --nodes, --groups and -o describe a plan; add --plan");
    return !options->output || rs_check_deployment_path(options->output, err) || rs_wrap(err, "-o");
}

static bool lies_in(const char *const *paths, size_t count, const char *path, rs_arena *arena)
{
    rs_real_paths real;
    rs_error ignored;
    return rs_real_paths_of(paths, count, arena, &real, &ignored) && rs_real_paths_hold(&real, path);
}

static bool write_table(const rs_options *options, const rs_question *question,
                        const rs_expert_layouts *layouts, rs_expert_plan *plan, rs_error *err)
{
    const char *path = options->output;
    RS_EACH (const rs_expert_layout, layout, *layouts)
        if (lies_in(layout->map.paths.at, layout->map.paths.count, path, question->arena))
            return rs_fail(err, RS_ERR_USAGE,
                           "%s is one of the inputs, so it is not replaced; name a new file", path);
    if (!rs_write_deployment(&plan->planned, path, err))
        return false;
    plan->table_path = path;
    const rs_strings *inputs[] = {&options->request.paths, &options->experts.unbalanced,
                                  &options->experts.balanced};
    for (size_t i = 0; i < RS_COUNT(inputs); i++)
        if (lies_in(inputs[i]->at, inputs[i]->count, path, question->arena))
            rs_warn(question->log, path,
                    "it lies among the inputs, where it may be taken for the table under which they were "
                    "counted; move it");
    return true;
}

bool rs_run_expert_plan(const rs_options *options, const rs_question *question,
                        const rs_expert_layouts *layouts, rs_expert_plan *plan, rs_error *err)
{
    const rs_experts_plan_options *given = &options->plan;
    rs_plan_sizes asked = {
        .slots = given->slots, .devices = given->devices, .nodes = given->nodes, .groups = given->groups};
    return rs_view_expert_plan(question, layouts, asked, options->request.threads, plan, err) &&
           (!options->output || write_table(options, question, layouts, plan, err) || rs_wrap(err, "-o"));
}
