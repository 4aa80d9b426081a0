#include "cli/bandwidth_print.h"
#include "cli/log_print.h"
#include "cli/options.h"
#include "export/page.h"
#include "export/report.h"

static void print_text(const rs_options *options, const rs_question *question, const rs_terminal *term,
                       const rs_bandwidth *bandwidth)
{
    const rs_benchmarks *benchmarks = bandwidth->benchmarks;
    if (benchmarks->runs.count)
        rs_print_runs(term, question, bandwidth, options->sizes);
    RS_EACH (const rs_bench_scan, scan, benchmarks->scans) {
        if (benchmarks->runs.count || scan > benchmarks->scans.at)
            fputc('\n', term->file);
        rs_print_link_scan(term, question, scan);
    }
    rs_print_notes(term, question->log);
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_bench_request request = options->benchmarks;
    request.paths = options->request.paths;
    rs_benchmarks benchmarks;
    bool ok = rs_load_benchmarks(&request, &benchmarks, question->log, err);
    if (ok && options->html) {
        ok = rs_write_report(&(rs_report){.benchmarks = &benchmarks, .benchmark_log = question->log},
                             options->html, err);
        rs_check_page(question->log);
    }
    if (ok) {
        rs_bandwidth bandwidth = rs_view_bandwidth(question, &benchmarks);
        if (options->json)
            rs_bandwidth_json(question, &bandwidth, true, term->file);
        else
            print_text(options, question, term, &bandwidth);
        rs_bandwidth_free(&bandwidth);
    }
    rs_benchmarks_free(&benchmarks);
    return ok;
}

static const rs_option own_options[] = {
    {"--sizes", NULL, RS_FOR_BANDWIDTH, "Show a row for each size of each run",
     .field = offsetof(rs_options, sizes)},
    {0},
};

const rs_command rs_bandwidth_command = {
    .name = "bandwidth",
    .synopsis = "FILE...",
    .purpose =
        "Benchmark results: latency, peak bandwidth, failed checks and dips; one run against another; a "
        "link scan's findings.",
    .inputs = "A FILE is what our benchmark programs or link_scan saved, a log of those programs, of HCCL "
              "Test or of nccl-tests, or a folder of these.",
    .bit = RS_FOR_BANDWIDTH,
    .examples = {"bandwidth ./results", "bandwidth new.json --baseline old.json",
                 "bandwidth hccl.log --collective all_reduce --rank-count 16 --sizes",
                 "bandwidth ./results --html results.html"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = rs_check_html_option,
    .run = run,
};
