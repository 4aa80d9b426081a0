#include "analyze/replay/surroundings.h"

#include "base/sort.h"

bool rs_measure_surroundings(const rs_chain *chain, uint32_t rank, uint32_t step, rs_surroundings *around)
{
    const rs_matching *matching = chain->matching;
    const rs_kernels *kernels = &matching->cluster->ranks.at[rank].kernels;
    const rs_step_work *work = RS_FIND_KEY(kernels->steps, matching->cluster->step_ids.at[step]);
    const rs_leg *leg = rs_leg_at(chain, rank, step);
    if (!work)
        return false;
    around->first_ns = rs_aligned(matching, rank, work->first_ns);
    around->last_ns = rs_aligned(matching, rank, work->last_ns);
    around->busy_ns = (double)work->busy_ns;
    around->unmarked_ns = (double)work->unmarked_ns;
    around->calls.count = 0;
    double busy_ns = 0;
    size_t next = 0;
    for (uint32_t i = 0; i < leg->call_count; i++) {
        const rs_call *call = &matching->calls.at[leg->first_call + i];
        const rs_comm_op *op = rs_call_op(matching, call);
        /* Mostly it is the next one, to within the rounding of the profiler's doubles. */
        const rs_op_context *context = next < kernels->contexts.count ? &kernels->contexts.at[next] : NULL;
        if (!context || fabs(rs_real(rs_subtract(context->start_ns, op->start_ns))) > 500 ||
            fabs(rs_real(rs_subtract(context->end_ns, op->end_ns))) > 500)
            context = RS_FIND_SPAN(kernels->contexts, op);
        rs_surrounding found = {busy_ns, 0, rs_call_length(call), 0};
        if (context) {
            found = (rs_surrounding){(double)context->busy_before_ns, (double)context->busy_during_ns,
                                     (double)context->quiet_before_ns, (double)context->quiet_after_ns};
            next = (size_t)(context - kernels->contexts.at) + 1;
        }
        busy_ns = found.busy_before_ns;
        RS_PUSH(around->calls, found);
    }
    return true;
}

/* The time before call `i` of a leg in which no call ran. */
static double gap_before(const rs_call *calls, uint32_t i, double *covered_until_ns)
{
    double gap_ns = rs_greater(calls[i].start_ns - *covered_until_ns, 0);
    *covered_until_ns = rs_greater(*covered_until_ns, calls[i].end_ns);
    return gap_ns;
}

static double last_end(const rs_chain *chain, const rs_leg *leg)
{
    double end_ns = -INFINITY;
    for (uint32_t i = 0; i < leg->call_count; i++)
        end_ns = rs_greater(end_ns, chain->matching->calls.at[leg->first_call + i].end_ns);
    return end_ns;
}

bool rs_estimate_surroundings(const rs_chain *chain, uint32_t rank, uint32_t step, uint32_t model,
                              rs_surroundings *around)
{
    const rs_cluster *cluster = chain->matching->cluster;
    const rs_leg *leg = rs_leg_at(chain, rank, step);
    if (!leg->call_count)
        return false;
    const rs_step *figures = rs_rank_step(&cluster->ranks.at[rank], cluster->step_ids.at[step]);
    const rs_call *calls = &chain->matching->calls.at[leg->first_call];
    bool has_model = model != RS_NONE && rs_measure_surroundings(chain, model, step, around);
    double end_ns = last_end(chain, leg), model_busy_ns = has_model ? around->busy_ns : 0;
    double outside_ns =
        rs_greater((figures ? rs_real(figures->span_ns) : NAN) - (end_ns - calls->start_ns), 0);
    double tail_ns =
        has_model ? rs_clamp(around->last_ns - last_end(chain, rs_leg_at(chain, model, step)), 0, outside_ns)
                  : 0;
    around->first_ns = calls->start_ns - (outside_ns - tail_ns);
    around->last_ns = end_ns + tail_ns;
    around->busy_ns = figures ? rs_real(figures->computing_ns) : NAN;
    around->unmarked_ns = 0;

    double covered_until_ns = around->first_ns, gaps_ns = tail_ns, busy_ns = 0, model_before_ns = 0;
    for (uint32_t i = 0; i < leg->call_count; i++)
        gaps_ns += gap_before(calls, i, &covered_until_ns);
    double total_ns = isnan(around->busy_ns) ? gaps_ns : around->busy_ns;
    covered_until_ns = around->first_ns;
    around->calls.count = has_model ? around->calls.count : 0;
    for (uint32_t i = 0; i < leg->call_count; i++) {
        if (!has_model)
            RS_PUSH(around->calls, (rs_surrounding){0});
        double gap_ns = gap_before(calls, i, &covered_until_ns),
               before_ns = around->calls.at[i].busy_before_ns;
        double share = model_busy_ns > 0 ? (before_ns - model_before_ns) / model_busy_ns : gap_ns / gaps_ns;
        busy_ns += rs_clamp(share * total_ns, 0, gap_ns);
        model_before_ns = before_ns;
        around->calls.at[i] = (rs_surrounding){busy_ns, 0, rs_call_length(&calls[i]), 0};
    }
    return true;
}
