#include "analyze/experts/hot_spots_rows.h"

#include "base/sort.h"

static void add_time(rs_row_times *times, size_t row, int64_t ns)
{
    while (times->times_ns.count <= row)
        RS_PUSH(times->times_ns, RS_UNKNOWN);
    if (rs_known(ns))
        times->times_ns.at[row] = rs_add(rs_max(times->times_ns.at[row], 0), ns);
}

/* A pass or a step. */
typedef struct {
    rs_row_times times;
    size_t kernel_count;
    rs_layer_mark_kind kind;
    bool ended;
} lap;
typedef RS_VEC(lap) laps;

/* Sums the laps of one kind that have `row_count` rows, and frees all. */
static rs_row_times sum_laps(laps *all, rs_layer_mark_kind kind, size_t row_count)
{
    rs_row_times sum = {0};
    RS_EACH (lap, each, *all) {
        bool whole = each->ended && each->times.times_ns.count == row_count;
        for (size_t row = 0; each->kind == kind && whole && row < row_count; row++)
            add_time(&sum, row, each->times.times_ns.at[row]);
        *(whole ? &sum.laps : &sum.dropped) += each->kind == kind;
        RS_FREE(each->times.times_ns);
    }
    RS_FREE(*all);
    return sum;
}

/* From a layer's mark until the next mark. After the end of a pass, there is no layer. */
typedef struct {
    int64_t start_ns;
    size_t pass, layer;
    bool is_layer;
} period;
typedef RS_VEC(period) periods;

static periods list_passes(const rs_rank *rank, laps *passes)
{
    periods found = {0};
    const rs_layer_mark *last = NULL;
    RS_EACH (const rs_layer_mark, mark, rank->layer_marks) {
        /* One call may be recorded at two levels. */
        if (last && mark->kind == last->kind && mark->start_ns < last->end_ns && mark->end_ns <= last->end_ns)
            continue;
        if (mark->kind == RS_END_OF_PASS) {
            if (passes->count)
                RS_LAST(*passes)->ended = true;
            RS_PUSH(found, (period){.start_ns = mark->start_ns});
        } else {
            if (!last || last->kind != mark->kind)
                RS_PUSH(*passes, (lap){.kind = mark->kind});
            rs_row_times *times = &RS_LAST(*passes)->times;
            RS_PUSH(found, (period){mark->start_ns, passes->count - 1, times->times_ns.count, true});
            RS_PUSH(times->times_ns, RS_UNKNOWN);
        }
        last = mark;
    }
    return found;
}

/* The host runs ahead, so the capture may have ended before the device had done the last passes. */
static void doubt_last_passes(laps *passes, rs_layer_mark_kind kind, size_t layer_count)
{
    size_t usual = 0;
    RS_EACH (const lap, pass, *passes)
        if (!usual && pass->kind == kind && pass->ended && pass->times.times_ns.count == layer_count)
            usual = pass->kernel_count;
    for (size_t i = passes->count; i-- && passes->at[i].kernel_count < usual;)
        passes->at[i].ended = false;
}

rs_row_times rs_times_by_layer(const rs_rank *rank, rs_pass_kind pass)
{
    laps passes = {0};
    periods timetable = list_passes(rank, &passes);
    RS_EACH (const rs_expert_kernel, kernel, rank->expert_kernels) {
        size_t begun = rs_known(kernel->launch_ns) ? RS_COUNT_UP_TO(timetable, kernel->launch_ns) : 0;
        if (!begun || !timetable.at || !passes.at || !timetable.at[begun - 1].is_layer)
            continue;
        lap *own = &passes.at[timetable.at[begun - 1].pass];
        add_time(&own->times, timetable.at[begun - 1].layer, kernel->end_ns - kernel->start_ns);
        own->kernel_count++;
    }
    RS_FREE(timetable);
    /* A shorter pass began before the capture, or is a draft model's. */
    size_t layer_count = 0;
    RS_EACH (const lap, each, passes)
        if (each->ended && each->times.times_ns.count > layer_count)
            layer_count = each->times.times_ns.count;
    rs_layer_mark_kind kind = pass == RS_PREFILL ? RS_PREFILL_LAYER : RS_DECODE_LAYER;
    doubt_last_passes(&passes, kind, layer_count);
    return sum_laps(&passes, kind, layer_count);
}

static size_t usual_row_count(const laps *steps)
{
    RS_VEC(int64_t) counts = {0};
    RS_EACH (const lap, step, *steps)
        RS_PUSH(counts, (int64_t)step->times.times_ns.count);
    RS_SORT_BY_KEY(counts);
    size_t median = counts.count ? (size_t)counts.at[counts.count / 2] : 0;
    RS_FREE(counts);
    return median;
}

rs_row_times rs_times_by_stretch(const rs_rank *rank)
{
    RS_VEC(int64_t) exchanges_ns = {0};
    RS_EACH (const rs_comm_op, op, rank->comm_ops)
        if (op->kind == RS_COMM_ALL_TO_ALL)
            RS_PUSH(exchanges_ns, op->start_ns);
    RS_EACH (const rs_expert_kernel, kernel, rank->expert_kernels)
        if (kernel->role == RS_FUSED_EXCHANGE)
            RS_PUSH(exchanges_ns, kernel->start_ns);
    RS_SORT_BY_KEY(exchanges_ns);
    laps steps = {0};
    const rs_expert_kernel *last = NULL;
    size_t last_passed = 0;
    RS_EACH (const rs_expert_kernel, kernel, rank->expert_kernels) {
        size_t passed = RS_COUNT_UP_TO(exchanges_ns, kernel->start_ns);
        bool in_a_step = kernel->step == RS_NO_STEP || rs_rank_step(rank, kernel->step);
        if (kernel->role != RS_GROUPED_PRODUCT || !passed || !in_a_step)
            continue;
        if (!last || last->step != kernel->step)
            RS_PUSH(steps, (lap){.ended = true});
        rs_row_times *times = &RS_LAST(steps)->times;
        add_time(times, times->times_ns.count - (times->times_ns.count && passed == last_passed),
                 kernel->end_ns - kernel->start_ns);
        last = kernel;
        last_passed = passed;
    }
    RS_FREE(exchanges_ns);
    return sum_laps(&steps, RS_NO_LAYER_MARK, usual_row_count(&steps));
}
