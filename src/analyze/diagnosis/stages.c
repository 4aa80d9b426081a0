/* A pipeline stage with more work than the others. Only the micro-batches count: the optimizer's share does
 * not hold up the pipeline. */
#include "analyze/diagnosis/kernels.h"

static bool is_pipeline_call(const rs_inquiry *inquiry, const rs_call *call)
{
    const rs_instance *instance = rs_instance_of(inquiry->chain->matching, call);
    const rs_group *group = rs_group_at(inquiry->chain->matching, instance->group);
    return instance->is_pair &&
           (!group || !group->kind || rs_group_is(group, "pp") || rs_group_is(group, "world"));
}

/* How many of the leg's marks the micro-batches take. They end when, after the last send or receive, the rank
 * first waits in a group that it did not use among those. */
static uint32_t micro_batch_marks(const rs_inquiry *inquiry, const rs_leg *leg)
{
    enum { MOST_GROUPS = 16 };
    const rs_chain *chain = inquiry->chain;
    const rs_call *calls = chain->matching->calls.at;
    uint32_t first = leg->first_call, last = first + leg->call_count, groups[MOST_GROUPS], group_count = 0;
    while (first < last && !is_pipeline_call(inquiry, &calls[first]))
        first++;
    while (last > first && !is_pipeline_call(inquiry, &calls[last - 1]))
        last--;
    for (uint32_t m = 0; first < last && m < leg->mark_count; m++) {
        const rs_mark *mark = &chain->marks.at[leg->first_mark + m];
        if (mark->kind != RS_MARK_JOIN || mark->call < first)
            continue;
        uint32_t group = rs_instance_of(chain->matching, &calls[mark->call])->group, known = 0;
        while (known < group_count && groups[known] != group)
            known++;
        if (known == group_count && mark->call >= last)
            return m + 1;
        if (known == group_count && group_count < MOST_GROUPS)
            groups[group_count++] = group;
    }
    return leg->mark_count;
}

static double micro_batch_work(const rs_inquiry *inquiry, size_t index)
{
    const rs_leg *leg = &inquiry->chain->legs[index];
    double busy_ns = leg->mark_count ? 0 : leg->busy_ns;
    for (uint32_t m = micro_batch_marks(inquiry, leg); m--;)
        busy_ns += inquiry->chain->busy_ns.at[leg->first_mark + m];
    return rs_at_usual_speed(inquiry, index, busy_ns) - inquiry->routed_ns[index];
}

/* An excess is a leg and the factor that levels it. */
static void level_stages(const rs_inquiry *inquiry, const rs_suspect *suspect, rs_plan *plan)
{
    RS_EACH (const rs_excess, excess, suspect->excesses) {
        rs_leg part = inquiry->chain->legs[excess->index];
        part.mark_count = micro_batch_marks(inquiry, &part);
        rs_plan_scale_leg(&part, plan->busy_ns, excess->amount);
    }
}

typedef struct {
    rs_inquiry *inquiry;
    size_t stages, steps; /* the stages are the peer sets */
    double *work_ns;      /* of each stage and step */
    double *mean_ns;      /* of each step over the stages; NaN unless all have it */
} pipeline;

static bool is_stage(const pipeline *p, size_t set)
{
    return p->inquiry->cluster->ranks.at[p->inquiry->peer_sets.at[set].at[0]].stage != RS_NO_RANK;
}

static size_t measure(pipeline *p)
{
    rs_samples values = {0};
    size_t stages = 0;
    for (size_t set = 0; set < p->stages; set++) {
        for (size_t step = 0; step < p->steps && is_stage(p, set); step++) {
            values.count = 0;
            RS_EACH (const uint32_t, rank, p->inquiry->peer_sets.at[set])
                if (rs_is_comparable(p->inquiry, *rank * p->steps + step))
                    rs_sample(&values, micro_batch_work(p->inquiry, *rank * p->steps + step));
            p->mean_ns[step] += p->work_ns[set * p->steps + step] = rs_low_median(&values);
        }
        stages += is_stage(p, set);
    }
    for (size_t step = 0; step < p->steps; step++)
        p->mean_ns[step] /= (double)stages;
    RS_FREE(values);
    return stages;
}

static double others_of(double own_ns, double mean_ns, size_t stages)
{
    return (mean_ns * (double)stages - own_ns) / (double)(stages - 1);
}

typedef struct {
    size_t known, over, striking;
} step_tally;

/* Marks and counts the steps in which one stage stands out. */
static step_tally tally_steps(const pipeline *p, size_t set, size_t stages, bool *uneven)
{
    double limit = p->inquiry->thresholds->stage;
    step_tally tally = {0};
    for (size_t step = 0; step < p->steps; step++) {
        double own_ns = p->work_ns[set * p->steps + step],
               excess = own_ns / others_of(own_ns, p->mean_ns[step], stages) - 1;
        uneven[step] = excess >= limit;
        tally.known += isnan(excess) ? 0 : 1;
        tally.over += uneven[step];
        tally.striking += excess >= 2 * limit;
    }
    return tally;
}

/* Marks the steps in which the worst stage stands out: all, if it does so in most. */
static bool find_uneven_steps(const pipeline *p, size_t stages, bool *uneven)
{
    const double most_steps = 0.7;
    size_t most = 0, worst = 0;
    for (size_t set = 0; set < p->stages; set++) {
        size_t over = tally_steps(p, set, stages, uneven).over;
        if (over > most) {
            most = over;
            worst = set;
        }
    }
    step_tally tally = tally_steps(p, worst, stages, uneven);
    bool persists = most && (double)most >= most_steps * (double)tally.known;
    for (size_t step = 0; persists && step < p->steps; step++)
        uneven[step] = p->mean_ns[step] > 0;
    return persists || tally.striking > 1;
}

static void add_suspect(pipeline *p, size_t stages, const bool *uneven)
{
    rs_inquiry *inquiry = p->inquiry;
    rs_suspect *suspect = rs_add_suspect(inquiry, RS_STAGE_IMBALANCE, level_stages);
    rs_indexes heavy = {0}, light = {0};
    double mean_ns = rs_mean_step(inquiry, p->mean_ns, uneven), most_ns = 0, share = 0;
    for (size_t step = 0; step < p->steps; step++)
        share += suspect->in_step[step] = uneven[step];
    for (size_t set = 0; set < p->stages; set++)
        most_ns = fmax(most_ns, rs_mean_step(inquiry, p->work_ns + set * p->steps, uneven));
    for (size_t set = 0; set < p->stages; set++) {
        const rs_indexes *ranks = &inquiry->peer_sets.at[set];
        double own_ns = rs_mean_step(inquiry, p->work_ns + set * p->steps, uneven);
        bool is_heavy = own_ns - mean_ns >= (most_ns - mean_ns) / 2;
        for (size_t i = 0; i < ranks->count * p->steps && own_ns > 0; i++) {
            size_t step = i % p->steps;
            uint32_t leg = (uint32_t)(ranks->at[i / p->steps] * p->steps + step);
            if (is_heavy && !step)
                RS_PUSH(suspect->culprits, rs_rank_of_leg(inquiry, leg)->id);
            if (!uneven[step] || !(p->work_ns[set * p->steps + step] > 0))
                continue;
            RS_PUSH(suspect->excesses,
                    (rs_excess){leg, p->mean_ns[step] / p->work_ns[set * p->steps + step]});
            if (!inquiry->abnormal[leg])
                RS_PUSH(*(is_heavy ? &heavy : &light), leg);
        }
        if (is_heavy)
            RS_PUSH(suspect->finding.evidence,
                    (rs_evidence){RS_SHOWN_BY_STAGE, own_ns, others_of(own_ns, mean_ns, stages),
                                  .number = inquiry->cluster->ranks.at[ranks->at[0]].stage});
    }
    suspect->finding.ceiling_ns = (most_ns - mean_ns) * share / (double)inquiry->diagnosis->step_count;
    size_t figures = suspect->finding.evidence.count;
    rs_show_kernels(inquiry, &heavy, &light, true, &suspect->finding);
    if (suspect->finding.evidence.count == figures)
        suspect->finding.confidence = RS_MEDIUM_CONFIDENCE;
    RS_FREE(heavy);
    RS_FREE(light);
}

void rs_suspect_stages(rs_inquiry *inquiry)
{
    size_t sets = inquiry->peer_sets.count, steps = inquiry->chain->step_count;
    if (sets < 2)
        return;
    pipeline p = {inquiry, sets, steps, rs_alloc(sets * steps, sizeof(double)),
                  rs_alloc(steps, sizeof(double))};
    bool *uneven = rs_alloc(steps, sizeof *uneven);
    size_t stages = measure(&p);
    inquiry->diagnosis->compares_stages = stages > 1 && rs_mean_step(inquiry, p.mean_ns, NULL) > 0;
    if (inquiry->diagnosis->compares_stages && find_uneven_steps(&p, stages, uneven))
        add_suspect(&p, stages, uneven);
    free(uneven);
    free(p.work_ns);
    free(p.mean_ns);
}
