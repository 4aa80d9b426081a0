/* parameters.h: the values in a URL's query. An empty value counts as absent, and what is absent leaves its
 * variable as it is. */
#pragma once
#include "view/rank_grid.h"

typedef struct evkeyvalq rs_parameters;

/* NULL when it is absent. */
const char *rs_parameter(const rs_parameters *parameters, const char *name);
bool rs_number_parameter(const rs_parameters *parameters, const char *name, int64_t most, int64_t *number,
                         rs_error *err);
/* Gives the index of the value among `count` choices. */
bool rs_choice_parameter(const rs_parameters *parameters, const char *name, const char *const *choices,
                         size_t count, size_t *index, rs_error *err);
bool rs_language_parameter(const rs_parameters *parameters, rs_language *language, rs_error *err);
/* A view of the grid, which the cluster must have; the full one when it is absent. */
bool rs_view_parameter(const rs_parameters *parameters, const rs_cluster *cluster, rs_grid_view *view,
                       rs_error *err);
/* Sets the question's step, which the cluster must have. */
bool rs_step_parameter(const rs_parameters *parameters, const char *name, rs_question *question,
                       rs_error *err);
/* Sets the question's language and step, which the cluster must have. */
bool rs_common_parameters(const rs_parameters *parameters, rs_question *question, rs_error *err);
/* Sets the question's ranks, some of which the cluster must have. */
bool rs_ranks_parameter(const rs_parameters *parameters, rs_question *question, rs_error *err);
