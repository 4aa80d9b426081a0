/* compare_text.h: a comparison in words and tables, in its language and arena, for every front end. */
#pragma once
#include "view/compare.h"

enum { RS_LONGEST_RANKS = 40, RS_MOST_COLUMNS = 6, RS_USUAL_ROWS = 5 };

static inline size_t rs_rows_to_show(const rs_question *question, size_t count, size_t usual)
{
    return question->top == RS_TOP_UNSET && count > usual ? usual : rs_question_limit(question, count);
}

/* Such as "The step takes 12.0% longer: 100.0 ms -> 112.0 ms (+12.0 ms)." */
const char *rs_compare_headline(const rs_run_comparison *comparison);
/* These are NULL without a step time, and without a limit. */
const char *rs_compare_noise_text(const rs_run_comparison *comparison);
const char *rs_compare_gate_text(const rs_run_comparison *comparison);
/* The format, ranks, steps and strategy of one side. */
const char *rs_compare_side_text(const rs_run_comparison *comparison, rs_side side);
const char *rs_side_label(const rs_run_comparison *comparison, rs_side side);
const char *rs_causes_heading(const rs_run_comparison *comparison);
size_t rs_causes_to_show(const rs_run_comparison *comparison);
/* Such as "Operator MatMul on rank 5"; and what it adds to the step, with its own time on both sides. */
const char *rs_cause_title(const rs_run_comparison *comparison, const rs_cause *cause);
const char *rs_cause_detail(const rs_run_comparison *comparison, const rs_cause *cause);
const char *rs_finding_change_text(const rs_run_comparison *comparison, const rs_finding_change *change);
/* With its sign and unit. */
const char *rs_time_difference_text(rs_arena *arena, double ns);
const char *rs_spent_label(const rs_question *question, rs_spent part);

typedef struct {
    const char *title;
    const char *headings[RS_MOST_COLUMNS]; /* in English */
    size_t column_count, text_columns;     /* numbers follow the columns of text */
    size_t row_count, all_rows;            /* the latter before the cut to the top */
    const char **cells;
    const char *remark; /* may be NULL */
} rs_compare_table;

typedef enum {
    RS_TABLE_OF_PARTS,
    RS_TABLE_OF_STAGES,
    RS_TABLE_OF_RANKS,
    RS_TABLE_OF_GROUP_KINDS,
    RS_TABLE_OF_GROUPS,
    RS_TABLE_OF_OPERATORS,
    RS_COMPARE_TABLE_COUNT
} rs_compare_subject;

/* Unless the question has a `top`, it has no rows when nothing in it differs by enough to matter. */
rs_compare_table rs_compare_table_of(const rs_run_comparison *comparison, rs_compare_subject subject);
