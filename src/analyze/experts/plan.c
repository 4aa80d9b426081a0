#include "analyze/experts/plan.h"

#include "analyze/experts/plan_sizes.h"
#include "base/parallel.h"
#include "base/statistics.h"

static double *loads_of(const rs_planned_experts *plan, int32_t row)
{
    return plan->expert_loads + (size_t)row * (size_t)plan->asked.experts;
}

/* Returns how many experts have a count for each of their copies. */
static int32_t add_up_row(const rs_expert_map *map, int32_t row, int32_t expert_count, double *loads)
{
    bool *has_slot = rs_alloc((size_t)expert_count, sizeof *has_slot);
    for (int32_t cell = row * map->column_count; cell < (row + 1) * map->column_count; cell++)
        if (map->experts[cell] != RS_NO_EXPERT) {
            loads[map->experts[cell]] += rs_real(map->visits[cell]);
            has_slot[map->experts[cell]] = true;
        }
    int32_t counted = 0;
    for (int32_t expert = 0; expert < expert_count; expert++) {
        loads[expert] = has_slot[expert] ? loads[expert] : NAN;
        counted += !isnan(loads[expert]);
    }
    free(has_slot);
    return counted;
}

static bool is_idle(const rs_planned_experts *plan, int32_t row)
{
    for (int32_t expert = 0; expert < plan->asked.experts; expert++)
        if (loads_of(plan, row)[expert] > 0)
            return false;
    return true;
}

static bool add_up_loads(const rs_expert_map *map, rs_arena *arena, rs_planned_experts *plan, rs_error *err)
{
    int32_t experts = plan->asked.experts;
    const char *path = map->paths.count ? map->paths.at[0] : "the map";
    plan->expert_loads = rs_arena_alloc(arena, (size_t)map->row_count * (size_t)experts, sizeof(double));
    for (int32_t row = 0; row < map->row_count; row++) {
        int32_t counted = add_up_row(map, row, experts, loads_of(plan, row));
        if (counted && counted < experts)
            return rs_fail(err, RS_ERR_INPUT,
                           "%s: MoE layer %d has the load of %d of the %d experts, and a plan needs all; "
                           "give the files of every rank",
                           path, row, counted, experts);
        plan->idle_rows += is_idle(plan, row);
    }
    return plan->idle_rows < map->row_count || rs_fail(err, RS_ERR_INPUT,
                                                       "%s: no expert has a known load above 0, so there is "
                                                       "nothing to plan from; give the counts of every rank",
                                                       path);
}

static void measure_before(const rs_expert_map *map, rs_arena *arena, rs_planned_experts *plan)
{
    size_t rows = (size_t)map->row_count, cells = rows * (size_t)map->column_count;
    rs_expert_map routed = *map;
    routed.visits = rs_alloc(cells, sizeof *routed.visits);
    for (size_t cell = 0; cell < cells; cell++)
        routed.visits[cell] = map->experts[cell] == RS_NO_EXPERT ? RS_UNKNOWN : map->visits[cell];
    rs_load_balance balance = rs_measure_balance(&routed);
    plan->imbalance_before = balance.imbalance;
    plan->layers_before = rs_arena_alloc(arena, rows, sizeof *plan->layers_before);
    for (size_t row = 0; row < rows; row++)
        plan->layers_before[row] = balance.layers[row];
    rs_load_balance_free(&balance);
    free(routed.visits);
}

static void plan_row(void *context, size_t row)
{
    rs_planned_experts *plan = context;
    int32_t *experts = plan->experts + row * (size_t)plan->sizes.slots;
    if (!is_idle(plan, (int32_t)row)) {
        plan->layers[row] = rs_plan_layer(plan->sizes, loads_of(plan, (int32_t)row), experts);
        return;
    }
    rs_place_evenly(plan->sizes, experts);
    plan->layers[row] = (rs_layer_plan){NAN, NAN, NAN, NAN, 0};
}

bool rs_plan_experts(const rs_expert_map *map, rs_plan_sizes asked, int threads, rs_arena *arena,
                     rs_planned_experts *plan, rs_error *err)
{
    *plan = (rs_planned_experts){.asked = asked, .row_count = map->row_count};
    if (!add_up_loads(map, arena, plan, err) || !rs_settle_plan_sizes(map, plan, err))
        return false;
    measure_before(map, arena, plan);
    size_t rows = (size_t)map->row_count;
    plan->layers = rs_arena_alloc(arena, rows, sizeof *plan->layers);
    plan->experts = rs_arena_alloc(arena, rows * (size_t)plan->sizes.slots, sizeof *plan->experts);
    rs_parallel_for(threads, rows, plan_row, plan);
    for (const rs_layer_plan *layer = plan->layers; layer < plan->layers + rows; layer++) {
        if (isnan(layer->mean))
            continue;
        plan->total.mean += layer->mean;
        plan->total.peak += layer->peak;
        plan->total.eplb_peak += layer->eplb_peak;
        plan->total.bound += layer->bound;
        plan->total.repeats += layer->repeats;
    }
    return true;
}
