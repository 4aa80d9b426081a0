#include "read/benchmark/context.h"

#include "read/benchmark/lines.h"

#include <inttypes.h>

static int32_t rank_count_of(rs_str text)
{
    int32_t count = rs_rank_of_text(text);
    return count > 0 ? count : 0;
}

void rs_look_for_launch(rs_str line, rs_launch_hint *hint)
{
    if (!rs_str_contains(line, "_test") && !rs_str_contains(line, "_perf"))
        return;
    int32_t rank_count = 0;
    for (rs_str word, before = RS_STR(""); (word = rs_take_word(&line)).len; before = word) {
        bool is_program = rs_str_ends(word, "_test") || rs_str_ends(word, "_perf");
        const char *collective = is_program ? rs_bench_collective_named(rs_path_name(word)) : NULL;
        /* A later -n is the program's own, and counts iterations. */
        if (collective) {
            *hint = (rs_launch_hint){collective, rank_count};
            return;
        }
        if (rs_str_is(before, "-n") || rs_str_is(before, "-np"))
            rank_count = rank_count_of(word);
    }
}

void rs_infer_collective(const rs_bench_source *source, rs_bench_run *run, const char *collective,
                         const char *evidence)
{
    if (run->collective || !collective)
        return;
    run->collective = collective;
    run->collective_origin = RS_FACT_INFERRED;
    rs_note(source->log, "inferred_collective", source->path,
            "line %" PRId64 ": the collective is taken to be %s, from %s; --collective corrects it",
            run->line, collective, evidence);
}

void rs_infer_rank_count(const rs_bench_source *source, rs_bench_run *run, int32_t count,
                         const char *evidence)
{
    if (run->rank_count || !count)
        return;
    run->rank_count = count;
    run->rank_count_origin = RS_FACT_INFERRED;
    rs_note(source->log, "inferred_rank_count", source->path,
            "line %" PRId64 ": the ranks are taken to be %d, from %s; --rank-count corrects it", run->line,
            count, evidence);
}

void rs_take_given_facts(const rs_bench_source *source, rs_bench_run *run)
{
    if (!run->collective && source->collective) {
        run->collective = source->collective;
        run->collective_origin = RS_FACT_GIVEN;
    }
    if (!run->rank_count && source->rank_count) {
        run->rank_count = source->rank_count;
        run->rank_count_origin = RS_FACT_GIVEN;
    }
}

const char *rs_collective_in_file_name(const rs_bench_source *source)
{
    return rs_bench_collective_within(rs_path_name(rs_str_of(source->path)));
}

int32_t rs_rank_count_in_file_name(const rs_bench_source *source)
{
    static const char *const units[] = {"npu", "gpu", "rank"};
    rs_str name = rs_path_name(rs_str_of(source->path));
    /* In 2nodes_8npu and 2x8npu, the count may be that of one node. */
    if (rs_str_contains_nocase(name, RS_STR("node")))
        return 0;
    for (size_t first = 0, end; first < name.len; first = end + 1) {
        for (end = first; end < name.len && rs_is_digit(name.at[end]);)
            end++;
        if (end == first || (first && rs_is_letter(name.at[first - 1])))
            continue;
        for (size_t i = 0; i < RS_COUNT(units); i++)
            if (rs_str_starts_nocase(rs_str_after(name, end), units[i]))
                return rank_count_of((rs_str){name.at + first, end - first});
    }
    return 0;
}
