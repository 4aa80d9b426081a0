#include "base/text.h"
#include "cli/log_print.h"
#include "cli/options.h"
#include "cli/progress_bar.h"
#include "pack/packing.h"

static void put_report(const rs_options *options, const rs_packing_report *report, const rs_log *log,
                       FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_string(&out, "pack", options->output);
    rs_put_int(&out, "pack_version", RS_PACK_VERSION);
    rs_put_int(&out, "pack_bytes", report->pack_bytes);
    rs_put_int(&out, "capture_count", (int64_t)report->totals.capture_count);
    rs_put_int(&out, "data_bytes", report->totals.data_bytes);
    rs_put_array(&out, "processes");
    RS_EACH (const rs_packer, packer, report->packers) {
        rs_put_object(&out, NULL);
        rs_put_string(&out, "host", packer->host);
        rs_put_int(&out, "capture_count", (int64_t)packer->capture_count);
        rs_put_int(&out, "data_bytes", packer->data_bytes);
        rs_put_object_end(&out);
    }
    rs_put_array_end(&out);
    rs_document_end(&out, log);
}

static void print_report(const rs_options *options, const rs_packing_report *report, const rs_log *log,
                         const rs_terminal *term)
{
    size_t count = report->totals.capture_count, processes = report->packers.count;
    fprintf(term->file, "Packed %zu capture%s (%s)%s into %s (%s)%s\n", count, rs_plural(count),
            rs_show_bytes(term, report->totals.data_bytes),
            processes > 1 ? rs_arena_format(term->arena, " with %zu processes", processes) : "",
            rs_text_printable(term->arena, rs_str_of(options->output)),
            rs_show_bytes(term, report->pack_bytes), options->anonymize ? ", anonymized" : "");
    rs_print_notes(term, log);
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_packing packing = {options->request, options->output, options->anonymize, options->no_mpi};
    rs_packing_report report;
    rs_progress progress = {0};
    rs_progress_bar *bar = rs_progress_bar_start(&progress);
    packing.request.progress = bar ? &progress : NULL;
    bool ok = rs_make_pack(&packing, &report, question->log, err);
    rs_progress_bar_stop(bar);
    if (ok && report.is_first && options->json)
        put_report(options, &report, question->log, term->file);
    else if (ok && report.is_first)
        print_report(options, &report, question->log, term);
    rs_packing_report_free(&report);
    return ok;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    return (options->output && *options->output) ||
           rs_fail(err, RS_ERR_USAGE, "name the file to write with -o, such as -o run" RS_PACK_EXTENSION);
}

static const rs_option own_options[] = {
    {"-o", "FILE", RS_FOR_PACK, "The pack to write. Only an earlier pack is replaced",
     .field = offsetof(rs_options, output)},
    {"--anonymize", NULL, RS_FOR_PACK, "Replace host names, addresses and paths, so that it can be shared",
     .field = offsetof(rs_options, anonymize)},
    {"--no-mpi", NULL, RS_FOR_PACK, "Pack alone, even in a process that an MPI launcher started",
     .field = offsetof(rs_options, no_mpi)},
    {"--json", NULL, RS_FOR_PACK, "Say what was written, and what each process read, as JSON",
     .field = offsetof(rs_options, json)},
    {0},
};

const rs_command rs_pack_command = {
    .name = "pack",
    .synopsis = "PATH... -o FILE",
    .purpose =
        "One small file that other commands open like the profile. It merges packs, and runs under mpirun.",
    .bit = RS_FOR_PACK,
    .examples = {"pack ./profiles -o run.rspack", "pack node0.rspack node1.rspack -o run.rspack",
                 "pack run.rspack --anonymize -o shared.rspack"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = finish_options,
    .run = run,
};
