#include "view/pfc.h"

static rs_pfc_scenario scenario_of(const rs_pfc_plan *plan, rs_pfc_settings settings, size_t most_events)
{
    rs_pfc_scenario scenario = {.settings = settings,
                                .buffer_bytes = plan->buffer,
                                .service = plan->by_priority ? RS_SERVE_BY_PRIORITY : RS_SERVE_FAIRLY,
                                .most_events = most_events,
                                .keeps_history = true};
    if (plan->is_pfc_off)
        scenario.settings.xoff_bytes = INFINITY;
    RS_EACH (const rs_planned_hop, hop, plan->hops)
        RS_PUSH(scenario.hops, (rs_pfc_hop){hop->rate, hop->cables});
    RS_EACH (const rs_planned_flow, flow, plan->flows)
        RS_PUSH(scenario.flows, (rs_pfc_flow){flow->start, flow->size, flow->first_step, flow->step_count});
    RS_EACH (const uint32_t, hop, plan->steps)
        RS_PUSH(scenario.steps, *hop);
    return scenario;
}

/* The sum of the counters is linear between their corners too. These are first walked backwards, since a
 * corner's slope is known from the one after it. */
static double peak_together(const rs_pfc_result *result, size_t hops)
{
    size_t count = result->depths.count, *later = rs_alloc(hops, sizeof *later);
    double *turns = rs_alloc(count, sizeof *turns); /* the change of slope at each corner */
    for (size_t i = count; i--;) {
        const rs_pfc_depth *corner = &result->depths.at[i], *next = &result->depths.at[later[corner->hop]];
        if (later[corner->hop] && next->time_ns > corner->time_ns) {
            turns[i] = (next->bytes - corner->bytes) / (next->time_ns - corner->time_ns);
            turns[later[corner->hop]] -= turns[i];
        }
        later[corner->hop] = i;
    }
    double peak = 0, sum = 0, slope = 0;
    for (size_t i = 1; i < count; i++) {
        slope += turns[i - 1];
        sum += slope * (result->depths.at[i].time_ns - result->depths.at[i - 1].time_ns);
        peak = fmax(peak, sum);
    }
    free(later);
    free(turns);
    return peak;
}

bool rs_view_pfc(const rs_question *question, const rs_pfc_plan *plan, size_t most_events,
                 rs_pfc_answer *answer, rs_error *err)
{
    /* A real cable's delay means nothing in ticks. */
    rs_pfc_settings in_ticks = {NAN, NAN, 0};
    *answer = (rs_pfc_answer){
        .plan = plan,
        .settings = rs_pfc_settle(&plan->settings, plan->units == RS_UNITS_TICKS ? &in_ticks : NULL)};
    if (plan->settings.xon_bytes >= answer->settings.xoff_bytes)
        return rs_fail(err, RS_ERR_USAGE,
                       "XON (%s) must be below the watermark (%s); lower --xon or raise --watermark",
                       rs_pfc_size_text(question, answer, plan->settings.xon_bytes),
                       rs_pfc_size_text(question, answer, answer->settings.xoff_bytes));
    rs_pfc_scenario scenario = scenario_of(plan, answer->settings, most_events);
    rs_pfc_run(&scenario, &answer->result);
    rs_pfc_scenario_free(&scenario);

    answer->peak_together =
        rs_pfc_has_all_history(answer) ? peak_together(&answer->result, plan->hops.count) : NAN;
    answer->has_counter = rs_arena_alloc(question->arena, plan->hops.count, sizeof(bool));
    answer->is_root = rs_arena_alloc(question->arena, plan->hops.count, sizeof(bool));
    RS_EACH (const rs_planned_flow, flow, plan->flows)
        for (uint32_t step = 0; step + 1 < flow->step_count; step++)
            answer->has_counter[plan->steps.at[flow->first_step + step]] = true;
    for (size_t i = 0; i < plan->hops.count; i++) {
        const rs_pfc_hop_result *hop = &answer->result.hops[i];
        answer->pauses += rs_min(hop->pauses, RS_DECIMAL_MAX - answer->pauses);
        if (hop->root != UINT32_MAX)
            answer->is_root[hop->root] = true;
    }
    return true;
}

void rs_pfc_answer_free(rs_pfc_answer *answer)
{
    rs_pfc_result_free(&answer->result);
}

bool rs_pfc_is_over_watermark(const rs_pfc_answer *answer, size_t hop)
{
    const rs_pfc_hop_result *result = &answer->result.hops[hop];
    return !isnan(result->first_xoff_ns) ||
           result->peak_bytes > answer->settings.xoff_bytes * answer->plan->hops.at[hop].cables * (1 + 1e-9);
}

const char *rs_pfc_role(const rs_pfc_answer *answer, size_t flow)
{
    const rs_planned_flow *planned = &answer->plan->flows.at[flow];
    if (answer->result.flows[flow].is_victim)
        return "victim";
    for (uint32_t step = 0; step < planned->step_count; step++)
        if (answer->is_root[answer->plan->steps.at[planned->first_step + step]])
            return "contributor";
    return NULL;
}
