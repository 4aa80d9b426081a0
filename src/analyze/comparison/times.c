/* times.c: where the step of each rank went, and the means of the stages and runs. */
#include "analyze/comparison/runs.h"

/* Of the communication that no computing covers, the share that is waiting. A call ends with its transfer,
 * and computing covers its start first. NaN when the waiting of most of it is unknown. */
static double waiting_share(const rs_compared *run, uint32_t rank, const rs_leg *leg)
{
    double exposed_ns = 0, known_ns = 0, waiting_ns = 0;
    for (uint32_t i = leg->first_call; i < leg->first_call + leg->call_count; i++) {
        const rs_call *call = &run->matching->calls.at[i];
        const rs_op_context *context =
            RS_FIND_SPAN(run->cluster->ranks.at[rank].kernels.contexts, rs_call_op(run->matching, call));
        double covered_ns = context ? (double)context->busy_during_ns : 0;
        double own_ns = rs_greater(rs_call_length(call) - covered_ns, 0);
        exposed_ns += own_ns;
        if (rs_knows_waiting(run, call)) {
            known_ns += own_ns;
            waiting_ns += rs_clamp(call->wait_ns - covered_ns, 0, own_ns);
        }
    }
    return known_ns > exposed_ns / 2 ? waiting_ns / known_ns : NAN;
}

/* Idle time is what is left of the job's step, so that the parts add up to it. */
static void fill_up_with_idle(const rs_compared *run, rs_side side, rs_time_row *row)
{
    row->spent[RS_SPENT_IDLE].ns[side] = rs_series_mean(run->step) - row->spent[RS_SPENT_COMPUTING].ns[side] -
                                         row->spent[RS_SPENT_COMMUNICATION].ns[side];
}

static void measure_rank(const rs_compared *run, uint32_t rank, rs_side side, rs_time_row *row)
{
    rs_series spent[RS_SPENT_COUNT] = {0};
    double weighed_ns = 0, weights_ns = 0;
    for (uint32_t step = 0; step < run->chain->step_count; step++) {
        const rs_step *figures = rs_rank_step(&run->cluster->ranks.at[rank], run->cluster->step_ids.at[step]);
        if (!rs_counts_step(run, step) || !figures || figures->empty)
            continue;
        double computing_ns = rs_real(figures->computing_ns),
               exposed_ns = rs_real(figures->not_overlapped_ns);
        double share = waiting_share(run, rank, rs_leg_at(run->chain, rank, step));
        rs_series_add(&spent[RS_SPENT_COMPUTING], computing_ns);
        rs_series_add(&spent[RS_SPENT_COMMUNICATION], exposed_ns);
        if (!isnan(share * exposed_ns)) {
            weighed_ns += share * exposed_ns;
            weights_ns += exposed_ns;
        }
    }
    row->present[side] = true;
    for (int part = 0; part < RS_SPENT_COUNT; part++)
        row->spent[part].ns[side] = rs_series_mean(spent[part]);
    double exposed_ns = row->spent[RS_SPENT_COMMUNICATION].ns[side];
    double waiting_ns = exposed_ns == 0 ? 0 : weights_ns != 0 ? exposed_ns * weighed_ns / weights_ns : NAN;
    row->spent[RS_SPENT_WAITING].ns[side] = waiting_ns;
    row->spent[RS_SPENT_TRANSFER].ns[side] = exposed_ns - waiting_ns;
    fill_up_with_idle(run, side, row);
}

static rs_time_row absent_row(int32_t id)
{
    rs_time_row row = {.id = id};
    for (int part = 0; part < RS_SPENT_COUNT; part++)
        row.spent[part] = (rs_both){{NAN, NAN}};
    return row;
}

typedef struct {
    rs_series spent[RS_SPENT_COUNT];
    bool present;
} tally;

static void add_to_tally(tally *sum, const rs_time_row *row, rs_side side, bool counts)
{
    sum->present = true;
    for (int part = 0; counts && part < RS_SPENT_COUNT; part++)
        rs_series_add(&sum->spent[part], row->spent[part].ns[side]);
}

/* Ranks whose waiting is unknown are taken to divide their communication as the others do. */
static void take_mean(const rs_compared *run, const tally *sum, rs_side side, rs_time_row *row)
{
    row->present[side] = sum->present;
    for (int part = 0; part < RS_SPENT_COUNT; part++)
        row->spent[part].ns[side] = rs_series_mean(sum->spent[part]);
    double *waiting_ns = &row->spent[RS_SPENT_WAITING].ns[side],
           *transfer_ns = &row->spent[RS_SPENT_TRANSFER].ns[side];
    double exposed_ns = row->spent[RS_SPENT_COMMUNICATION].ns[side];
    if (exposed_ns > 0) {
        *waiting_ns *= exposed_ns / (*waiting_ns + *transfer_ns);
        *transfer_ns = exposed_ns - *waiting_ns;
    }
    fill_up_with_idle(run, side, row);
}

static void average(const rs_compared *run, rs_side side, rs_run_changes *changes)
{
    tally all = {0}, *stages = rs_alloc(changes->stages.count, sizeof *stages);
    const rs_rank *rank = run->cluster->ranks.at;
    RS_EACH (const rs_time_row, row, changes->ranks) {
        if (!row->present[side])
            continue;
        add_to_tally(&all, row, side, rs_counts_in_mean(run, rank));
        if (rank->stage >= 0 && (size_t)rank->stage < changes->stages.count)
            add_to_tally(&stages[rank->stage], row, side, rs_counts_in_mean(run, rank));
        rank++;
    }
    take_mean(run, &all, side, &changes->mean_rank);
    for (size_t stage = 0; stage < changes->stages.count; stage++)
        take_mean(run, &stages[stage], side, &changes->stages.at[stage]);
    free(stages);
}

void rs_compare_times(const rs_compared *runs, rs_run_changes *changes)
{
    rs_ranks ids = {0};
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        RS_EACH (const rs_rank, rank, runs[side].cluster->ranks)
            RS_PUSH(ids, rank->id);
    rs_ranks_make_set(&ids);
    RS_EACH (const int32_t, id, ids) {
        rs_time_row row = absent_row(*id);
        for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
            uint32_t rank = rs_rank_index(runs[side].cluster, *id);
            if (rank != RS_NONE)
                measure_rank(&runs[side], rank, side, &row);
        }
        RS_PUSH(changes->ranks, row);
    }
    RS_FREE(ids);
    int64_t stage_count = rs_max(runs[RS_BASELINE].cluster->stage_count, runs[RS_NEW].cluster->stage_count);
    for (int32_t stage = 0; stage_count > 1 && stage < stage_count; stage++)
        RS_PUSH(changes->stages, absent_row(stage));
    changes->mean_rank = absent_row(RS_NO_RANK);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        average(&runs[side], side, changes);
}
