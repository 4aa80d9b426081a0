#include "store/benchmarks.h"

#include "base/file_part.h"
#include "read/benchmark/log.h"
#include "read/discover/walk.h"
#include "store/benchmark_formats.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 16 * 1024, BINARY_SHOWS_WITHIN = 32 };

typedef enum { OTHER_FILE, RESULTS_JSON, RESULTS_CSV, TEXT_FILE } file_kind;

static file_kind kind_of(rs_str head)
{
    if (!head.len || memchr(head.at, '\0', head.len < BINARY_SHOWS_WITHIN ? head.len : BINARY_SHOWS_WITHIN))
        return OTHER_FILE;
    if (!rs_str_starts(rs_str_trim(head), "{"))
        return rs_str_contains_nocase(head, RS_STR("ringside_benchmark_version")) ? RESULTS_CSV : TEXT_FILE;
    return rs_str_contains(head, "\"ringside-benchmark\"") || rs_str_contains(head, "\"ringside-link-scan\"")
               ? RESULTS_JSON
               : OTHER_FILE;
}

static bool read_file(const rs_bench_source *source, rs_error *err)
{
    char head[HEAD_SIZE];
    rs_stream *stream = rs_stream_open(source->path, NULL, err);
    if (!stream)
        return false;
    file_kind kind = kind_of((rs_str){head, rs_stream_read_all(stream, head, sizeof head)});
    rs_stream_close(stream);
    if (kind == OTHER_FILE)
        return true;
    if (!(stream = rs_stream_open(source->path, NULL, err)))
        return false;
    if (kind == TEXT_FILE) {
        rs_read_benchmark_log(source, stream);
        return true;
    }
    return (kind == RESULTS_JSON ? rs_read_results_json : rs_read_results_csv)(source, stream, err);
}

static size_t result_count(const rs_benchmarks *benchmarks)
{
    return benchmarks->runs.count + benchmarks->scans.count;
}

typedef struct {
    rs_bench_source source;
    size_t file_count;
    rs_log refusals; /* of the files that gave nothing */
    bool has_damaged_file;
} search;

static void take_file(search *s, const rs_file *file)
{
    rs_bench_source *source = &s->source;
    size_t before = result_count(source->into);
    source->path = rs_arena_copy(&source->into->arena, rs_str_of(file->path));
    source->named_by_user = file->named_by_user;
    s->file_count++;
    rs_error err;
    bool ok = read_file(source, &err), gave_some = result_count(source->into) > before;
    if (!ok && gave_some)
        rs_warn(source->log, source->path, "%s. The rows before that are used", err.message);
    else if (!ok)
        rs_warn(&s->refusals, source->path, "%s", err.message);
    else if (!gave_some && file->named_by_user)
        rs_warn(&s->refusals, source->path,
                "it holds no benchmark results that ringside reads, and is left out");
    s->has_damaged_file |= !ok;
}

static bool explain_absence(search *s, const rs_strings *paths, rs_error *err)
{
    const rs_log_entry *refusal = s->refusals.warnings.at;
    if (s->has_damaged_file && s->refusals.warnings.count == 1)
        return rs_fail(err, RS_ERR_INPUT, "%s: %s", refusal->path, refusal->message);
    if (s->has_damaged_file) {
        rs_log_adopt(s->source.log, &s->refusals);
        return rs_fail(err, RS_ERR_INPUT,
                       "none of the benchmark results could be read; the warnings say why");
    }
    return rs_fail(
        err, RS_ERR_ABSENT,
        "no benchmark results in %s%s. Looked in %zu file%s for what our programs save with --json or "
        "--csv, and for the tables that they, HCCL Test and nccl-tests print",
        paths->at[0], paths->count > 1 ? " or the other paths" : "", s->file_count, rs_plural(s->file_count));
}

static bool walk(const rs_bench_request *request, const rs_strings *paths, rs_tree *tree, rs_log *log,
                 rs_error *err)
{
    struct stat status;
    RS_EACH (const char *const, path, *paths)
        if (!rs_stat_outer(*path, &status))
            return rs_fail(err, RS_ERR_INPUT,
                           "%s: %s; give a benchmark's results or log, or a folder of them", *path,
                           strerror(errno));
    rs_real_paths bounds;
    rs_request walked = {
        .paths = *paths, .bounds = request->stays_within_paths ? &bounds : NULL, .threads = 1};
    return rs_real_paths_of(paths->at, paths->count, &log->arena, &bounds, err) &&
           rs_walk(&walked, tree, log, err);
}

static bool load_side(const rs_bench_request *request, bool is_baseline, rs_benchmarks *into, rs_log *log,
                      rs_error *err)
{
    const rs_strings *paths = is_baseline ? &request->baselines : &request->paths;
    search s = {.source = {.is_baseline = is_baseline,
                           .collective = request->collective,
                           .rank_count = request->rank_count,
                           .into = into,
                           .log = log}};
    size_t before = result_count(into);
    rs_tree tree = {0};
    rs_names seen = {.arena = &tree.arena};
    bool ok = walk(request, paths, &tree, log, err);
    RS_EACH (const rs_folder, folder, tree.folders)
        RS_EACH (const rs_file, file, folder->files)
            if (ok && !folder->holds_raw_data && rs_names_add_new(&seen, RS_KEY(file->id)))
                take_file(&s, file);
    ok = ok && (result_count(into) > before || explain_absence(&s, paths, err));
    if (ok)
        rs_log_adopt(log, &s.refusals);
    rs_log_free(&s.refusals);
    rs_names_free(&seen);
    rs_tree_free(&tree);
    return ok;
}

static void drop_scans_from(size_t first, rs_benchmarks *benchmarks, rs_log *log)
{
    for (size_t i = first; i < benchmarks->scans.count; i++) {
        rs_note(log, "baseline_scan", benchmarks->scans.at[i].path,
                "link scans are not compared, so this one is left out of the baseline");
        rs_bench_scan_free(&benchmarks->scans.at[i]);
    }
    benchmarks->scans.count = first;
}

/* As a warning, a failure cannot be overlooked in a long answer, and --strict refuses it. */
static void warn_of_ending(rs_log *log, const char *path, int64_t line, rs_ending ending, const char *failure)
{
    static const char *const sentences[RS_ENDING_COUNT][2] = {
        [RS_ENDING_WRONG_DATA] = {"the run gave wrong data",
                                  "Do not trust its figures before that is mended"},
        [RS_ENDING_TOO_SLOW] = {"the run was judged too slow", "Mend what slows it, and run it again"},
        [RS_ENDING_BACKEND_ERROR] = {"the run ended in an error",
                                     "End what is left of it, see the library's own log, and run it again"},
        [RS_ENDING_UNFINISHED] = {"the run stops before its end: it hung, was ended, or still goes on",
                                  "Unless that was meant, run it again"},
    };
    if (sentences[ending][0])
        rs_warn(log, path, "%s%s%s. %s", line ? rs_arena_format(&log->arena, "line %" PRId64 ": ", line) : "",
                sentences[ending][0], failure ? rs_arena_format(&log->arena, " (%s)", failure) : "",
                sentences[ending][1]);
}

static void warn_of_endings(const rs_benchmarks *benchmarks, rs_log *log)
{
    const rs_bench_run *told = NULL;
    RS_EACH (const rs_bench_run, run, benchmarks->runs) {
        if (!told || !rs_are_of_one_launch(told, run) || told->ending != run->ending)
            warn_of_ending(log, run->path, run->line, run->ending, run->failure);
        told = run;
    }
    RS_EACH (const rs_bench_scan, scan, benchmarks->scans)
        warn_of_ending(log, scan->path, 0, scan->ending, NULL);
}

bool rs_load_benchmarks(const rs_bench_request *request, rs_benchmarks *benchmarks, rs_log *log,
                        rs_error *err)
{
    *benchmarks = (rs_benchmarks){0};
    if (!load_side(request, false, benchmarks, log, err))
        return false;
    size_t scan_count = benchmarks->scans.count;
    if (request->baselines.count && !load_side(request, true, benchmarks, log, err)) {
        err->kind = RS_ERR_INPUT;
        return rs_wrap(err, "--baseline");
    }
    drop_scans_from(scan_count, benchmarks, log);
    warn_of_endings(benchmarks, log);
    return true;
}
