#include "analyze/timeline/witness.h"

#include "base/sort.h"

const rs_call *rs_call_of_event(const rs_matching *matching, uint32_t rank, rs_event event)
{
    /* An operation's times may come from another file than its event's, which rounds them otherwise. */
    const int64_t slack_ns = 1000;
    rs_lane_kind kind = event.lane->kind;
    const rs_call *best = NULL;
    double best_miss_ns = INFINITY;
    for (uint32_t i = matching->first_call[rank];
         kind != RS_LANE_OVERLAP && i < matching->first_call[rank + 1]; i++) {
        const rs_comm_op *op = rs_call_op(matching, &matching->calls.at[i]);
        int64_t lead_ns = event.span->start_ns - op->start_ns;
        double miss_ns = fabs((double)lead_ns) + fabs((double)(event.span->end_ns - op->end_ns));
        bool fits = kind == RS_LANE_PLANE ? lead_ns >= -slack_ns && event.span->start_ns <= op->end_ns
                                          : miss_ns <= 2 * (double)slack_ns;
        if (fits && miss_ns < best_miss_ns &&
            (kind < RS_LANE_GROUP || op->group_id == event.lane->group_id)) {
            best = &matching->calls.at[i];
            best_miss_ns = miss_ns;
        }
    }
    return best;
}

const rs_call *rs_call_nearest(const rs_matching *matching, uint32_t rank, double start_ns)
{
    const rs_call *best = NULL;
    for (uint32_t i = matching->first_call[rank]; i < matching->first_call[rank + 1]; i++)
        if (!best || fabs(matching->calls.at[i].start_ns - start_ns) < fabs(best->start_ns - start_ns))
            best = &matching->calls.at[i];
    return best;
}

static bool is_culprit(const rs_matching *matching, const rs_finding *finding, const rs_call *call)
{
    return rs_rank_list_find(&finding->ranks, matching->cluster->ranks.at[call->rank].id) != RS_NO_RANK;
}

/* How much of the finding an instance shows; `any_wait_ns` gets its longest wait, whoever caused it. */
static double weight_of(const rs_matching *matching, const rs_finding *finding, const rs_instance *instance,
                        double *any_wait_ns)
{
    double victims_wait_ns = 0;
    bool has_culprit = false;
    for (uint32_t i = 0; i < instance->count; i++) {
        const rs_call *call = rs_member(matching, instance, i);
        bool is_guilty = is_culprit(matching, finding, call);
        has_culprit |= is_guilty;
        *any_wait_ns = fmax(*any_wait_ns, call->wait_ns);
        victims_wait_ns = fmax(victims_wait_ns, is_guilty ? 0 : call->wait_ns);
    }
    if (finding->fault == RS_SLOW_LINK)
        return has_culprit ? instance->transfer_ns - fmax(instance->typical_ns, 0) : 0;
    bool awaits_culprit =
        (instance->last != RS_NONE && is_culprit(matching, finding, &matching->calls.at[instance->last])) ||
        rs_rank_list_find(&finding->ranks, instance->awaited) != RS_NO_RANK;
    return awaits_culprit ? victims_wait_ns : 0;
}

const rs_instance *rs_witness_of(const rs_matching *matching, const rs_finding *finding)
{
    const rs_instance *best = NULL, *longest = NULL;
    double best_ns = 0, longest_ns = -1;
    RS_EACH (const rs_instance, instance, matching->instances) {
        if (!instance->count)
            continue;
        int64_t step = matching->cluster->step_ids.at[rs_member(matching, instance, 0)->step];
        if (finding->steps.count && !RS_FIND_KEY(finding->steps, step))
            continue;
        double wait_ns = 0, weight_ns = weight_of(matching, finding, instance, &wait_ns);
        best = weight_ns > best_ns ? instance : best;
        best_ns = fmax(best_ns, weight_ns);
        longest = wait_ns > longest_ns ? instance : longest;
        longest_ns = fmax(longest_ns, wait_ns);
    }
    return best ? best : longest;
}
