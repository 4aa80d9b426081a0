#include "analyze/breakdown/advice.h"

#include "base/sort.h"

static const double greatest_sound_spread = 0.05;

static int64_t span_of(const rs_breakdown *row)
{
    return rs_add(rs_add(row->ns[RS_COMPUTING], row->ns[RS_NOT_OVERLAPPED]), row->ns[RS_FREE_TIME]);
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
        if (!row->step_count || span_of(row) <= 0)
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
