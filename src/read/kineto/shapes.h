/* shapes.h: the input shapes of a trace's operators, which a kernel finds by its external id. Operators come
 * before their kernels in the file, and their ids are nearly consecutive, so each costs one pointer. */
#pragma once
#include "read/kineto/event.h"
#include "read/reader.h"

/* Zero-initialised it is empty. */
typedef struct {
    RS_VEC(const char *) by_id;
    size_t operators_seen;
    rs_names texts;
    rs_arena arena;
} rs_shapes;

/* False once it is clear that the trace records no shapes, so that operators can be skipped unread. */
bool rs_shapes_expected(const rs_shapes *shapes);
void rs_shapes_add(rs_shapes *shapes, const rs_kineto_event *operator_event);
/* Empty when unknown. */
rs_str rs_shapes_of(const rs_shapes *shapes, const rs_kineto_event *kernel);
void rs_shapes_free(rs_shapes *shapes);
