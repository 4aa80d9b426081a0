#include "export/tables.h"

#include "base/names.h"
#include "base/new_file.h"
#include "base/version.h"
#include "read/one_rank.h"
#include "view/matrix.h"
#include "view/ops.h"
#include "view/waiting.h"

typedef struct {
    const rs_table_source *source;
    const rs_table_sink *sink;
    rs_table_counts *counts;
    rs_error *err;
    const rs_json_table *tables; /* that are being filled */
    RS_VEC(void *) opened;
    const rs_rank *rank; /* whose operators are next */
    size_t ranks_with_operators;
    rs_names said; /* the entries of the log */
} exporter;

/* It may succeed and write nothing. */
typedef bool document_fn(exporter *e, const rs_question *question, FILE *file);

static bool write_analysis(exporter *e, const rs_question *question, FILE *file)
{
    rs_verdict verdict = {0};
    bool ok = rs_view_verdict(question, e->source->thresholds, &(rs_changes){0}, &verdict, e->err);
    if (ok) {
        rs_summary summary;
        rs_view_summary(question, RS_BY_RANK, &summary);
        rs_summary_json(question, &summary, &verdict, file);
        rs_summary_free(&summary);
    }
    rs_verdict_free(&verdict);
    return ok;
}

static bool write_groups(exporter *e, const rs_question *question, FILE *file)
{
    rs_group_rows rows = {0};
    bool ok = rs_view_groups(question, NULL, &rows, e->err);
    if (ok)
        rs_groups_json(question, &rows, file);
    RS_FREE(rows);
    return ok;
}

static bool write_waiting(exporter *e, const rs_question *question, FILE *file)
{
    (void)e;
    rs_waiting_view view;
    rs_view_all_waiting(question, &view);
    rs_waiting_json(question, &view, file);
    rs_waiting_view_free(&view);
    return true;
}

static bool write_matrix(exporter *e, const rs_question *question, FILE *file)
{
    rs_matrix matrix;
    bool ok = rs_view_matrix(question, NULL, RS_LINKS_BY_RANK, &matrix, e->err);
    if (ok)
        rs_matrix_json(question, &matrix, file);
    rs_matrix_free(&matrix);
    return ok;
}

static bool write_operators(exporter *e, const rs_question *question, FILE *file)
{
    rs_cluster cluster;
    rs_arena arena = {0};
    rs_question of_rank = {.cluster = &cluster, .arena = &arena, .log = question->log};
    rs_ops ops = {0};
    rs_error why;
    if (rs_load_one_rank(e->source->request, e->rank, RS_OPS_PARTS, &cluster, question->log, &why) &&
        rs_view_ops(&of_rank, e->rank->id, &(rs_ops_choice){.order = RS_ORDER_START}, &ops, &why)) {
        rs_ops_json(&of_rank, &ops, file);
        e->ranks_with_operators++;
    } else {
        rs_warn(question->log, NULL, "%s", why.message);
    }
    rs_ops_free(&ops);
    rs_cluster_free(&cluster);
    rs_arena_free(&arena);
    return true;
}

static bool write_closing(exporter *e, const rs_question *question, FILE *file)
{
    (void)question;
    rs_json_writer out;
    rs_document_begin(&out, file);
    rs_put_int(&out, RS_MARK_COLUMN, RS_TABLES_VERSION);
    rs_put_string(&out, "ringside_version", RS_VERSION);
    rs_document_end(&out, e->source->question->log);
    return true;
}

static void take_row(void *context, size_t table, const rs_json_cell *cells)
{
    exporter *e = context;
    e->sink->put_row(e->opened.at[table], &e->tables[table], cells);
    e->counts->rows++;
}

static bool read_rows(exporter *e, const rs_new_file *scratch)
{
    if (!rs_new_file_flush(scratch, e->err))
        return false;
    if (!ftello(scratch->stream))
        return true;
    rs_stream *stream = rs_stream_open(scratch->draft_path, NULL, e->err);
    if (!stream)
        return rs_wrap(e->err, "%s", scratch->draft_path);
    rs_json json;
    rs_json_open(&json, stream);
    rs_json_rows(&json, e->tables, take_row, e);
    bool ok = rs_json_finish(&json, e->err) || rs_wrap(e->err, "%s", scratch->draft_path);
    rs_json_close(&json);
    return ok;
}

/* False when it was said before. */
static bool remember(exporter *e, const rs_log_entry *entry)
{
    const char *key =
        rs_arena_format(e->said.arena, "%s\n%s", entry->path ? entry->path : "", entry->message);
    return rs_names_add_new(&e->said, rs_str_of(key));
}

/* Several views say the same of one profile. */
static void keep_new_entries(exporter *e, const rs_log *from)
{
    rs_log *log = e->source->question->log;
    RS_EACH (const rs_log_entry, warning, from->warnings)
        if (remember(e, warning))
            rs_warn(log, warning->path, "%s", warning->message);
    RS_EACH (const rs_log_entry, note, from->notes)
        if (remember(e, note))
            rs_note(log, note->kind, note->path, "%s", note->message);
}

/* Through a file, since the calls of ten thousand ranks would double the memory that is needed. */
static bool fill(exporter *e, document_fn *write_document)
{
    rs_new_file scratch;
    if (!rs_new_file_open(&scratch, e->sink->scratch_path, e->err))
        return false;
    rs_log log = {0};
    rs_question question = *e->source->question;
    question.log = &log;
    bool ok = write_document(e, &question, scratch.stream) && read_rows(e, &scratch);
    rs_new_file_discard(&scratch);
    keep_new_entries(e, &log);
    rs_log_free(&log);
    return ok;
}

static void open_tables(exporter *e, const rs_json_table *tables)
{
    e->tables = tables;
    e->opened.count = 0;
    for (const rs_json_table *table = tables; table->name; table++)
        RS_PUSH(e->opened, e->sink->open_table(e->sink->context, table));
    e->counts->tables += e->opened.count;
}

static bool export_document(exporter *e, const rs_json_table *tables, document_fn *write_document)
{
    open_tables(e, tables);
    return fill(e, write_document);
}

static bool export_operators(exporter *e)
{
    const rs_question *question = e->source->question;
    RS_EACH (const rs_rank, rank, question->cluster->ranks)
        if (rs_selects_rank(&question->selection, rank->id) &&
            !rs_rank_has_events(rank, "the list of operators", e->err))
            return false;
    open_tables(e, rs_operator_tables);
    RS_EACH (const rs_rank, rank, question->cluster->ranks) {
        e->rank = rank;
        if (rs_selects_rank(&question->selection, rank->id) && !fill(e, write_operators))
            return false;
    }
    return e->ranks_with_operators ||
           rs_fail(e->err, RS_ERR_INPUT, "these ranks have no operators to export; leave out --operators");
}

bool rs_export_tables(const rs_table_source *source, const rs_table_sink *sink, rs_table_counts *counts,
                      rs_error *err)
{
    *counts = (rs_table_counts){0};
    exporter e = {source, sink, counts, err, .said.arena = source->question->arena};
    RS_EACH (const rs_log_entry, warning, source->question->log->warnings)
        remember(&e, warning);
    RS_EACH (const rs_log_entry, note, source->question->log->notes)
        remember(&e, note);
    bool ok = export_document(&e, rs_analysis_tables, write_analysis) &&
              export_document(&e, rs_groups_tables, write_groups) &&
              export_document(&e, rs_waiting_tables, write_waiting) &&
              export_document(&e, rs_matrix_tables, write_matrix) &&
              (!source->with_operators || export_operators(&e)) &&
              export_document(&e, rs_closing_tables, write_closing);
    RS_FREE(e.opened);
    rs_names_free(&e.said);
    return ok;
}
