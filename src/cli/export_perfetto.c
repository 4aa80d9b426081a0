#include "analyze/matching/matching.h"
#include "base/text.h"
#include "cli/export_format.h"
#include "export/perfetto.h"

static void put_counts(const rs_export_counts *counts, const rs_log *log, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_int(&out, "rank_count", (int64_t)counts->ranks);
    rs_put_int(&out, "slice_count", (int64_t)counts->slices);
    rs_put_int(&out, "sample_count", (int64_t)counts->samples);
    rs_document_end(&out, log);
}

static bool write_perfetto(const rs_options *options, const rs_question *question, const rs_terminal *term,
                           rs_error *err)
{
    rs_export what = {&options->request, question->cluster, &question->selection, options->raw_clocks};
    rs_export_counts counts;
    if (!rs_export_perfetto(&what, options->output, &counts, question->log, err))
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

const rs_export_format rs_perfetto_format = {RS_MATCHING_PARTS, rs_check_perfetto_path, write_perfetto};
