#include "cli/command.h"
#include "cli/dump_options.h"
#include "cli/options.h"
#include "cli/report_save.h"
#include "cli/summary_print.h"
#include "export/report.h"
#include "view/summary.h"

static bool run(const rs_options *options, const rs_question *question, const rs_terminal *term,
                rs_error *err)
{
    if (!rs_question_check_step(question, err) || !rs_question_check_ranks(question, err))
        return false;
    rs_verdict verdict = {0};
    const rs_verdict *judged = options->command == &rs_analyze_command ? &verdict : NULL;
    /* A report keeps the notes of reading apart from those of the verdict. */
    rs_log verdict_log = {0};
    rs_question judging = *question;
    judging.log = &verdict_log;
    bool ok =
        (!judged || rs_view_verdict(&judging, &options->thresholds, &options->changes, &verdict, err)) &&
        (!options->html || rs_save_report(options, question, &verdict, &verdict_log, err));
    rs_summary summary;
    rs_view_summary(question, (rs_figure)options->order, &summary);
    rs_log_adopt(question->log, &verdict_log);
    if (ok && options->json)
        rs_summary_json(question, &summary, judged, term->file);
    else if (ok)
        rs_print_summary(options, term, question, &summary, judged);
    rs_summary_free(&summary);
    rs_verdict_free(&verdict);
    return ok;
}

static bool check_report_options(rs_options *options, rs_error *err)
{
    if (options->benchmarks.paths.count && !options->html)
        return rs_fail(
            err, RS_ERR_USAGE,
            "--benchmark adds to the page, so give --html FILE too; `ringside bandwidth` prints them");
    if (rs_names_dumps(options) && !options->html)
        return rs_fail(err, RS_ERR_USAGE,
                       "dumps of expert load add to the page, so give --html FILE too; `ringside experts` "
                       "prints their figures");
    if (options->benchmarks.baselines.count && !options->html)
        return rs_fail(
            err, RS_ERR_USAGE,
            "--baseline adds to the page, so give --html FILE too; `ringside compare` prints what changed");
    if (options->html)
        options->request.parts = RS_PAGE_PARTS;
    return rs_check_html_option(options, err);
}

static const rs_choice orders[] = {
    {RS_BY_RANK, {"rank", "Rank ID", "卡序号"}},
    {RS_COMPUTING, {"computing", "Total Computing", "总计算时间"}},
    {RS_PURE_COMPUTING, {"pure-computing", "纯计算时间"}},
    {RS_OVERLAPPED, {"comm-overlapped", "Communication(Overlapped)", "overlapped", "通信时间(被覆盖)"}},
    {RS_NOT_OVERLAPPED,
     {"comm-not-overlapped", "Communication(Not Overlapped)", "not-overlapped", "通信时间(未被覆盖)"}},
    {RS_FREE_TIME, {"free", "空闲时间"}},
    {RS_PREPARING, {"preparing"}},
    {RS_STAGE, {"stage"}},
    {RS_BUBBLE, {"bubble"}},
    {RS_TOTAL, {"total"}},
    {0},
};

const rs_command rs_analyze_command = {
    .name = "analyze",
    .synopsis = "PATH...",
    .purpose = "The verdict: who slows the step, why, and what a fix gains; then where each rank's time "
               "went. `ringside PATH` means this.",
    .bit = RS_FOR_ANALYZE,
    .parts = RS_ANALYZE_PARTS,
    .orders = orders,
    .examples = {"analyze ./profiles", "analyze rank0.json.gz rank1.json.gz --step 12",
                 "analyze ./profiles --what-if compute=20%,ranks=1 --what-if links=2x --what-if idle=0",
                 "analyze ./traces --comm-pattern deep_ep --json"},
    .finish_options = check_report_options,
    .run = run,
};

const rs_command rs_summary_command = {
    .name = "summary",
    .synopsis = "PATH...",
    .purpose = "Base info, the time breakdown of each rank and step, pipeline stages, and the 5% advice.",
    .bit = RS_FOR_SUMMARY,
    .parts = RS_SUMMARY_PARTS,
    .orders = orders,
    .examples = {"summary ./profiles --order-by free --top 10", "summary ./profiles --ranks 0-7 --step each",
                 "summary ./profiles --json"},
    .run = run,
};
