#include "analyze/breakdown/breakdown.h"

#include "base/sort.h"
#include "model/interval.h"

#include <math.h>

static rs_answer is_pipeline_receive(const rs_cluster *cluster, const rs_rank *rank, const rs_comm_op *op)
{
    if (!rs_comm_may_receive(op->kind) || cluster->stage_count == 1)
        return RS_NO;
    const rs_group *group = rs_cluster_group(cluster, rank, op->group_id);
    if (group && group->kind && !rs_group_is(group, "world"))
        return rs_group_is(group, "pp") ? RS_YES : RS_NO;
    const rs_rank *peer = op->peer == RS_NO_RANK ? NULL : rs_cluster_rank(cluster, op->peer);
    if (peer && peer->stage != RS_NO_RANK && rank->stage != RS_NO_RANK)
        return peer->stage != rank->stage ? RS_YES : RS_NO;
    /* With no role to go by, Ascend's receives count, as they do for the vendor. */
    return rank->format == RS_FORMAT_KINETO ? RS_UNCERTAIN : RS_YES;
}

static int by_step(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_comm_op *)a)->step, ((const rs_comm_op *)b)->step);
}

static int64_t measured_bubble(const rs_cluster *cluster, const rs_rank *rank, int64_t step)
{
    const rs_comm_op *ops = rank->comm_ops.at;
    rs_union receives = {0};
    bool certain = true;
    size_t end =
               rs_count_before(ops, rank->comm_ops.count, sizeof *ops, &(rs_comm_op){.step = step}, by_step),
           first = end;
    while (first && ops[first - 1].step == step)
        first--;
    for (size_t i = first; certain && i < end; i++) {
        rs_answer counts = is_pipeline_receive(cluster, rank, &ops[i]);
        certain = counts != RS_UNCERTAIN;
        if (counts == RS_YES)
            rs_union_add(&receives, ops[i].start_ns, ops[i].end_ns);
    }
    return certain ? receives.length_ns : RS_UNKNOWN;
}

static int64_t bubble_of(const rs_cluster *cluster, const rs_rank *rank, const rs_step *step,
                         bool *is_recorded)
{
    /* A step that is unknown in a trace has lost its receives with the rest. */
    if (rank->parts & RS_PART_RECEIVES && !step->lacks_receives)
        return rs_known(step->computing_ns) || !(rank->damaged & RS_PART_RECEIVES)
                   ? measured_bubble(cluster, rank, step->id)
                   : RS_UNKNOWN;
    if (rs_known(step->span_ns) &&
        (cluster->stage_count == 1 || rs_add(step->overlapped_ns, step->not_overlapped_ns) == 0))
        return 0;
    /* In a pipeline the profiler's zero only means that the receives were batched. */
    if (step->recorded_bubble_ns == 0 && cluster->stage_count > 1)
        return RS_UNKNOWN;
    *is_recorded = rs_known(step->recorded_bubble_ns);
    return step->recorded_bubble_ns;
}

rs_breakdown rs_breakdown_of_step(const rs_cluster *cluster, const rs_rank *rank, const rs_step *step)
{
    rs_breakdown row = {.rank = rank->id,
                        .stage = rank->stage,
                        .step = step->id,
                        .step_count = !step->empty,
                        .incomplete = rank->damaged & RS_PART_STEPS};
    int64_t *ns = row.ns;
    ns[RS_PREPARING] = step->preparing_ns;
    ns[RS_COMPUTING] = step->computing_ns;
    ns[RS_PURE_COMPUTING] = rs_subtract(step->computing_ns, step->overlapped_ns);
    ns[RS_OVERLAPPED] = step->overlapped_ns;
    ns[RS_NOT_OVERLAPPED] = step->not_overlapped_ns;
    ns[RS_FREE_TIME] = step->free_ns;
    ns[RS_BUBBLE] = bubble_of(cluster, rank, step, &row.bubble_is_recorded);
    ns[RS_STAGE] = rs_subtract(step->span_ns, ns[RS_BUBBLE]);
    ns[RS_TOTAL] = rs_step_total_ns(step);
    return row;
}

rs_breakdown rs_breakdown_mean(const rs_breakdown *rows, size_t count)
{
    rs_breakdown mean = rows[0];
    mean.step = RS_NO_STEP;
    mean.step_count = 0;
    for (size_t i = 0; i < count; i++)
        mean.step_count += rows[i].step_count;
    for (int figure = 0; mean.step_count && figure < RS_FIGURE_COUNT; figure++) {
        int64_t sum = 0, known = 0;
        for (size_t i = 0; i < count; i++) {
            if (rows[i].step_count && rs_known(rows[i].ns[figure])) {
                sum = rs_add(sum, rows[i].ns[figure]);
                known++;
            }
        }
        mean.ns[figure] = known && rs_known(sum) ? sum / known + sum % known * 2 / known : RS_UNKNOWN;
    }
    return mean;
}

static int by_stage_number(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_breakdown *)a)->stage, ((const rs_breakdown *)b)->stage);
}

void rs_breakdowns_sort_by_stage(rs_breakdowns *rows)
{
    RS_SORT(*rows, by_stage_number, NULL);
}

double rs_breakdown_ratio(const rs_breakdown *row, rs_figure figure)
{
    return rs_known(row->ns[figure]) && row->ns[RS_TOTAL] > 0
               ? (double)row->ns[figure] / (double)row->ns[RS_TOTAL]
               : NAN;
}

rs_distribution rs_breakdown_distribution(const rs_breakdown *rows, size_t count, rs_figure figure)
{
    typedef struct {
        int64_t ns;
        int32_t rank;
    } sample;
    RS_VEC(sample) samples = {0};
    for (size_t i = 0; i < count; i++)
        if (rows[i].step_count && rs_known(rows[i].ns[figure]))
            RS_PUSH(samples, (sample){rows[i].ns[figure], rows[i].rank});
    if (!samples.count)
        return (rs_distribution){RS_UNKNOWN, RS_UNKNOWN, RS_UNKNOWN, RS_UNKNOWN, RS_NO_RANK, RS_NO_RANK};
    RS_SORT_BY_KEY(samples);
    size_t n = samples.count;
    const sample *s = samples.at;
    int64_t below = s[(n - 1) / 2].ns, above = s[n / 2].ns;
    rs_distribution result = {s[0].ns,
                              below / 2 + above / 2 + (below & above & 1),
                              s[(n * 95 + 99) / 100 - 1].ns,
                              s[n - 1].ns,
                              s[0].rank,
                              s[n - 1].rank};
    RS_FREE(samples);
    return result;
}
