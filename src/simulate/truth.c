#include "simulate/truth.h"

#include "base/sort.h"
#include "simulate/traffic.h"

#include <math.h>

static int64_t repaired_step_ns(const rs_sim_timeline *timeline, rs_sim_dose *doses, size_t fault)
{
    doses[fault].repaired = true;
    int64_t step_ns = rs_sim_step_ns(timeline->job, timeline->programs, doses);
    doses[fault].repaired = false;
    return step_ns;
}

/* Runs with one fault alone. */
typedef struct {
    const rs_sim_timeline *timeline;
    size_t fault;
    rs_sim_dose *doses;
    int64_t step_ns, repaired_ns;
} trial;

/* Returns the fault's share of the step. */
static double try_factor(trial *t, double factor)
{
    rs_sim_fault_kind kind = t->timeline->job->faults.at[t->fault].kind;
    t->doses[t->fault].factor = factor;
    t->step_ns = rs_sim_step_ns(t->timeline->job, t->timeline->programs, t->doses);
    if (!t->repaired_ns || kind == RS_SIM_STAGE_IMBALANCE || kind == RS_SIM_LOAD_IMBALANCE ||
        kind == RS_SIM_INCAST)
        t->repaired_ns = repaired_step_ns(t->timeline, t->doses, t->fault);
    return 1 - (double)t->repaired_ns / (double)t->step_ns;
}

/* Bisects on the logarithm of the factor's excess over 1, since launches need 100 where a device needs 1.05.
 */
static bool reach_cost(trial *t, double cost, rs_error *err)
{
    enum { MOST_ROUNDS = 40 };
    const double tolerance = 0.005;
    rs_sim_fault_kind kind = t->timeline->job->faults.at[t->fault].kind;
    double low = 1e-5, most = 0,
           high = (kind == RS_SIM_EXPERT_IMBALANCE ? t->timeline->job->ep : rs_sim_most_factor(kind)) - 1;
    for (int round = 0; round < MOST_ROUNDS && high > low * 1.0001; round++) {
        double excess = sqrt(low * high), share = try_factor(t, 1 + excess);
        most = fmax(most, share);
        if (fabs(share - cost) <= tolerance * cost)
            return true;
        *(share < cost ? &low : &high) = excess;
    }
    if (most >= cost)
        return true;
    if (most < 0.0005)
        return rs_fail(err, RS_ERR_USAGE, "it costs this job nothing, however strong it is");
    return rs_fail(err, RS_ERR_USAGE, "it can cost this job at most %.1f%% of the step",
                   floor(1000 * most) / 10);
}

static rs_sim_dose *no_doses(const rs_sim_job *job)
{
    rs_sim_dose *doses = rs_alloc(job->faults.count, sizeof *doses);
    for (size_t i = 0; i < job->faults.count; i++)
        doses[i].factor = 1;
    return doses;
}

/* Faults hide each other, so a cost that was asked for is met with that fault alone. */
static bool judge_alone(const rs_sim_timeline *timeline, size_t index, rs_sim_truth *truth, rs_error *err)
{
    const rs_sim_fault *fault = &timeline->job->faults.at[index];
    trial t = {timeline, index, no_doses(timeline->job), 0, 0};
    bool ok = true;
    if (fault->cost > 0)
        ok = reach_cost(&t, fault->cost, err) || rs_wrap(err, "--fault %s", fault->spec);
    else
        try_factor(&t, fault->factor);
    int64_t cost_ns = t.step_ns - t.repaired_ns;
    RS_PUSH(truth->faults, (rs_sim_verdict){t.doses[index].factor, cost_ns, cost_ns, {0}, {0}});
    free(t.doses);
    return ok;
}

/* Adds both ends of the rank's large transfers over the slow link, and says whether there were any. */
static bool add_link_ends(const rs_sim_timeline *timeline, const rs_sim_strength *slow,
                          const rs_sim_route *route, const rs_sim_instruction *instruction, int32_t rank,
                          rs_ranks *ends)
{
    enum { LEAST_BYTES = 1000000 };
    rs_sim_flow flows[RS_SIM_MOST_FLOWS];
    size_t count = rs_sim_flows_of(timeline->job, &timeline->conditions[0], route, instruction, rank, flows),
           known = ends->count;
    for (const rs_sim_flow *flow = flows; flow < flows + count; flow++) {
        int32_t peer = rs_sim_member(&route->members, flow->peer);
        if (flow->size_bytes >= LEAST_BYTES && rs_sim_link_factor(timeline->job, slow, rank, peer) > 1) {
            RS_PUSH(*ends, rank);
            RS_PUSH(*ends, peer);
        }
    }
    return ends->count > known;
}

/* Every step has the same routes, so the first tells. */
static void find_slowed_ranks(const rs_sim_timeline *timeline, const rs_sim_fault *fault,
                              rs_sim_verdict *verdict)
{
    rs_sim_strength slow = {fault, verdict->factor};
    bool *counted = rs_alloc(timeline->meetings.count, sizeof *counted);
    for (int32_t rank = 0; rank < rs_sim_world_size(timeline->job); rank++) {
        RS_EACH (const rs_sim_instruction, each, timeline->programs[rs_sim_stage_of(timeline->job, rank)]) {
            size_t meeting = timeline->events[rank][each->place].meeting;
            if (!each->communicates || !timeline->events[rank][each->place].end_ns)
                continue;
            const rs_sim_route *route = &timeline->meetings.at[meeting].route;
            if (!add_link_ends(timeline, &slow, route, each, rank, &verdict->link_ends) || counted[meeting])
                continue;
            counted[meeting] = true;
            for (int32_t i = 0; i < rs_sim_group_size(&route->members); i++)
                RS_PUSH(verdict->slowed_ranks, rs_sim_member(&route->members, i));
        }
    }
    rs_ranks_make_set(&verdict->slowed_ranks);
    rs_ranks_make_set(&verdict->link_ends);
    free(counted);
}

static int by_start(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_sim_episode *)a)->start_ns, ((const rs_sim_episode *)b)->start_ns);
}

/* Of the first rank that is written. */
static int64_t first_operation_ns(const rs_sim_timeline *timeline)
{
    int32_t rank = 0;
    while (rs_ranks_contain(&timeline->job->omitted, rank))
        rank++;
    const rs_sim_program *program = &timeline->programs[rs_sim_stage_of(timeline->job, rank)];
    RS_EACH (const rs_sim_instruction, each, *program)
        if (each->communicates)
            return timeline->events[rank][program->count + (size_t)each->place].start_ns;
    return 0;
}

/* Only planted sends are throttled, so a thin uplink that the job's own traffic overloads would be a lie. */
static bool list_episodes(rs_sim_timeline *timeline, rs_sim_truth *truth, rs_error *err)
{
    const rs_sim_job *job = timeline->job;
    const rs_sim_incast *incast = rs_sim_incast_of(job);
    int64_t origin_ns = first_operation_ns(timeline);
    rs_sim_watch_traffic(timeline);
    RS_EACH (const rs_sim_episode, each, timeline->episodes) {
        if (incast && !each->planted && each->kind != RS_SIM_AT_CARD && each->target == incast->leaf)
            return rs_fail(
                err, RS_ERR_USAGE,
                "the job's own traffic would overload the thin uplink of leaf %d; take more uplinks, or a "
                "strategy whose stages fill whole hosts and whose ep groups stay on one host or leaf",
                incast->leaf);
        rs_sim_episode moved = *each;
        moved.start_ns -= origin_ns;
        moved.end_ns -= origin_ns;
        rs_sim_note_overload(&truth->episodes, &moved);
    }
    RS_SORT(truth->episodes, by_start, NULL);
    return true;
}

bool rs_sim_truth_find(rs_sim_timeline *timeline, rs_sim_truth *truth, rs_error *err)
{
    const rs_sim_job *job = timeline->job;
    *truth = (rs_sim_truth){0};
    for (size_t i = 0; i < job->faults.count; i++)
        if (!judge_alone(timeline, i, truth, err))
            return false;
    rs_sim_dose *doses = no_doses(job);
    for (size_t i = 0; i < truth->faults.count; i++)
        doses[i].factor = truth->faults.at[i].factor;
    truth->step_ns = rs_sim_timeline_record(timeline, doses);
    for (size_t i = 0; i < truth->faults.count; i++) {
        if (truth->faults.count > 1)
            truth->faults.at[i].cost_ns = truth->step_ns - repaired_step_ns(timeline, doses, i);
        if (job->faults.at[i].kind == RS_SIM_SLOW_LINK)
            find_slowed_ranks(timeline, &job->faults.at[i], &truth->faults.at[i]);
    }
    free(doses);
    return list_episodes(timeline, truth, err);
}

void rs_sim_truth_free(rs_sim_truth *truth)
{
    RS_EACH (rs_sim_verdict, verdict, truth->faults) {
        RS_FREE(verdict->slowed_ranks);
        RS_FREE(verdict->link_ends);
    }
    RS_FREE(truth->faults);
    rs_sim_episodes_free(&truth->episodes);
}
