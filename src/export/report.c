#include "export/report.h"

#include "base/buffer.h"
#include "base/new_file.h"
#include "base/stable_hash.h"
#include "export/comm_answers.h"
#include "export/difference_answers.h"
#include "export/experts_answers.h"
#include "export/incast_answers.h"
#include "export/page.h"
#include "read/one_rank.h"
#include "view/bandwidth.h"
#include "view/difference.h"
#include "view/figures.h"
#include "view/info.h"
#include "view/link_scan_json.h"
#include "view/operator_table.h"
#include "view/rank_grid.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MOST_BYTES = 10000000, OPERATOR_ROWS = 200, SMALL_JOB = 16, MOST_CULPRITS = 4 };

typedef struct {
    const rs_report *report; /* of the profile whose answers are being added */
    const rs_report *other;  /* what it is compared with, or NULL */
    int number;              /* 0, or 1 for the baseline */
    size_t most_bytes;
    RS_VEC(char) answers;
    rs_buffer document; /* the one being written */
    rs_arena arena;
} builder;

static void append(builder *b, rs_str text)
{
    for (size_t i = 0; i < text.len; i++)
        RS_PUSH(b->answers, text.at[i]);
}

/* Begins the answer whose key the format gives. */
static __attribute__((format(printf, 2, 3))) FILE *begin_answer(builder *b, const char *format, ...)
{
    FILE *file = rs_buffer_open(&b->document);
    va_list args;
    va_start(args, format);
    const char *key = rs_arena_vformat(&b->arena, format, args);
    va_end(args);
    if (b->number)
        key = rs_arena_format(&b->arena, "%s%cprofile=%d", key, strchr(key, '?') ? '&' : '?', b->number);
    fprintf(file, "%s\n\"%s\":", b->answers.count ? "," : "{", key);
    return file;
}

/* Drops the layout between tokens, which is a fifth of a column of numbers. */
static void end_answer(builder *b)
{
    rs_str text = rs_buffer_text(&b->document);
    bool in_string = false, escaped = false;
    for (const char *c = text.at; c < text.at + text.len; c++) {
        if (*c == '<')
            append(b, RS_STR("\\u003c"));
        else if (in_string || !rs_is_space(*c))
            RS_PUSH(b->answers, *c);
        in_string ^= *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
    }
    rs_buffer_free(&b->document);
}

/* Takes back what follows `mark` when the file would be too large with it. */
static bool keep_if_room(builder *b, size_t mark)
{
    bool fits = b->answers.count + rs_page_bytes() < b->most_bytes;
    if (!fits)
        b->answers.count = mark;
    return fits;
}

/* The other profile, if it has more ranks and so lays out the grid of both; else NULL. */
static const rs_cluster *wider_other(const builder *b)
{
    return b->other && rs_wider_cluster(b->report->cluster, b->other->cluster) != b->report->cluster
               ? b->other->cluster
               : NULL;
}

static void add_verdict_and_info(builder *b)
{
    rs_log reading = *b->report->reading_log, judging = *b->report->verdict_log, none = {0};
    rs_question question = {.cluster = b->report->cluster, .fabric = b->report->fabric, .arena = &b->arena};
    for (question.language = RS_ENGLISH; question.language < RS_COUNT(rs_language_codes);
         question.language++) {
        question.log = &reading;
        rs_info_json(&question, begin_answer(b, "info?lang=%s", rs_language_codes[question.language]));
        end_answer(b);
        question.log = &judging;
        rs_verdict_json(&question, b->report->verdict,
                        begin_answer(b, "verdict?lang=%s", rs_language_codes[question.language]));
        end_answer(b);
    }
    question.log = &none;
    rs_layout_json(&question, begin_answer(b, "layout"));
    end_answer(b);
    if ((question.cluster = wider_other(b))) {
        rs_layout_json(&question, begin_answer(b, "layout?as=%d", !b->number));
        end_answer(b);
    }
}

static void add_grids(builder *b, const rs_question *question, const rs_summary *summary,
                      const char *parameters)
{
    for (rs_grid_view view = 0; view < RS_GRID_VIEW_COUNT; view++) {
        if (!rs_has_grid_view(question->cluster, view))
            continue;
        rs_rank_grid_json(question, summary, view,
                          begin_answer(b, "grid?view=%s&step=%s", rs_grid_view_names[view], parameters));
        end_answer(b);
    }
}

static void add_step(builder *b, rs_selection selection)
{
    rs_arena arena = {0};
    rs_log log = {0};
    rs_question question = {
        .cluster = b->report->cluster, .selection = selection, .arena = &arena, .log = &log};
    const char *step = selection.one_step ? rs_arena_format(&arena, "%" PRId64, selection.step) : "all";
    rs_summary summary;
    rs_view_breakdowns(&question, &summary);
    rs_figures_json(&question, &summary, begin_answer(b, "figures?step=%s", step));
    end_answer(b);
    for (question.language = RS_ENGLISH; question.language < RS_COUNT(rs_language_codes);
         question.language++) {
        rs_advice_json(&question, &summary,
                       begin_answer(b, "advice?step=%s&lang=%s", step, rs_language_codes[question.language]));
        end_answer(b);
    }
    rs_log_free(&log);
    add_grids(b, &question, &summary, step);
    if ((question.cluster = wider_other(b)))
        add_grids(b, &question, &summary, rs_arena_format(&arena, "%s&as=%d", step, !b->number));
    rs_summary_free(&summary);
    rs_arena_free(&arena);
}

/* A rank whose operators were not captured gets the error that the server would give. */
static void add_operator_page(builder *b, const rs_cluster *loaded, const rs_log *reading, int32_t rank,
                              bool communication)
{
    rs_log log = {0};
    rs_log_include(&log, reading);
    rs_question question = {.cluster = loaded, .arena = &b->arena, .log = &log};
    rs_operator_query query = rs_default_operator_query(communication);
    rs_operator_table table;
    rs_error err;
    FILE *file = begin_answer(b, "ops?rank=%d&step=all&kind=%s", rank, rs_operator_kind_name(communication));
    if (rs_view_operator_table(&question, rank, &query, &table, &err))
        rs_operator_page_json(&question, &table, 0, OPERATOR_ROWS, file);
    else
        rs_error_json(err.message, file);
    end_answer(b);
    rs_operator_table_free(&table);
    rs_log_free(&log);
}

static void add_operators(builder *b, const rs_rank *rank)
{
    rs_cluster loaded;
    rs_log log = {0};
    rs_error unused;
    size_t mark = b->answers.count;
    if (rs_load_one_rank(b->report->request, rank, RS_OPS_PARTS, &loaded, &log, &unused)) {
        add_operator_page(b, &loaded, &log, rank->id, false);
        add_operator_page(b, &loaded, &log, rank->id, true);
    }
    keep_if_room(b, mark);
    rs_log_free(&log);
    rs_cluster_free(&loaded);
}

/* The findings take turns, so that one with many culprits does not crowd out the others. */
static rs_ranks first_culprits(const rs_report *report)
{
    rs_ranks culprits = {0};
    for (int32_t place = 0; place < MOST_CULPRITS; place++) {
        RS_EACH (const rs_finding, finding, report->verdict->diagnosis.findings) {
            int32_t rank =
                place < finding->ranks.count ? rs_rank_list_at(&finding->ranks, place) : RS_NO_RANK;
            if (culprits.count < MOST_CULPRITS && rs_cluster_rank(report->cluster, rank))
                RS_PUSH(culprits, rank);
            rs_ranks_make_set(&culprits);
        }
    }
    return culprits;
}

static void add_benchmarks(builder *b)
{
    for (rs_language language = RS_ENGLISH; language < RS_COUNT(rs_language_codes); language++) {
        rs_benchmark_page_json(b->report->benchmarks, b->report->benchmark_log, language,
                               begin_answer(b, "benchmark?lang=%s", rs_language_codes[language]));
        end_answer(b);
    }
    for (size_t i = 0; i < b->report->benchmarks->scans.count; i++) {
        rs_scan_matrices_json(&b->report->benchmarks->scans.at[i], begin_answer(b, "scan?index=%zu", i));
        end_answer(b);
    }
}

static size_t keep_answer(void *context, const char *key, rs_str json, size_t room_bytes)
{
    builder *b = context;
    size_t mark = b->answers.count;
    fwrite(json.at, 1, json.len, begin_answer(b, "%s", key));
    end_answer(b);
    if (b->answers.count - mark > room_bytes)
        b->answers.count = mark;
    keep_if_room(b, mark);
    return b->answers.count - mark;
}

/* What matters most comes first, since the rest gives way to the limit on size. */
static void add_profile(builder *b)
{
    const rs_cluster *cluster = b->report->cluster;
    add_verdict_and_info(b);
    add_step(b, (rs_selection){0});
    if (b->other)
        rs_offer_difference_answers(b->report, b->other, !b->number, keep_answer, b);
    rs_offer_experts_answers(b->report, keep_answer, b);
    rs_ranks culprits = first_culprits(b->report);
    RS_EACH (const int32_t, rank, culprits)
        add_operators(b, rs_cluster_rank(cluster, *rank));
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (cluster->ranks.count <= SMALL_JOB && !rs_ranks_contain(&culprits, rank->id))
            add_operators(b, rank);
    RS_FREE(culprits);
    rs_matching matching;
    rs_match(cluster, &matching);
    rs_offer_comm_answers(b->report, &matching, keep_answer, b);
    rs_offer_incast_answers(b->report, &matching, keep_answer, b);
    rs_matching_free(&matching);
    RS_EACH (const int64_t, step, cluster->step_ids) {
        size_t mark = b->answers.count;
        if (*step != RS_NO_STEP)
            add_step(b, (rs_selection){.one_step = true, .step = *step});
        if (!keep_if_room(b, mark))
            break;
    }
}

static void add_baseline(builder *b)
{
    rs_json_writer out;
    rs_document_begin(&out, begin_answer(b, "profiles"));
    rs_put_array(&out, "names");
    rs_put_string(&out, NULL, b->report->request->paths.at[0]);
    rs_put_string(&out, NULL, b->other->request->paths.at[0]);
    rs_put_array_end(&out);
    rs_put_object_end(&out);
    end_answer(b);
    b->other = b->report;
    b->report = b->report->baseline;
    b->number = 1;
    b->most_bytes = MOST_BYTES;
    add_profile(b);
}

bool rs_check_report_path(const char *path, rs_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size))
        return true;
    char head[sizeof RS_PAGE_START] = "";
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    bool is_html =
        file && rs_str_starts_nocase((rs_str){head, fread(head, 1, sizeof head, file)}, RS_PAGE_START);
    if (file)
        fclose(file);
    return is_html ||
           rs_fail(err, RS_ERR_USAGE,
                   "%s is there already and is not an HTML file, so it is not replaced; name a new file",
                   path);
}

static bool write_report(const rs_report *report, const char *path, rs_error *err)
{
    /* The baseline comes last, and a third of the room is kept for it. */
    builder b = {.report = report,
                 .other = report->baseline,
                 .most_bytes = report->baseline ? MOST_BYTES / 3 * 2 : MOST_BYTES};
    if (report->benchmarks)
        add_benchmarks(&b);
    if (report->cluster)
        add_profile(&b);
    else
        rs_offer_experts_answers(report, keep_answer, &b);
    if (report->baseline)
        add_baseline(&b);
    append(&b, RS_STR("}"));
    rs_str answers = {b.answers.at, b.answers.count};
    rs_new_file file;
    bool ok = rs_check_report_path(path, err) && rs_new_file_open_unnamed(&file, path, err);
    if (ok) {
        /* A nonce made from the answers keeps the file reproducible, and no name among them can know it. */
        rs_write_page(file.stream, rs_stable_hash(RS_EMPTY_HASH, answers), answers);
        ok = rs_new_file_commit(&file, err);
    }
    RS_FREE(b.answers);
    rs_arena_free(&b.arena);
    return ok;
}

typedef struct {
    rs_report report;
    rs_verdict verdict;
    rs_log log;
} judged_report;

static void judge(const rs_report *report, judged_report *judged)
{
    judged->report = *report;
    if (!report->cluster || report->verdict)
        return;
    rs_question question = {.cluster = report->cluster,
                            .fabric = report->fabric,
                            .arena = &judged->log.arena,
                            .log = &judged->log};
    rs_error only_of_changes;
    rs_view_verdict(&question, &rs_default_thresholds, &(rs_changes){0}, &judged->verdict, &only_of_changes);
    judged->report.verdict = &judged->verdict;
    judged->report.verdict_log = &judged->log;
}

bool rs_write_report(const rs_report *report, const char *path, rs_error *err)
{
    judged_report sides[2] = {0};
    judge(report, &sides[0]);
    if (report->baseline) {
        judge(report->baseline, &sides[1]);
        sides[0].report.baseline = &sides[1].report;
    }
    bool ok = write_report(&sides[0].report, path, err);
    for (size_t i = 0; i < RS_COUNT(sides); i++) {
        rs_verdict_free(&sides[i].verdict);
        rs_log_free(&sides[i].log);
    }
    return ok;
}
