/* plain_layout.h: where the layers' numbers and the experts' counts stand in a plain table. */
#pragma once
#include "base/log.h"
#include "read/experts/sheet.h"

#define RS_NO_FIELD SIZE_MAX

typedef struct {
    RS_VEC(size_t) fields; /* of each expert */
    size_t label;          /* the field of the layer's number, or RS_NO_FIELD */
    size_t width;
    bool has_header;
} rs_plain_layout;

/* Passes over titles, and stops on the header or else on the first row of counts. It fails with RS_ERR_ABSENT
 * when the file is some other table. Free `fields` either way. */
bool rs_find_plain_layout(rs_sheet *sheet, const char *path, rs_plain_layout *layout, rs_log *log);
/* The one number in a label such as "3", "e3" or "model.layers.3.mlp"; else -1. */
int32_t rs_number_in_label(rs_str label);
