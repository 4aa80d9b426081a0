#include "analyze/breakdown/advice.h"

#include "base/sort.h"

static const double greatest_sound_spread = 0.05;

static int64_t span_of(const rs_breakdown *row)
{
    return rs_add(rs_add(row->ns[RS_COMPUTING], row->ns[RS_NOT_OVERLAPPED]), row->ns[RS_FREE_TIME]);
}

static bool is_comparable(const rs_breakdown *row)
{
    return row->step_count && !row->incomplete && span_of(row) > 0;
}

void rs_keep_to_shared_steps(const rs_breakdowns *rows, rs_breakdowns *means)
{
    RS_VEC(int64_t) steps = {0};
    size_t ranks = 0, next = 0;
    RS_EACH (const rs_breakdown, row, *rows)
        if (is_comparable(row))
            RS_PUSH(steps, row->step);
    RS_SORT_BY_KEY(steps);
    RS_EACH (const rs_breakdown, mean, *means)
        ranks += is_comparable(mean);

    rs_breakdowns shared = {0};
    RS_EACH (rs_breakdown, mean, *means) {
        for (shared.count = 0; next < rows->count && rows->at[next].rank == mean->rank; next++) {
            const rs_breakdown *row = &rows->at[next];
            size_t up_to = RS_COUNT_UP_TO(steps, row->step);
            if (is_comparable(row) && steps.at && ranks && up_to >= ranks &&
                steps.at[up_to - ranks] == row->step)
                RS_PUSH(shared, *row);
        }
        if (shared.count)
            *mean = rs_breakdown_mean(shared.at, shared.count);
    }
    RS_FREE(shared);
    RS_FREE(steps);
}

static void compare(const rs_breakdown *rows, size_t count, int32_t stage, rs_arena *arena,
                    rs_advice_list *advice)
{
    static const rs_figure figures[] = {RS_COMPUTING, RS_NOT_OVERLAPPED, RS_FREE_TIME};
    rs_ranks ranks = {0};
    double mean_ns = 0;
    for (size_t i = 0; i < count; i++) {
        RS_PUSH(ranks, rows[i].rank);
        mean_ns += (double)span_of(&rows[i]) / (double)count;
    }
    advice->comparisons++;
    for (size_t f = 0; f < RS_COUNT(figures); f++) {
        rs_distribution range = rs_breakdown_distribution(rows, count, figures[f]);
        double spread = (double)(range.most_ns - range.least_ns) / mean_ns;
        if (spread > greatest_sound_spread)
            RS_PUSH(advice->items,
                    (rs_advice){figures[f], stage, rs_rank_list_of(arena, &ranks), range, spread});
    }
    RS_FREE(ranks);
}

static int by_falling_spread(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(((const rs_advice *)b)->spread, ((const rs_advice *)a)->spread);
}

void rs_advise(const rs_breakdowns *rows, bool by_stage, rs_arena *arena, rs_advice_list *advice)
{
    rs_breakdowns usable = {0};
    advice->by_stage = by_stage;
    RS_EACH (const rs_breakdown, row, *rows) {
        if (!is_comparable(row))
            continue;
        RS_PUSH(usable, *row);
        RS_LAST(usable)->stage = by_stage ? row->stage : RS_NO_RANK;
    }
    rs_breakdowns_sort_by_stage(&usable);
    for (size_t first = 0, last = 0; first < usable.count; first = last) {
        while (last < usable.count && usable.at[last].stage == usable.at[first].stage)
            last++;
        if (last - first > 1)
            compare(usable.at + first, last - first, usable.at[first].stage, arena, advice);
    }
    RS_FREE(usable);
    RS_SORT(advice->items, by_falling_spread, NULL);
}
