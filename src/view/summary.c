#include "view/summary.h"

#include "base/sort.h"

enum { LONGEST_LIST = 40 };

static int64_t duration_of(const rs_rank *rank)
{
    if (rank->format == RS_FORMAT_ASCEND_DB && rs_known(rank->capture_length_ns))
        return rank->capture_length_ns;
    int64_t sum = RS_UNKNOWN;
    RS_EACH (const rs_step, step, rank->steps)
        if (rs_known(rs_step_total_ns(step)))
            sum = rs_add(rs_max(sum, 0), rs_step_total_ns(step));
    return sum;
}

int64_t rs_profile_duration_ns(const rs_cluster *cluster)
{
    int64_t longest_ns = RS_UNKNOWN;
    RS_EACH (const rs_rank, rank, cluster->ranks)
        longest_ns = rs_max(longest_ns, duration_of(rank));
    return longest_ns;
}

static void add_rank(const rs_question *question, const rs_rank *rank, rs_summary *summary)
{
    size_t first = summary->rows.count;
    RS_EACH (const rs_step, step, rank->steps)
        if (rs_selects_step(&question->selection, step->id))
            RS_PUSH(summary->rows, rs_breakdown_of_step(question->cluster, rank, step));
    size_t count = summary->rows.count - first;
    if (count)
        RS_PUSH(summary->ranks,
                (rs_rank_summary){rs_breakdown_mean(summary->rows.at + first, count), first, count});
    if (!(rank->parts & RS_PART_STEPS))
        rs_warn(question->log, rank->path,
                "rank %d has no usable step table, kernels or trace, so its times are unknown; add its "
                "step_trace_time.csv or kernel_details.csv",
                rank->id);
}

static void sum_stages(const rs_question *question, const rs_breakdowns *means, rs_summary *summary)
{
    rs_breakdowns staged = {0};
    bool pipelined = false;
    RS_EACH (const rs_breakdown, row, *means)
        if (row->stage != RS_NO_RANK)
            RS_PUSH(staged, *row);
    RS_EACH (const rs_rank, rank, question->cluster->ranks)
        pipelined |= rank->stage > 0;
    rs_breakdowns_sort_by_stage(&staged);
    for (size_t first = 0, last = 0; pipelined && first < staged.count; first = last) {
        rs_ranks ranks = {0};
        for (; last < staged.count && staged.at[last].stage == staged.at[first].stage; last++)
            RS_PUSH(ranks, staged.at[last].rank);
        RS_PUSH(summary->stages, (rs_stage_summary){rs_rank_list_of(question->arena, &ranks),
                                                    rs_breakdown_mean(staged.at + first, last - first)});
        RS_FREE(ranks);
    }
    RS_FREE(staged);
}

static void add_notes(const rs_question *question, const rs_summary *summary)
{
    bool recorded = false, untold = false, uneven = false, incomplete = false;
    RS_EACH (const rs_breakdown, row, summary->rows) {
        incomplete |= row->incomplete;
        recorded |= row->bubble_is_recorded;
        untold |= rs_known(row->ns[RS_COMPUTING]) && !rs_known(row->ns[RS_BUBBLE]);
    }
    RS_EACH (const rs_rank_summary, rank, summary->ranks)
        uneven |= !question->selection.one_step && rank->row_count != question->cluster->step_ids.count;
    size_t absent = 0;
    RS_EACH (const int32_t, rank, question->selection.ranks)
        absent += !rs_cluster_rank(question->cluster, *rank);
    if (absent)
        rs_note(question->log, "absent_ranks", NULL, "%zu of the chosen ranks %s not captured", absent,
                absent == 1 ? "was" : "were");
    if (incomplete)
        rs_note(question->log, "incomplete_ranks", NULL,
                "the ranks marked * or \"incomplete\" lost records, so their figures may be too low and the "
                "advice leaves them out");
    if (recorded)
        rs_note(question->log, "recorded_bubble", NULL,
                "some ranks list no operations, so their bubble is the profiler's own, which leaves out "
                "batched send-receive");
    if (untold)
        rs_note(question->log, "unknown_bubble", NULL,
                "stage and bubble time are unknown where the profile does not tell which operations are "
                "pipeline receives");
    if (uneven)
        rs_note(question->log, "uneven_steps", NULL,
                "not every rank has every step, so their means are over different steps; the advice keeps to "
                "the steps that all have, if there are any");
}

typedef struct {
    rs_figure figure;
    int direction;
} rank_order;

static int in_order(const void *a, const void *b, const void *context)
{
    const rs_breakdown *x = a, *y = b;
    const rank_order *by = context;
    if (by->figure == RS_BY_RANK)
        return by->direction * RS_ORDER(x->rank, y->rank);
    if (rs_known(x->ns[by->figure]) != rs_known(y->ns[by->figure]))
        return rs_known(x->ns[by->figure]) ? -1 : 1;
    return by->direction * RS_ORDER(y->ns[by->figure], x->ns[by->figure]);
}

static rs_breakdowns means_of(const rs_summary *summary)
{
    rs_breakdowns means = {0};
    RS_EACH (const rs_rank_summary, rank, summary->ranks)
        RS_PUSH(means, rank->mean);
    return means;
}

void rs_view_breakdowns(const rs_question *question, rs_summary *summary)
{
    const rs_cluster *cluster = question->cluster;
    *summary = (rs_summary){0};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rs_selects_rank(&question->selection, rank->id))
            add_rank(question, rank, summary);

    rs_breakdowns means = means_of(summary);
    sum_stages(question, &means, summary);
    rs_keep_to_shared_steps(&summary->rows, &means);
    rs_advise(&means, summary->stages.count && !question->selection.ranks.count, question->arena,
              &summary->advice);
    add_notes(question, summary);
    RS_FREE(means);
    summary->selected_ranks = summary->ranks.count;
}

void rs_view_summary(const rs_question *question, rs_figure order_by, rs_summary *summary)
{
    rs_view_breakdowns(question, summary);
    rs_breakdowns means = means_of(summary);
    for (int figure = 0; figure < RS_FIGURE_COUNT; figure++)
        summary->distribution[figure] = rs_breakdown_distribution(means.at, means.count, (rs_figure)figure);
    RS_FREE(means);
    RS_SORT(summary->ranks, in_order, &((rank_order){order_by, question->reverse ? -1 : 1}));
    summary->ranks.count = rs_question_limit(question, summary->ranks.count);
}

const char *rs_advice_message(const rs_question *question, const rs_advice *advice)
{
    rs_language language = question->language;
    rs_arena *arena = question->arena;
    const rs_distribution *range = &advice->range;
    const char *ranks = rs_rank_list_text(arena, &advice->ranks, LONGEST_LIST);
    const char *among =
        advice->stage == RS_NO_RANK
            ? rs_arena_format(arena, rs_translate(language, "ranks %s"), ranks)
            : rs_arena_format(arena, rs_translate(language, "ranks %s of stage %d"), ranks, advice->stage);
    const char *subject = "Free time", *hint = "Look for a slow host or data loader on rank %d.";
    if (advice->figure == RS_COMPUTING) {
        subject = "Computing";
        hint = "Look for a slow card or more work on rank %d.";
    } else if (advice->figure == RS_NOT_OVERLAPPED) {
        subject = "Communication (not overlapped)";
        hint = "Rank %d waits least, so the others may be waiting for it.";
    }
    return rs_arena_format(
        arena,
        rs_translate(
            language,
            "%s differs by %.1f%% of a step among %s: from %.3f ms on rank %d to %.3f ms on rank %d. %s"),
        rs_translate(language, subject), advice->spread * 100, among, (double)range->least_ns / 1e6,
        range->least_rank, (double)range->most_ns / 1e6, range->most_rank,
        rs_arena_format(arena, rs_translate(language, hint),
                        advice->figure == RS_NOT_OVERLAPPED ? range->least_rank : range->most_rank));
}

const char *rs_no_advice_message(const rs_question *question, const rs_advice_list *advice)
{
    const char *verdict =
        !advice->comparisons ? "There are no two like ranks to compare."
        : advice->by_stage
            ? "Within each pipeline stage, the ranks differ by at most 5% of a step in computing, "
              "communication and free time."
            : "The ranks differ by at most 5% of a step in computing, communication and free time.";
    return rs_translate(question->language, verdict);
}

void rs_summary_free(rs_summary *summary)
{
    RS_FREE(summary->rows);
    RS_FREE(summary->ranks);
    RS_FREE(summary->stages);
    RS_FREE(summary->advice.items);
}
