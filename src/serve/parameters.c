#include "serve/parameters.h"

#include <event2/http.h>
#include <inttypes.h>

const char *rs_parameter(const rs_parameters *parameters, const char *name)
{
    const char *value = evhttp_find_header(parameters, name);
    return value && *value ? value : NULL;
}

bool rs_number_parameter(const rs_parameters *parameters, const char *name, int64_t most, int64_t *number,
                         rs_error *err)
{
    const char *text = rs_parameter(parameters, name);
    uint64_t value;
    if (!text)
        return true;
    if (!rs_unsigned_parse(rs_str_of(text), &value) || value > (uint64_t)most)
        return rs_fail(err, RS_ERR_USAGE, "%s: \"%.60s\" is not a whole number from 0 to %" PRId64, name,
                       text, most);
    *number = (int64_t)value;
    return true;
}

bool rs_choice_parameter(const rs_parameters *parameters, const char *name, const char *const *choices,
                         size_t count, size_t *index, rs_error *err)
{
    const char *text = rs_parameter(parameters, name);
    if (!text)
        return true;
    for (*index = 0; *index < count; ++*index)
        if (strcmp(text, choices[*index]) == 0)
            return true;
    rs_arena scratch = {0};
    const char *known = "";
    for (size_t i = 0; i < count; i++)
        known = rs_arena_format(&scratch, "%s%s%s", known, i ? ", " : "", choices[i]);
    rs_error_set(err, RS_ERR_USAGE, "%s: \"%.60s\" is not one of %s", name, text, known);
    rs_arena_free(&scratch);
    return false;
}

bool rs_language_parameter(const rs_parameters *parameters, rs_language *language, rs_error *err)
{
    size_t index = *language;
    if (!rs_choice_parameter(parameters, "lang", rs_language_codes, RS_COUNT(rs_language_codes), &index, err))
        return false;
    *language = (rs_language)index;
    return true;
}

bool rs_view_parameter(const rs_parameters *parameters, const rs_cluster *cluster, rs_grid_view *view,
                       rs_error *err)
{
    size_t index = RS_GRID_FULL;
    if (!rs_choice_parameter(parameters, "view", rs_grid_view_names, RS_GRID_VIEW_COUNT, &index, err))
        return false;
    *view = (rs_grid_view)index;
    return rs_has_grid_view(cluster, *view) ||
           rs_fail(err, RS_ERR_USAGE, "the view %s needs a strategy, and the profile shows none; give one",
                   rs_grid_view_names[index]);
}

bool rs_step_parameter(const rs_parameters *parameters, const char *name, rs_question *question,
                       rs_error *err)
{
    const char *step = rs_parameter(parameters, name);
    if (!step || strcmp(step, "all") == 0)
        return true;
    question->selection.one_step = true;
    if (!rs_number_parameter(parameters, name, RS_DECIMAL_MAX, &question->selection.step, err))
        return rs_fail(err, RS_ERR_USAGE, "%s: \"%.60s\" is not a step's number or all", name, step);
    return rs_question_check_step(question, err);
}

bool rs_common_parameters(const rs_parameters *parameters, rs_question *question, rs_error *err)
{
    return rs_language_parameter(parameters, &question->language, err) &&
           rs_step_parameter(parameters, "step", question, err);
}

bool rs_ranks_parameter(const rs_parameters *parameters, rs_question *question, rs_error *err)
{
    const char *ranks = rs_parameter(parameters, "ranks");
    if (!ranks || strcmp(ranks, "all") == 0)
        return true;
    if (!rs_parse_list(rs_str_of(ranks), "ranks", &question->selection.ranks, err))
        return rs_wrap(err, "ranks");
    return rs_question_check_ranks(question, err);
}
