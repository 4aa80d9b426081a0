/* summary.h: base info, the breakdown of each rank and step, and the 5% advice. */
#pragma once
#include "analyze/breakdown/advice.h"
#include "view/verdict.h"

#define RS_SUMMARY_PARTS (RS_PART_PREPARING | RS_PART_RECEIVES)
#define RS_ANALYZE_PARTS ((rs_parts)RS_SUMMARY_PARTS | (rs_parts)RS_VERDICT_PARTS)
/* In place of a figure to order by. */
#define RS_BY_RANK RS_FIGURE_COUNT

typedef struct {
    rs_breakdown mean;
    size_t first_row, row_count; /* in the summary's `rows` */
} rs_rank_summary;

typedef struct {
    rs_rank_list ranks;
    rs_breakdown mean;
} rs_stage_summary;

typedef struct {
    rs_breakdowns rows;            /* of the selected steps */
    RS_VEC(rs_rank_summary) ranks; /* in the order asked for, and cut to the top */
    size_t selected_ranks;         /* before that cut; the rest below is of them all */
    rs_distribution distribution[RS_FIGURE_COUNT];
    RS_VEC(rs_stage_summary) stages; /* empty without a pipeline */
    rs_advice_list advice;
} rs_summary;

/* All of it but the distribution, with every selected rank in order. */
void rs_view_breakdowns(const rs_question *question, rs_summary *summary);
void rs_view_summary(const rs_question *question, rs_figure order_by, rs_summary *summary);
/* That of the longest rank. */
int64_t rs_profile_duration_ns(const rs_cluster *cluster);
const char *rs_advice_message(const rs_question *question, const rs_advice *advice);
/* What stands in place of the advice when there is none. */
const char *rs_no_advice_message(const rs_question *question, const rs_advice_list *advice);
/* Its name in JSON. */
const char *rs_figure_field(rs_figure figure);
/* `verdict` may be NULL. */
void rs_summary_json(const rs_question *question, const rs_summary *summary, const rs_verdict *verdict,
                     FILE *file);
/* Parts of that document on their own: the verdict, and the advice with the stages. */
void rs_verdict_json(const rs_question *question, const rs_verdict *verdict, FILE *file);
void rs_advice_json(const rs_question *question, const rs_summary *summary, FILE *file);
void rs_summary_free(rs_summary *summary);
