#include "model/benchmark.h"

#include "model/collective_table.h"

#include <math.h>

const char *const rs_ending_names[RS_ENDING_COUNT] = {
    [RS_ENDING_PASSED] = "passed",         [RS_ENDING_WRONG_DATA] = "wrong_data",
    [RS_ENDING_TOO_SLOW] = "too_slow",     [RS_ENDING_BACKEND_ERROR] = "backend_error",
    [RS_ENDING_UNFINISHED] = "unfinished",
};

#define NAME_AND_PASSES(constant, name, passes, ...) {#name, passes},

/* Ours, then those that only nccl-tests has. Without ring passes, bus and algorithm bandwidth are equal. */
static const struct {
    const char *name;
    int ring_passes;
} collectives[] = {RS_COLLECTIVES(NAME_AND_PASSES){"gather", 1}, {"hypercube", 1}, {"sendrecv", 0}};

const char *rs_bench_collective_named(rs_str name)
{
    if (rs_str_ends(name, "_test") || rs_str_ends(name, "_perf"))
        name.len -= strlen("_test");
    for (size_t i = 0; i < RS_COUNT(collectives); i++)
        if (rs_str_like(name, collectives[i].name))
            return collectives[i].name;
    return NULL;
}

/* The longest name that starts `text` and ends with a word, so that reduce_scatter is not reduce. */
static const char *collective_at(rs_str text, size_t *len)
{
    enum { LONGEST_NAME = 20 };
    for (*len = text.len < LONGEST_NAME ? text.len : LONGEST_NAME; *len; --*len) {
        bool ends_word =
            rs_is_letter(text.at[*len - 1]) && (*len == text.len || !rs_is_letter(text.at[*len]));
        const char *name = ends_word ? rs_bench_collective_named((rs_str){text.at, *len}) : NULL;
        if (name)
            return name;
    }
    return NULL;
}

const char *rs_bench_collective_within(rs_str text)
{
    const char *found = NULL;
    for (size_t i = 0, len; i < text.len; i++) {
        bool starts_word = rs_is_letter(text.at[i]) && (!i || !rs_is_letter(text.at[i - 1]));
        const char *name = starts_word ? collective_at(rs_str_after(text, i), &len) : NULL;
        if (!name)
            continue;
        if (found && found != name)
            return NULL;
        found = name;
        i += len;
    }
    return found;
}

const char *rs_bench_collective_choices(rs_arena *arena)
{
    const char *text = collectives[0].name;
    for (size_t i = 1; i < RS_COUNT(collectives); i++)
        text = rs_arena_format(arena, "%s, %s", text, collectives[i].name);
    return text;
}

double rs_bench_bus_factor(const char *collective, int32_t rank_count)
{
    for (size_t i = 0; collective && i < RS_COUNT(collectives); i++) {
        if (strcmp(collective, collectives[i].name) != 0)
            continue;
        if (!collectives[i].ring_passes)
            return 1;
        return rank_count ? collectives[i].ring_passes * (rank_count - 1.0) / rank_count : NAN;
    }
    return NAN;
}

void rs_bench_run_free(rs_bench_run *run)
{
    RS_FREE(run->wrong_ranks);
    RS_FREE(run->rows);
}

void rs_bench_scan_free(rs_bench_scan *scan)
{
    RS_FREE(scan->hosts);
    RS_FREE(scan->node_of_rank);
    RS_FREE(scan->pairs);
    RS_FREE(scan->findings);
    RS_FREE(scan->notes);
}

void rs_benchmarks_free(rs_benchmarks *benchmarks)
{
    RS_EACH (rs_bench_run, run, benchmarks->runs)
        rs_bench_run_free(run);
    RS_EACH (rs_bench_scan, scan, benchmarks->scans)
        rs_bench_scan_free(scan);
    RS_FREE(benchmarks->runs);
    RS_FREE(benchmarks->scans);
    rs_arena_free(&benchmarks->arena);
}
