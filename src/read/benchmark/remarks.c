#include "read/benchmark/remarks.h"

#include "base/decimal.h"

/* The word that ends just before the first `text`; empty when there is none. */
static rs_str word_before(rs_str line, const char *text)
{
    rs_str rest = line;
    if (!rs_skip_past(&rest, text))
        return RS_STR("");
    size_t end = line.len - rest.len - strlen(text), start = end;
    while (start && !rs_is_space(line.at[start - 1]))
        start--;
    return (rs_str){line.at + start, end - start};
}

static int32_t count_before(rs_str line, const char *text)
{
    return (int32_t)rs_max(rs_rank_of_text(word_before(line, text)), 0);
}

bool rs_read_introduction(const rs_log_reading *reading, rs_remarks *remarks)
{
    rs_str rest = reading->whole_line;
    const char *collective = rs_bench_collective_named(word_before(rest, ": back end "));
    if (!collective)
        return false;
    rs_skip_past(&rest, ": back end ");
    *remarks = (rs_remarks){.collective = collective,
                            .backend = rs_arena_copy(&reading->source->into->arena, rs_take_word(&rest))};
    while (rs_skip_past(&rest, "), "))
        continue;
    remarks->rank_count = count_before(rest, " rank");
    remarks->node_count = count_before(rest, " node");
    return true;
}

void rs_take_remark(const rs_log_reading *reading, rs_remarks *remarks)
{
    rs_str line = reading->whole_line, error = line;
    if (!remarks->collective)
        return;
    if (rs_str_contains(line, "Z size ")) {
        const char *at = rs_arena_copy(&reading->source->into->arena, word_before(line, " size "));
        RS_PUSH(remarks->stamps, (rs_row_stamp){rs_number_after(line, " size "), at});
    } else if (rs_skip_past(&error, "Error: ") && !remarks->ending) {
        remarks->ending = rs_str_starts(error, "[--min-bandwidth]")  ? RS_ENDING_TOO_SLOW
                          : rs_str_starts(error, "the check failed") ? RS_ENDING_WRONG_DATA
                          : rs_str_starts(error, "timeout")          ? RS_ENDING_UNFINISHED
                                                                     : RS_ENDING_BACKEND_ERROR;
        remarks->failure = rs_keep_failure(reading, error);
    }
}

void rs_apply_remarks(rs_remarks *remarks, rs_bench_run *run)
{
    run->collective = remarks->collective;
    run->backend = remarks->backend;
    run->rank_count = remarks->rank_count;
    run->node_count = remarks->node_count;
    if (!run->ending) {
        run->ending = remarks->ending;
        run->failure = remarks->failure;
    }
    for (size_t i = 0; i < run->rows.count && i < remarks->stamps.count; i++)
        if (run->rows.at[i].size_bytes == remarks->stamps.at[i].size_bytes)
            run->rows.at[i].at = remarks->stamps.at[i].at;
    RS_FREE(remarks->stamps);
    *remarks = (rs_remarks){0};
}
