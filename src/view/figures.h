/* figures.h: a summary's figures as columns over the ranks, for charts. */
#pragma once
#include "view/summary.h"

/* The columns are those of rs_figure, then these. */
enum { RS_COMMUNICATION = RS_FIGURE_COUNT, RS_COMPUTING_RATIO, RS_COMM_RATIO, RS_FIGURE_COLUMN_COUNT };

const char *rs_figure_column_key(int column);
/* Nanoseconds, or for a ratio, millionths. */
int64_t rs_figure_column_value(const rs_breakdown *row, int column);
void rs_put_figure_column(rs_json_writer *out, const char *key, int column, const int64_t *values,
                          size_t count);
/* `summary` is of all ranks. */
void rs_figures_json(const rs_question *question, const rs_summary *summary, FILE *file);
