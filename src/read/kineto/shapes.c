#include "read/kineto/shapes.h"

bool rs_shapes_expected(const rs_shapes *shapes)
{
    enum { ENOUGH_OPERATORS = 1000 };
    return shapes->by_id.count || shapes->operators_seen < ENOUGH_OPERATORS;
}

void rs_shapes_add(rs_shapes *shapes, const rs_kineto_event *operator_event)
{
    enum { SPARSEST = 16, FIRST_IDS = 1 << 22 };
    int64_t id = operator_event->external_id;
    shapes->operators_seen++;
    if (!operator_event->input_dims.len || id < 0 ||
        (uint64_t)id > FIRST_IDS + SPARSEST * shapes->operators_seen)
        return;
    while (shapes->by_id.count <= (size_t)id)
        RS_PUSH(shapes->by_id, NULL);
    shapes->texts.arena = &shapes->arena;
    shapes->by_id.at[id] = rs_kineto_keep_inputs(&shapes->texts, operator_event->input_dims);
}

rs_str rs_shapes_of(const rs_shapes *shapes, const rs_kineto_event *kernel)
{
    int64_t id = kernel->external_id;
    /* Until 2023 a kernel's external id only repeated its correlation. */
    bool known =
        id >= 0 && (size_t)id < shapes->by_id.count && shapes->by_id.at[id] && id != kernel->correlation;
    return known ? rs_str_of(shapes->by_id.at[id]) : RS_STR("");
}

void rs_shapes_free(rs_shapes *shapes)
{
    RS_FREE(shapes->by_id);
    rs_names_free(&shapes->texts);
    rs_arena_free(&shapes->arena);
}
