#include "view/experts_plan.h"

static bool has_counts(const rs_expert_layout *layout)
{
    return layout->map.version != RS_FROM_PROFILE && !isnan(layout->balance.visits);
}

static void note_choices(const rs_question *question, const rs_expert_layouts *layouts,
                         const rs_expert_plan *plan)
{
    const rs_planned_experts *planned = &plan->planned;
    rs_pass_kind pass = plan->source->map.pass;
    RS_EACH (const rs_expert_layout, other, *layouts)
        if (pass != RS_UNTOLD_PASS && other->map.pass != RS_UNTOLD_PASS && other->map.pass != pass &&
            has_counts(other)) {
            rs_note(question->log, "plan_stage", NULL,
                    RS_WORDS(question, "The plan is for %s; --stage %s plans for the other stage."),
                    rs_pass_names[pass], rs_pass_names[other->map.pass]);
            break;
        }
    if (planned->asked.nodes != planned->sizes.nodes)
        rs_note(question->log, "plan_global_policy", NULL,
                RS_WORDS(question, "%d nodes cannot share --groups %d equally, so the policy is global: any "
                                   "expert may go to any node."),
                planned->asked.nodes, planned->asked.groups);
    if (planned->idle_rows)
        rs_note(question->log, "plan_idle_layers", NULL,
                RS_WORDS(question, "MoE layers without load: %d. They get their experts in order."),
                planned->idle_rows);
    if (planned->shared.devices || planned->shared.has_last_slots)
        rs_note(
            question->log, "plan_shared_expert", NULL, "%s",
            RS_WORDS(
                question,
                "The shared expert keeps its devices and slots. The plan's sizes and loads leave them out."));
    if (planned->total.repeats)
        rs_note(question->log, "plan_repeats", NULL,
                RS_WORDS(question, "Slots that repeat an expert on its device, to lower the maximum: %d. "
                                   "vllm-ascend would use only one of such copies."),
                planned->total.repeats);
    if (planned->shared.is_irregular)
        rs_warn(question->log, NULL,
                "the shared expert's slots are neither the first devices nor each device's last, so the plan "
                "leaves them out; add them to its table");
}

bool rs_view_expert_plan(const rs_question *question, const rs_expert_layouts *layouts, rs_plan_sizes asked,
                         int threads, rs_expert_plan *plan, rs_error *err)
{
    *plan = (rs_expert_plan){0};
    RS_EACH (const rs_expert_layout, layout, *layouts) {
        if (!has_counts(layout))
            continue;
        asked.experts = layout->expert_count;
        if (!rs_plan_experts(&layout->map, asked, threads, question->arena, &plan->planned, err))
            return false;
        plan->source = layout;
        note_choices(question, layouts, plan);
        return true;
    }
    return rs_fail(err, RS_ERR_USAGE,
                   "a plan needs the experts' counts of tokens, which neither a profile nor a deployment "
                   "table has; give a dump of expert load");
}

double rs_expert_plan_gain(const rs_expert_plan *plan)
{
    double before = 0;
    for (int32_t row = 0; row < plan->planned.row_count; row++)
        if (!isnan(plan->planned.layers[row].mean))
            before += plan->planned.layers_before[row].max_load;
    return 1 - plan->planned.total.peak / before;
}

static void put_figures(rs_json_writer *out, double before, const rs_layer_plan *after)
{
    rs_put_real(out, "imbalance_before", before);
    rs_put_real(out, "imbalance_after", after->peak / after->mean);
    rs_put_real(out, "imbalance_eplb", after->eplb_peak / after->mean);
    rs_put_real(out, "lower_bound", after->bound / after->mean);
    rs_put_int(out, "repeated_slots", after->repeats);
}

static void put_layer(rs_json_writer *out, const rs_expert_plan *plan, int32_t row)
{
    const rs_layer_plan *layer = &plan->planned.layers[row];
    int32_t slots = plan->planned.sizes.slots;
    rs_put_object(out, NULL);
    rs_put_int(out, "layer", plan->source->layer_of_row[row]);
    rs_put_int(out, "moe_layer", row);
    put_figures(out, plan->planned.layers_before[row].imbalance, layer);
    rs_put_real(out, "max_load", layer->peak);
    rs_put_real(out, "mean_load", layer->mean);
    rs_put_array(out, "experts");
    for (int32_t slot = 0; slot < slots; slot++)
        rs_put_int(out, NULL, plan->planned.experts[row * slots + slot]);
    rs_put_array_end(out);
    rs_put_object_end(out);
}

void rs_put_expert_plan(rs_json_writer *out, const char *key, const rs_expert_plan *plan)
{
    if (!plan || !plan->source) {
        rs_put_null(out, key);
        return;
    }
    const rs_planned_experts *planned = &plan->planned;
    rs_put_object(out, key);
    rs_put_string(out, "stage", rs_pass_names[plan->source->map.pass]);
    rs_put_string(out, "policy", planned->sizes.nodes > 1 ? "hierarchical" : "global");
    rs_put_int(out, "experts", planned->asked.experts);
    rs_put_int(out, "slots", planned->asked.slots);
    rs_put_int(out, "devices", planned->asked.devices);
    rs_put_int(out, "nodes", planned->asked.nodes);
    rs_put_int(out, "groups", planned->asked.groups);
    rs_put_int(out, "shared_devices", planned->shared.devices);
    rs_put_bool(out, "shared_slots", planned->shared.has_last_slots);
    put_figures(out, plan->planned.imbalance_before, &planned->total);
    rs_put_real(out, "gain", rs_expert_plan_gain(plan));
    rs_put_string(out, "path", plan->table_path);
    rs_put_array(out, "layers");
    for (int32_t row = 0; row < planned->row_count; row++)
        put_layer(out, plan, row);
    rs_put_array_end(out);
    rs_put_object_end(out);
}
