#include "analyze/matching/matching.h"
#include "base/text.h"
#include "cli/options.h"
#include "export/perfetto.h"

enum { NO_FORMAT, PERFETTO };

static const rs_choice formats[] = {{PERFETTO, {"perfetto"}}, {0}};

static void put_counts(const rs_export_counts *counts, const rs_log *log, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_int(&out, "rank_count", (int64_t)counts->ranks);
    rs_put_int(&out, "slice_count", (int64_t)counts->slices);
    rs_put_int(&out, "sample_count", (int64_t)counts->samples);
    rs_document_end(&out, log);
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    rs_export what = {&options->request, question->cluster, &question->selection, options->raw_clocks};
    rs_export_counts counts;
    if (!rs_question_check_ranks(question, err) ||
        !rs_export_perfetto(&what, options->output, &counts, question->log, err))
        return false;
    if (options->json) {
        put_counts(&counts, question->log, term->file);
        return true;
    }
    fprintf(term->file, "Wrote %zu slice%s and %zu counter sample%s of %zu rank%s to %s\n", counts.slices,
            rs_plural(counts.slices), counts.samples, rs_plural(counts.samples), counts.ranks,
            rs_plural(counts.ranks), rs_text_printable(question->arena, rs_str_of(options->output)));
    return true;
}

static bool set_format(rs_options *options, const char *value, rs_error *err)
{
    return rs_choose(formats, value, &options->export_format, err);
}

static bool finish_options(rs_options *options, rs_error *err)
{
    if (options->export_format == NO_FORMAT)
        return rs_fail(err, RS_ERR_USAGE, "choose a format with --to: %s",
                       rs_choices_text(&options->arena, formats));
    if (!options->output || !*options->output)
        return rs_fail(err, RS_ERR_USAGE, "name the file to write with -o");
    return rs_check_perfetto_path(options->output, err) || rs_wrap(err, "-o");
}

static const rs_option own_options[] = {
    {"--to", "FORMAT", RS_FOR_EXPORT, "perfetto: the ranks' timelines as one trace in Chrome's JSON",
     .set = set_format, .choices = formats},
    {"-o", "FILE", RS_FOR_EXPORT, "The file to write. Only an earlier export is replaced",
     .field = offsetof(rs_options, output)},
    {"--raw-clocks", NULL, RS_FOR_EXPORT, "Leave each rank on its own clock, instead of aligning them",
     .field = offsetof(rs_options, raw_clocks)},
    {"--json", NULL, RS_FOR_EXPORT, "Say what was written as JSON, with every note",
     .field = offsetof(rs_options, json)},
    {0},
};

const rs_command rs_export_command = {
    .name = "export",
    .synopsis = "PATH... --to FORMAT -o FILE",
    .purpose = "The timelines of chosen ranks as one trace on aligned clocks, for Perfetto.",
    .bit = RS_FOR_EXPORT,
    .parts = RS_MATCHING_PARTS,
    .examples = {"export ./profiles --to perfetto -o trace.json",
                 "export ./profiles --to perfetto -o trace.json --ranks 0,3"},
    .own_options = own_options,
    .finish_options = finish_options,
    .run = run,
};
