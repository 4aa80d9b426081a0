#include "cli/grid.h"

#include "base/text.h"

enum { GAP = 2, SHORTEST_NAME = 16 };

void rs_grid_add_column(rs_grid *grid, rs_cell_kind kind, const char *heading)
{
    rs_str lower = rs_str_of(RS_LABEL(grid->term, heading)), upper = RS_STR("");
    if (rs_str_contains(lower, "\n"))
        rs_str_split(&lower, '\n', &upper);
    RS_PUSH(grid->columns,
            (rs_grid_column){{upper, lower},
                             kind,
                             (size_t)rs_max((int64_t)rs_text_width(upper), (int64_t)rs_text_width(lower))});
}

void rs_grid_add(rs_grid *grid, const char *cell)
{
    const char *text = rs_text_printable(grid->term->arena, rs_str_of(cell ? cell : "-"));
    rs_grid_column *column = &grid->columns.at[grid->cells.count % grid->columns.count];
    column->width = (size_t)rs_max((int64_t)column->width, (int64_t)rs_text_width(rs_str_of(text)));
    RS_PUSH(grid->cells, text);
}

void rs_grid_add_detail(rs_grid *grid, const char *lead, const char *text)
{
    RS_PUSH(grid->details, (rs_grid_detail){grid->cells.count / grid->columns.count - 1, lead, text});
}

static size_t width_of(const rs_grid *grid, size_t first, size_t end)
{
    size_t width = 0;
    for (size_t c = first; c < end; c++)
        width += grid->columns.at[c].width + GAP;
    return width;
}

static void shorten_names(rs_grid *grid)
{
    for (size_t width = width_of(grid, 0, grid->columns.count) - GAP; width > grid->term->width; width--) {
        rs_grid_column *widest = NULL;
        RS_EACH (rs_grid_column, column, grid->columns)
            if (column->kind == RS_NAME && column->width > (widest ? widest->width : SHORTEST_NAME))
                widest = column;
        if (!widest)
            return;
        widest->width--;
    }
}

/* `*pending` is the space owed so far, which is not printed at the end of a line. */
static void print_cell(const rs_grid *grid, const rs_grid_column *column, rs_str text, rs_style style,
                       size_t *pending)
{
    bool cut = rs_text_width(text) > column->width;
    text = cut ? rs_text_prefix(text, column->width - strlen("...")) : text;
    size_t slack = column->width - rs_text_width(text) - (cut ? strlen("...") : 0);
    bool right = column->kind == RS_NUMBER;
    if (text.len) {
        rs_arena scratch = {0};
        fprintf(grid->term->file, "%*s", (int)(*pending + (right ? slack : 0)), "");
        rs_print(grid->term, style,
                 rs_arena_format(&scratch, "%.*s%s", (int)text.len, text.at, cut ? "..." : ""));
        rs_arena_free(&scratch);
        *pending = right ? 0 : slack;
    } else {
        *pending += slack;
    }
    *pending += GAP;
}

/* Lines 0 and 1 are the headings. */
static void print_line(const rs_grid *grid, size_t line, size_t first, size_t end)
{
    size_t pending = 0;
    bool blank = true;
    for (size_t c = 0; c < end; c++) {
        if (c >= grid->key_count && c < first)
            continue;
        const rs_grid_column *column = &grid->columns.at[c];
        rs_str text = line < 2 ? column->heading[line]
                               : rs_str_of(grid->cells.at[(line - 2) * grid->columns.count + c]);
        print_cell(grid, column, text, line < 2 ? RS_DIM : RS_PLAIN, &pending);
        blank &= !text.len;
    }
    if (!blank)
        fputc('\n', grid->term->file);
}

void rs_grid_finish(rs_grid *grid)
{
    size_t count = grid->columns.count, rows = grid->cells.count / count, detail = 0;
    shorten_names(grid);
    for (size_t first = grid->key_count, end; first < count; first = end) {
        for (end = first + 1;
             end < count &&
             width_of(grid, 0, grid->key_count) + width_of(grid, first, end + 1) - GAP <= grid->term->width;)
            end++;
        if (first > grid->key_count)
            fputc('\n', grid->term->file);
        for (size_t line = 0; line < rows + 2; line++) {
            print_line(grid, line, first, end);
            for (; detail < grid->details.count && grid->details.at[detail].row + 2 == line; detail++)
                rs_print_paragraph(grid->term, RS_DIM, grid->details.at[detail].lead, RS_DIM,
                                   grid->details.at[detail].text);
        }
    }
    RS_FREE(grid->columns);
    RS_FREE(grid->cells);
    RS_FREE(grid->details);
}
