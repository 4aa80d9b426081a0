#include "serve/incast_routes.h"

static bool read_top(const rs_parameters *parameters, size_t *top, rs_error *err)
{
    const char *text = rs_parameter(parameters, "top");
    int64_t count = 0;
    if (text && strcmp(text, "all") != 0 &&
        (!rs_number_parameter(parameters, "top", INT32_MAX, &count, err) || !count))
        return rs_fail(err, RS_ERR_USAGE, "top: \"%.60s\" is not a count above 0, or all", text);
    *top = text && !count ? RS_TOP_ALL : (size_t)count;
    return true;
}

/* `none` stands for an id that no series has, and so asks for the series without their episodes. */
static bool read_series(const rs_parameters *parameters, int64_t *series, rs_error *err)
{
    const char *text = rs_parameter(parameters, "series");
    if (!text || strcmp(text, "none") != 0)
        return rs_number_parameter(parameters, "series", INT32_MAX, series, err);
    *series = RS_NONE - 1;
    return true;
}

bool rs_route_incast(rs_exchange *x, rs_error *err)
{
    int64_t all = false, series = RS_NONE;
    if (!rs_number_parameter(x->parameters, "all", 1, &all, err) ||
        !read_series(x->parameters, &series, err) || !read_top(x->parameters, &x->question.top, err) ||
        !rs_ranks_parameter(x->parameters, &x->question, err))
        return false;
    rs_incast_series_json(&x->question, rs_scene_incast(x->scene), all, (uint32_t)series, x->body);
    return true;
}

bool rs_route_incast_episode(rs_exchange *x, rs_error *err)
{
    int64_t id = RS_UNKNOWN;
    if (!rs_number_parameter(x->parameters, "id", UINT32_MAX, &id, err))
        return false;
    if (!rs_known(id))
        return rs_fail(err, RS_ERR_USAGE, "id: give that of an episode, as the route incast lists them");
    return rs_incast_episode_json(&x->question, rs_scene_incast(x->scene), id, x->body, err);
}
