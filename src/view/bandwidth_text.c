#include "view/bandwidth_text.h"

enum { LONGEST_LIST = 60 };

static const char *joined(rs_arena *arena, const char *text, const char *separator, const char *more)
{
    return more ? rs_arena_format(arena, "%s%s%s", text, *text ? separator : "", more) : text;
}

const char *rs_run_title(const rs_question *question, const rs_bench_run *run)
{
    rs_arena *arena = question->arena;
    const char *title = run->collective ? run->collective : RS_WORDS(question, "unknown collective");
    title = joined(arena, joined(arena, title, " ", run->datatype), " ", run->op);
    if (run->root > 0)
        title = joined(arena, title, ", ", RS_PHRASE(question, "root %d", run->root));
    if (run->placement == RS_IN_PLACE)
        title = joined(arena, title, ", ", RS_WORDS(question, "in place"));
    return run->is_baseline ? RS_PHRASE(question, "%s (baseline)", title) : title;
}

const char *rs_run_result_text(const rs_question *question, const rs_curve *curve)
{
    static const char *const failures[RS_ENDING_COUNT] = {[RS_ENDING_WRONG_DATA] = "wrong data",
                                                          [RS_ENDING_TOO_SLOW] = "too slow",
                                                          [RS_ENDING_BACKEND_ERROR] = "error",
                                                          [RS_ENDING_UNFINISHED] = "unfinished"};
    const char *failure = failures[curve->run->ending];
    return RS_WORDS(question, failure ? failure : curve->checked_rows ? "correct" : "not checked");
}

const char *rs_failed_checks_text(const rs_question *question, const rs_curve *curve)
{
    if (!curve->wrong_rows)
        return NULL;
    rs_arena *arena = question->arena;
    const char *sizes = "";
    RS_EACH (const rs_curve_point, point, curve->points)
        if (point->wrong_count && !rs_str_ends(rs_str_of(sizes), "..."))
            sizes = joined(arena, sizes, ", ",
                           strlen(sizes) > LONGEST_LIST ? "..." : rs_size_text(arena, point->size_bytes));
    const char *text = RS_PHRASE(question, "The check failed in %zu of %zu rows, at %s.", curve->wrong_rows,
                                 curve->run->rows.count, *sizes ? sizes : "0 B");
    rs_rank_list ranks = rs_rank_list_of(arena, &curve->run->wrong_ranks);
    return ranks.count ? joined(arena, text, " ",
                                RS_PHRASE(question, "Ranks with wrong data: %s.",
                                          rs_rank_list_text(arena, &ranks, LONGEST_LIST)))
                       : text;
}

static const char *place_of_dip(const rs_question *question, const rs_curve *curve, const rs_dip *dip)
{
    rs_arena *arena = question->arena;
    if (curve->is_soak) {
        const char *at = curve->run->rows.at[dip->first].at,
                   *rows = dip->first == dip->last
                               ? RS_PHRASE(question, "row %zu", dip->first + 1)
                               : RS_PHRASE(question, "rows %zu-%zu", dip->first + 1, dip->last + 1);
        return at ? rs_arena_format(arena, "%s (%s)", rows, at) : rows;
    }
    const char *first = rs_size_text(arena, curve->points.at[dip->first].size_bytes);
    return dip->first == dip->last ? first
                                   : RS_PHRASE(question, "%s to %s", first,
                                               rs_size_text(arena, curve->points.at[dip->last].size_bytes));
}

const char *rs_dip_text(const rs_question *question, const rs_curve *curve, const rs_dip *dip)
{
    double time_ns =
        curve->is_soak ? curve->run->rows.at[dip->deepest].time_ns : curve->points.at[dip->deepest].time_ns;
    return RS_PHRASE(question, "Dip at %s: bandwidth falls by %.0f%%, taking %s where %s is expected.",
                     place_of_dip(question, curve, dip), dip->loss * 100,
                     rs_time_text(question->arena, time_ns), rs_time_text(question->arena, dip->expected_ns));
}

const char *rs_comparison_text(const rs_question *question, const rs_curve_comparison *comparison)
{
    const rs_size_change *worst = comparison->worst;
    if (!worst)
        return RS_WORDS(question, "The two runs share no size.");
    const char *text = RS_PHRASE(
        question,
        "Bandwidth changes by %+.1f%% on average, and its peak by %+.1f%%. Sizes: %zu, of which %zu slower "
        "and %zu faster by over %.0f%%.",
        comparison->mean_change * 100, comparison->peak_change * 100, comparison->sizes.count,
        comparison->slower_count, comparison->faster_count, RS_NOTABLE_CHANGE * 100);
    if (comparison->slower_count)
        text =
            joined(question->arena, text, " ",
                   RS_PHRASE(question, "The worst is %s, at %+.1f%%.",
                             rs_size_text(question->arena, worst->point->size_bytes), worst->change * 100));
    if (!isnan(comparison->latency_change))
        text = joined(question->arena, text, " ",
                      RS_PHRASE(question, "Latency changes by %+.1f%%.", comparison->latency_change * 100));
    return text;
}

const char *rs_scan_title(const rs_question *question, const rs_bench_scan *scan)
{
    return RS_PHRASE(question, "Ranks: %zu, nodes: %zu, directions measured: %zu, message size: %s",
                     scan->node_of_rank.count, scan->hosts.count, scan->pairs.count,
                     rs_size_text(question->arena, scan->size_bytes));
}

const char *rs_scan_verdict_text(const rs_question *question, const rs_bench_scan *scan)
{
    if (scan->findings.count)
        return rs_scanned_fault_title(question, scan, scan->findings.at);
    return RS_WORDS(question, scan->ending == RS_ENDING_PASSED
                                  ? "The scan blames no card, node or link."
                                  : "The scan did not pass, but names no culprit.");
}

static const char *hosts_of(rs_arena *arena, const rs_bench_scan *scan, const rs_rank_list *ranks)
{
    const char *text = "";
    rs_ranks nodes = {0};
    for (int32_t i = 0; i < ranks->count; i++)
        RS_PUSH(nodes, scan->node_of_rank.at[rs_rank_list_at(ranks, i)]);
    rs_ranks_make_set(&nodes);
    for (size_t i = 0; i < nodes.count && !rs_str_ends(rs_str_of(text), "..."); i++)
        text = joined(arena, text, ", ", strlen(text) > LONGEST_LIST ? "..." : scan->hosts.at[nodes.at[i]]);
    RS_FREE(nodes);
    return text;
}

const char *rs_scanned_fault_title(const rs_question *question, const rs_bench_scan *scan,
                                   const rs_scanned_fault *fault)
{
    static const char *const kinds[][2] = {{"wrong_data", "Wrong data"},
                                           {"slow_node", "Slow node"},
                                           {"slow_card", "Slow card"},
                                           {"slow_link", "Slow link"}};
    const char *kind = fault->kind;
    for (size_t i = 0; i < RS_COUNT(kinds); i++)
        if (strcmp(fault->kind, kinds[i][0]) == 0)
            kind = RS_WORDS(question, kinds[i][1]);
    const char *ranks = rs_rank_list_text(question->arena, &fault->ranks, LONGEST_LIST),
               *hosts = hosts_of(question->arena, scan, &fault->ranks);
    return fault->ranks.count == 1 ? RS_PHRASE(question, "%s: rank %s on %s", kind, ranks, hosts)
                                   : RS_PHRASE(question, "%s: ranks %s on %s", kind, ranks, hosts);
}
