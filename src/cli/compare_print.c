#include "cli/compare_print.h"

#include "base/text.h"
#include "cli/grid.h"
#include "view/compare_text.h"

static void print_causes(const rs_terminal *term, const rs_run_comparison *comparison)
{
    size_t count = rs_causes_to_show(comparison);
    if (count)
        rs_print_heading(term, rs_causes_heading(comparison));
    for (size_t i = 0; i < count; i++) {
        const rs_cause *cause = &comparison->changes.causes.at[i];
        const char *number = rs_arena_format(term->arena, "%zu. ", i + 1);
        rs_print_paragraph(term, RS_YELLOW, number, RS_BOLD, rs_cause_title(comparison, cause));
        rs_print_paragraph(term, RS_PLAIN, rs_arena_format(term->arena, "%*s", (int)strlen(number), ""),
                           RS_PLAIN, rs_cause_detail(comparison, cause));
    }
    rs_print_top_hint(term, count, comparison->changes.causes.count);
}

static void print_findings(const rs_terminal *term, const rs_run_comparison *comparison)
{
    if (comparison->findings.count)
        rs_print_heading(term, RS_LABEL(term, "Findings"));
    RS_EACH (const rs_finding_change, change, comparison->findings)
        rs_print_paragraph(term, RS_PLAIN, "- ", RS_PLAIN, rs_finding_change_text(comparison, change));
}

static void print_side(const rs_terminal *term, const rs_run_comparison *comparison, rs_side side)
{
    enum { LABEL_WIDTH = 10 };
    const char *label = rs_side_label(comparison, side);
    int padding = LABEL_WIDTH - (int)rs_text_width(rs_str_of(label));
    rs_print_paragraph(term, RS_DIM, rs_arena_format(term->arena, "%s%*s", label, padding, ""), RS_PLAIN,
                       rs_compare_side_text(comparison, side));
}

static void print_table(const rs_terminal *term, rs_compare_table table)
{
    if (!table.row_count)
        return;
    rs_print_heading(term, table.title);
    rs_grid grid = {.term = term, .key_count = 1};
    for (size_t column = 0; column < table.column_count; column++)
        rs_grid_add_column(&grid, column < table.text_columns ? RS_NAME : RS_NUMBER, table.headings[column]);
    for (size_t cell = 0; cell < table.row_count * table.column_count; cell++)
        rs_grid_add(&grid, table.cells[cell]);
    rs_grid_finish(&grid);
    if (table.remark)
        rs_print_hint(term, table.remark);
    rs_print_top_hint(term, table.row_count, table.all_rows);
}

void rs_print_comparison(const rs_terminal *term, const rs_run_comparison *comparison)
{
    const char *noise = rs_compare_noise_text(comparison), *gate = rs_compare_gate_text(comparison);
    rs_print_paragraph(term, RS_PLAIN, "", RS_BOLD, rs_compare_headline(comparison));
    if (noise)
        rs_print_hint(term, noise);
    if (gate)
        rs_print_paragraph(term, RS_PLAIN, "", rs_fails_gate(comparison) ? RS_RED : RS_PLAIN, gate);
    print_causes(term, comparison);
    print_findings(term, comparison);
    fputc('\n', term->file);
    for (rs_side side = 0; side < RS_SIDE_COUNT; side++)
        print_side(term, comparison, side);
    for (rs_compare_subject subject = 0; subject < RS_COMPARE_TABLE_COUNT; subject++)
        print_table(term, rs_compare_table_of(comparison, subject));
}
