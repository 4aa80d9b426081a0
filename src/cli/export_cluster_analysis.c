#include "base/text.h"
#include "cli/export_format.h"
#include "export/cluster_analysis/folder.h"

static void put_written(const rs_cluster_analysis *written, const rs_log *log, FILE *file)
{
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_string(&out, "folder", written->folder);
    rs_put_array(&out, "files");
    for (const char *const *name = written->files; *name; name++)
        rs_put_string(&out, NULL, *name);
    rs_put_array_end(&out);
    rs_put_int(&out, "rank_count", (int64_t)written->rank_count);
    rs_put_int(&out, "group_count", (int64_t)written->group_count);
    rs_put_int(&out, "operation_count", (int64_t)written->op_count);
    rs_document_end(&out, log);
}

static bool write_folder(const rs_options *options, const rs_question *question, const rs_terminal *term,
                         rs_error *err)
{
    rs_cluster_analysis written;
    if (!rs_export_cluster_analysis(question, options->output, (rs_vendor_form)options->export_form, &written,
                                    err))
        return false;
    if (options->json) {
        put_written(&written, question->log, term->file);
        return true;
    }
    fprintf(term->file, "Wrote %zu rank%s, %zu group%s and %zu operation%s to %s\n", written.rank_count,
            rs_plural(written.rank_count), written.group_count, rs_plural(written.group_count),
            written.op_count, rs_plural(written.op_count),
            rs_text_printable(question->arena, rs_str_of(written.folder)));
    for (const char *const *name = written.files; *name; name++)
        fprintf(term->file, "  %s\n", *name);
    return true;
}

const rs_export_format rs_cluster_analysis_format = {RS_CLUSTER_ANALYSIS_PARTS,
                                                     rs_check_cluster_analysis_path, write_folder};
