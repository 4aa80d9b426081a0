#include "cli/verdict_print.h"

#include "base/text.h"
#include "cli/grid.h"
#include "view/evidence.h"
#include "view/finding_text.h"

static void print_part(const rs_terminal *term, const char *label, const char *text)
{
    enum { LABEL_WIDTH = 12 };
    int padding = LABEL_WIDTH - (int)rs_text_width(rs_str_of(label));
    rs_print_paragraph(term, RS_DIM, rs_arena_format(term->arena, "   %s%*s", label, padding, ""), RS_PLAIN,
                       text);
}

static void print_finding(const rs_terminal *term, const rs_question *question, const rs_verdict *verdict,
                          size_t index)
{
    const rs_finding *finding = &verdict->diagnosis.findings.at[index];
    rs_print_paragraph(term, RS_YELLOW, rs_arena_format(term->arena, "%zu. ", index + 1), RS_BOLD,
                       rs_finding_title(question, finding));
    print_part(term, RS_LABEL(term, "Gain"), rs_finding_gain_text(question, verdict, finding));
    print_part(term, RS_LABEL(term, "Confidence"), RS_LABEL(term, rs_confidence_name(finding->confidence)));
    RS_EACH (const rs_evidence, evidence, finding->evidence)
        print_part(term, evidence == finding->evidence.at ? RS_LABEL(term, "Evidence") : "",
                   rs_evidence_text(question, evidence));
    print_part(term, RS_LABEL(term, "What to do"), rs_finding_advice(question, finding));
    fputc('\n', term->file);
}

static void print_predictions(const rs_terminal *term, const rs_verdict *verdict)
{
    rs_print_heading(term, RS_LABEL(term, "What if"));
    rs_grid grid = {.term = term, .key_count = 1};
    rs_grid_add_column(&grid, RS_NAME, "Change");
    rs_grid_add_column(&grid, RS_NUMBER, "Step (ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "Gain (ms)");
    rs_grid_add_column(&grid, RS_NUMBER, "Gain");
    RS_EACH (const rs_prediction, prediction, verdict->predictions) {
        rs_grid_add(&grid, prediction->change);
        rs_grid_add(&grid, rs_show_real(term, prediction->step_ns / 1e6, 2));
        rs_grid_add(&grid, rs_show_real(term, prediction->gain_ns / 1e6, 2));
        rs_grid_add(&grid,
                    rs_show_percent(term, prediction->gain_ns / verdict->diagnosis.replay.measured_ns));
    }
    rs_grid_finish(&grid);
    if (isnan(verdict->predictions.at->gain_ns))
        rs_print_hint(term, RS_LABEL(term, "There is no replay to predict from; the notes say why."));
}

void rs_print_verdict(const rs_terminal *term, const rs_question *question, const rs_verdict *verdict)
{
    const rs_diagnosis *diagnosis = &verdict->diagnosis;
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, RS_LABEL(term, "Verdict"));
    for (size_t i = 0; i < diagnosis->findings.count; i++)
        print_finding(term, question, verdict, i);
    if (!diagnosis->findings.count)
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN, rs_all_clear_text(question, verdict));
    if (!isnan(diagnosis->joint_gain_ns))
        rs_print_paragraph(term, RS_PLAIN, "", RS_PLAIN,
                           RS_SAY(term, "Fixing all of these gains %s per step (%.1f%%).",
                                  rs_time_text(term->arena, diagnosis->joint_gain_ns),
                                  diagnosis->joint_gain_ns / diagnosis->replay.measured_ns * 100));
    const char *const lines[] = {rs_replay_text(question, verdict),
                                 rs_clocks_line(question, &verdict->report)};
    for (size_t i = 0; i < RS_COUNT(lines); i++)
        if (lines[i])
            rs_print_hint(term, lines[i]);
    if (verdict->predictions.count)
        print_predictions(term, verdict);
    fputc('\n', term->file);
}
