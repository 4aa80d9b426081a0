/* grid.h: an aligned table. When it is too wide, long names are shortened; when that is not enough, its
 * columns go on in a second block. */
#pragma once
#include "cli/terminal.h"

typedef enum {
    RS_NUMBER, /* aligned right */
    RS_WORD,
    RS_NAME /* may be shortened */
} rs_cell_kind;

typedef struct {
    rs_str heading[2];
    rs_cell_kind kind;
    size_t width;
} rs_grid_column;

typedef struct {
    size_t row;
    const char *lead, *text;
} rs_grid_detail;

/* Set `term` and, if the table may be split, `key_count`: how many leading columns each block repeats. */
typedef struct {
    const rs_terminal *term;
    size_t key_count;
    RS_VEC(rs_grid_column) columns;
    RS_VEC(const char *) cells;
    RS_VEC(rs_grid_detail) details;
} rs_grid;

/* `heading` is in English, and may hold one line break. */
void rs_grid_add_column(rs_grid *grid, rs_cell_kind kind, const char *heading);
/* Cells fill the rows from left to right. NULL shows as "-". */
void rs_grid_add(rs_grid *grid, const char *cell);
/* A line under the last row. */
void rs_grid_add_detail(rs_grid *grid, const char *lead, const char *text);
/* Prints the table and frees it. */
void rs_grid_finish(rs_grid *grid);
