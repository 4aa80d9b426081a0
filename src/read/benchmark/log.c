#include "read/benchmark/log.h"

#include "read/benchmark/dialect.h"

#include <inttypes.h>

/* Both programs announce themselves before their libraries start to talk. */
enum { MOST_BYTES_BEFORE_A_RUN = 4 << 20 };

static const rs_log_dialect *const dialects[] = {&rs_hccl_test_dialect, &rs_nccl_tests_dialect};

static bool is_worth_reading_on(const rs_log_reading *reading, const rs_log_lines *lines)
{
    return reading->has_run || reading->source->named_by_user ||
           rs_window_offset(&lines->in, lines->in.at) < MOST_BYTES_BEFORE_A_RUN;
}

void rs_read_benchmark_log(const rs_bench_source *source, rs_stream *stream)
{
    rs_log_reading reading = {.source = source};
    void *states[RS_COUNT(dialects)];
    for (size_t i = 0; i < RS_COUNT(dialects); i++)
        states[i] = rs_alloc(1, dialects[i]->state_size);
    rs_log_lines lines;
    rs_log_lines_open(&lines, stream);
    for (rs_str line; is_worth_reading_on(&reading, &lines) && rs_log_lines_next(&lines, &line);) {
        reading.line = lines.number;
        reading.whole_line = (rs_str){lines.clean.at, lines.clean.count};
        rs_look_for_launch(line, &reading.launch);
        for (size_t i = 0; i < RS_COUNT(dialects); i++)
            dialects[i]->take_line(states[i], &reading, line);
    }
    for (size_t i = 0; i < RS_COUNT(dialects); i++) {
        dialects[i]->finish(states[i], &reading);
        free(states[i]);
    }
    if (reading.damaged_rows)
        rs_warn(source->log, source->path,
                "line %" PRId64
                ": a row is cut off or mixed with other text, and what cannot be read is left "
                "out (%zu row%s in all). Keep other output out of the log, and run it again",
                reading.first_damaged_line, reading.damaged_rows, rs_plural(reading.damaged_rows));
    const char *fault = rs_log_lines_fault(&lines);
    if (fault && (reading.has_run || source->named_by_user))
        rs_warn(source->log, source->path, "line %" PRId64 ": %s; the rest is left out. Copy the file again",
                lines.number + 1, fault);
    rs_log_lines_close(&lines);
}
