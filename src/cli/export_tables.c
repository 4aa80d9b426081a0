#include "base/text.h"
#include "cli/export_format.h"
#include "export/csv.h"
#include "export/sqlite.h"

static rs_table_source source_of(const rs_options *options, const rs_question *question)
{
    return (rs_table_source){&options->request, question, &options->thresholds, options->with_operators};
}

static void report(const rs_options *options, const rs_question *question, const rs_terminal *term,
                   rs_table_counts counts)
{
    if (!options->json) {
        fprintf(term->file, "Wrote %zu tables with %zu rows to %s\n", counts.tables, counts.rows,
                rs_text_printable(question->arena, rs_str_of(options->output)));
        return;
    }
    rs_json_writer out;
    rs_document_begin(&out, term->file);
    rs_put_int(&out, "table_count", (int64_t)counts.tables);
    rs_put_int(&out, "row_count", (int64_t)counts.rows);
    rs_document_end(&out, question->log);
}

static bool write_sqlite(const rs_options *options, const rs_question *question, const rs_terminal *term,
                         rs_error *err)
{
    rs_table_source source = source_of(options, question);
    rs_table_counts counts;
    if (!rs_export_sqlite(&source, options->output, &counts, err))
        return false;
    report(options, question, term, counts);
    return true;
}

static bool write_csv(const rs_options *options, const rs_question *question, const rs_terminal *term,
                      rs_error *err)
{
    rs_table_source source = source_of(options, question);
    rs_table_counts counts;
    if (!rs_export_csv(&source, options->output, &counts, err))
        return false;
    report(options, question, term, counts);
    return true;
}

const rs_export_format rs_sqlite_format = {RS_TABLES_PARTS, rs_check_sqlite_path, write_sqlite};
const rs_export_format rs_csv_format = {RS_TABLES_PARTS, rs_check_csv_folder, write_csv};
