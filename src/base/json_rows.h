/* json_rows.h: turns a JSON document into rows of tables, in one pass.
 * A path such as "findings/ranks" names members from the document's top, and passes through arrays. */
#pragma once
#include "base/json_scan.h"

typedef enum {
    RS_TEXT_COLUMN,
    RS_INTEGER_COLUMN,
    RS_FLAG_COLUMN, /* 1 or 0 */
    RS_THOUSANDTHS_COLUMN,
    RS_MILLIONTHS_COLUMN,
    RS_ORDINAL_COLUMN /* the place, from 1, of the current item of the array at its path */
} rs_json_column_type;

typedef struct {
    const char *name;
    rs_json_column_type type;
    /* From the row's item, which is "", or from the top when it starts with a slash; NULL for the name.
     * What lies outside the item must come before it in the document. */
    const char *path;
} rs_json_column;

typedef struct {
    const char *name;
    const char *path;              /* of the array whose items are the rows; "" for one row of the whole */
    const rs_json_column *columns; /* ends in one without a name */
} rs_json_table;

/* Null and absent members give NULL and RS_UNKNOWN. */
typedef struct {
    const char *text;
    int64_t number; /* times 10^rs_json_column_scale */
} rs_json_cell;

/* The cells, one for each column, last until it returns. */
typedef void rs_json_row_fn(void *context, size_t table, const rs_json_cell *cells);

static inline int rs_json_column_scale(const rs_json_column *column)
{
    return column->type == RS_THOUSANDTHS_COLUMN ? 3 : column->type == RS_MILLIONTHS_COLUMN ? 6 : 0;
}

/* `tables` ends in one without a name, and no two have the same path. Faults stay in the scanner. */
void rs_json_rows(rs_json *json, const rs_json_table *tables, rs_json_row_fn *take_row, void *context);
