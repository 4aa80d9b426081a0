#include "cli/compare_print.h"
#include "cli/log_print.h"
#include "cli/options.h"
#include "cli/profile_load.h"
#include "export/markdown.h"
#include "export/page.h"
#include "export/report.h"

typedef struct {
    rs_request request;
    const char *sizes, *order; /* as typed */
    rs_strategy given;
    rs_cluster cluster;
    rs_log log;
} profile;

static bool choose(const rs_options *options, rs_side side, profile *p, rs_error *err)
{
    const rs_compare_options *own = &options->compare;
    bool has_own = side == RS_BASELINE && (own->baseline_strategy || own->baseline_order);
    p->request = options->request;
    p->request.paths = (rs_strings){.at = options->request.paths.at + side, .count = 1};
    p->sizes = has_own ? own->baseline_strategy : options->strategy;
    p->order = has_own ? own->baseline_order : options->strategy_order;
    return rs_strategy_parse(p->sizes, p->order, &p->given, err);
}

static bool read_profile(profile *p, rs_side side, rs_error *err)
{
    if (!rs_load_profile(p->request, &p->cluster, &p->log, err))
        return rs_wrap(err, "%s", rs_side_name(side));
    if (rs_settle_strategy(&p->request.paths, &p->given, p->sizes || p->order, &p->cluster, &p->log, err))
        return true;
    return rs_wrap(err, "%s",
                   side == RS_NEW ? rs_side_name(side)
                                  : "the baseline, which may have its own --baseline-strategy");
}

/* An entry without a path would not show which run it is about. */
static void pass_on(const rs_log *from, rs_side side, rs_log *log)
{
    RS_EACH (const rs_log_entry, entry, from->warnings)
        rs_warn(log, entry->path, "%s%s%s", entry->path ? "" : rs_side_name(side), entry->path ? "" : ": ",
                entry->message);
    RS_EACH (const rs_log_entry, entry, from->notes)
        rs_note(log, entry->kind, entry->path, "%s%s%s", entry->path ? "" : rs_side_name(side),
                entry->path ? "" : ": ", entry->message);
}

static bool save_report(const rs_options *options, const profile *profiles, const rs_question *question,
                        rs_error *err)
{
    rs_report reports[RS_SIDE_COUNT];
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        reports[side] = (rs_report){.request = &profiles[side].request,
                                    .cluster = &profiles[side].cluster,
                                    .fabric = question->fabric,
                                    .reading_log = &profiles[side].log,
                                    .baseline = side == RS_NEW ? &reports[RS_BASELINE] : NULL};
    rs_check_page(question->log);
    return rs_write_report(&reports[RS_NEW], options->html, err);
}

static bool compare(const rs_options *options, const profile *profiles, const rs_question *question,
                    rs_run_comparison *comparison, rs_error *err)
{
    const rs_compare_options *own = &options->compare;
    rs_question before = *question, after = *question;
    before.cluster = &profiles[RS_BASELINE].cluster;
    after.cluster = &profiles[RS_NEW].cluster;
    if (own->has_baseline_steps)
        before.selection = own->baseline_steps;
    else if (!rs_question_check_step(&before, err))
        return rs_wrap(err, "the baseline, which may have its own --baseline-step");
    return rs_view_compare(&before, &after, comparison, err) &&
           (!own->has_limit || rs_set_gate(comparison, own->limit, err));
}

static void write_answer(const rs_options *options, const rs_run_comparison *comparison,
                         const rs_terminal *term)
{
    if (options->json) {
        rs_compare_json(comparison, term->file);
    } else if (options->compare.markdown) {
        rs_write_markdown(comparison, term->file);
    } else {
        rs_print_comparison(term, comparison);
        rs_print_notes(term, comparison->sides[RS_NEW].log);
    }
}

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    profile profiles[RS_SIDE_COUNT] = {0};
    rs_run_comparison comparison = {0};
    bool ok = true;
    for (rs_side side = 0; ok && side < RS_SIDE_COUNT; side++)
        ok = choose(options, side, &profiles[side], err);
    for (rs_side side = 0; ok && side < RS_SIDE_COUNT; side++)
        ok = read_profile(&profiles[side], side, err);
    ok = ok && compare(options, profiles, question, &comparison, err) &&
         (!options->html || save_report(options, profiles, question, err));
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        pass_on(&profiles[side].log, side, question->log);
    if (ok)
        write_answer(options, &comparison, term);
    if (ok && rs_fails_gate(&comparison))
        ok = rs_fail(err, RS_ERR_GATE, "the step takes %.1f%% longer, and --fail-above allows %g%%",
                     100 * rs_step_change(&comparison), 100 * comparison.limit);
    rs_run_comparison_free(&comparison);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++) {
        rs_cluster_free(&profiles[side].cluster);
        rs_log_free(&profiles[side].log);
    }
    return ok;
}

static bool parse_step(const char *value, rs_selection *selection, rs_error *err)
{
    uint64_t step = 0;
    selection->one_step = strcmp(value, "all") != 0;
    if (selection->one_step &&
        (!rs_unsigned_parse(rs_str_trim(rs_str_of(value)), &step) || step > RS_DECIMAL_MAX))
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a step's number or all", value);
    selection->step = (int64_t)step;
    return true;
}

static bool set_step(rs_options *options, const char *value, rs_error *err)
{
    return parse_step(value, &options->question.selection, err);
}

static bool set_baseline_step(rs_options *options, const char *value, rs_error *err)
{
    options->compare.has_baseline_steps = true;
    return parse_step(value, &options->compare.baseline_steps, err);
}

/* The sign is required: a bare 3 could mean 3% or 300%, and a gate must not guess. */
static bool set_limit(rs_options *options, const char *value, rs_error *err)
{
    enum { DIGITS = 6 };
    const double whole = 1e8;
    rs_str text = rs_str_of(value);
    int64_t scaled;
    if (!rs_str_ends(text, "%") || !rs_decimal_parse((rs_str){text.at, text.len - 1}, DIGITS, &scaled) ||
        scaled < 0)
        return rs_fail(err, RS_ERR_USAGE, "\"%s\" is not a percentage such as 3%%", value);
    options->compare.has_limit = true;
    options->compare.limit = (double)scaled / whole;
    return true;
}

static bool finish_options(rs_options *options, rs_error *err)
{
    size_t count = options->request.paths.count;
    if (count != RS_SIDE_COUNT)
        return rs_fail(
            err, RS_ERR_USAGE,
            "give two profiles, not %zu: the baseline and then the new run, each as one folder or file%s",
            count,
            count > RS_SIDE_COUNT && options->compare.markdown
                ? "; --markdown takes no file, so redirect its output"
                : "");
    if (options->json && options->compare.markdown)
        return rs_fail(err, RS_ERR_USAGE, "--json and --markdown both write to stdout; choose one");
    if (options->html)
        options->request.parts = RS_PAGE_PARTS;
    return rs_check_html_option(options, err);
}

static const rs_option own_options[] = {
    {"--fail-above", "PERCENT", RS_FOR_COMPARE,
     "Exit with 3 when the step grew by more than this, such as 3%, and by more than its noise",
     .set = set_limit},
    {"--markdown", NULL, RS_FOR_COMPARE, "Write a summary for a pull request",
     .field = offsetof(rs_options, compare.markdown)},
    {"--html", "FILE", RS_FOR_COMPARE, "Also save the page with both runs as one file",
     .field = offsetof(rs_options, html)},
    {"--step", "N|all", RS_FOR_COMPARE, "One step of both runs, or the mean over all", .set = set_step},
    {"--baseline-step", "N|all", RS_FOR_COMPARE, "The baseline's step, when it is another",
     .set = set_baseline_step},
    {"--baseline-strategy", "SIZES", RS_FOR_COMPARE,
     "The baseline's sizes, or auto, when --strategy and --order are for the new run alone",
     .field = offsetof(rs_options, compare.baseline_strategy)},
    {"--baseline-order", "NAME", RS_FOR_COMPARE, "Likewise, the order of the baseline's ranks",
     .field = offsetof(rs_options, compare.baseline_order)},
    {0},
};

const rs_command rs_compare_command = {
    .name = "compare",
    .synopsis = "BASELINE NEW",
    .purpose = "How the step time changed between two runs, and why; with --fail-above, a gate for CI.",
    .inputs = "Each is one profile, as a folder or a file. They may differ in format, ranks and strategy.",
    .bit = RS_FOR_COMPARE,
    .parts = RS_COMPARE_PARTS,
    .examples = {"compare ./before ./after", "compare ./before ./after --fail-above 3% --markdown",
                 "compare ./before ./after --html comparison.html",
                 "compare ./after ./after --baseline-step 2 --step 3"},
    .own_options = own_options,
    .reads_for_itself = true,
    .finish_options = finish_options,
    .run = run,
};
