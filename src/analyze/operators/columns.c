#include "analyze/operators/columns.h"

#include "base/names.h"
#include "base/sort.h"

#define AT(field) offsetof(rs_operator, field)

const rs_operator_column rs_operator_columns[] = {
    {"name", AT(name), RS_TEXT_CELLS, false},
    {"type", AT(type), RS_TEXT_CELLS, false},
    {"core", AT(core), RS_TEXT_CELLS, false},
    {"step", AT(step), RS_COUNT_CELLS, false},
    {"start_us", AT(start_ns), RS_START_CELLS, false},
    {"duration_us", AT(end_ns), RS_DURATION_CELLS, false},
    {"wait_us", AT(wait_ns), RS_TIME_CELLS, false},
    {"block_dim", AT(block_dim), RS_COUNT_CELLS, true},
    {"input_shapes", AT(input_shapes), RS_TEXT_CELLS, true},
    {"input_data_types", AT(input_types), RS_TEXT_CELLS, true},
    {"input_formats", AT(input_formats), RS_TEXT_CELLS, true},
    {"output_shapes", AT(output_shapes), RS_TEXT_CELLS, true},
    {"output_data_types", AT(output_types), RS_TEXT_CELLS, true},
    {"output_formats", AT(output_formats), RS_TEXT_CELLS, true},
    {0},
};

const rs_operator_column *rs_operator_column_named(const char *name)
{
    const rs_operator_column *column = rs_operator_columns;
    while (column->name && strcmp(column->name, name) != 0)
        column++;
    return column->name ? column : NULL;
}

const char *rs_operator_text(const rs_operator *row, const rs_operator_column *column)
{
    return *(const char *const *)((const char *)row + column->offset);
}

int64_t rs_operator_number(const rs_operator *row, const rs_operator_column *column, int64_t origin_ns)
{
    int64_t zero = column->type == RS_START_CELLS      ? origin_ns
                   : column->type == RS_DURATION_CELLS ? row->start_ns
                                                       : 0;
    return rs_subtract(*(const int64_t *)((const char *)row + column->offset), zero);
}

typedef struct {
    int64_t key;
    const rs_operator *row;
} keyed_row;

static int by_text(const void *a, const void *b, const void *pool)
{
    const rs_str *texts = ((const rs_names *)pool)->texts.at;
    return strverscmp(texts[*(const uint32_t *)a].at, texts[*(const uint32_t *)b].at);
}

/* A million rows have few distinct texts, so only those are compared. */
static void key_by_text(keyed_row *rows, size_t count, const rs_operator_column *column)
{
    rs_arena scratch = {0};
    rs_names pool = {.arena = &scratch};
    for (keyed_row *keyed = rows; keyed < rows + count; keyed++) {
        const char *text = rs_operator_text(keyed->row, column);
        keyed->key = text ? (int64_t)rs_names_add(&pool, rs_str_of(text)) : RS_UNKNOWN;
    }
    uint32_t *sorted = rs_arena_alloc(&scratch, pool.texts.count, sizeof *sorted),
             *places = rs_arena_alloc(&scratch, pool.texts.count, sizeof *places);
    for (uint32_t i = 0; i < pool.texts.count; i++)
        sorted[i] = i;
    rs_sort(sorted, pool.texts.count, sizeof *sorted, by_text, &pool);
    for (uint32_t i = 0; i < pool.texts.count; i++)
        places[sorted[i]] = i;
    for (keyed_row *keyed = rows; keyed < rows + count; keyed++)
        if (rs_known(keyed->key))
            keyed->key = places[keyed->key];
    rs_names_free(&pool);
    rs_arena_free(&scratch);
}

rs_ordered_operators rs_order_operators(const rs_rank *rank, const rs_selection *selection,
                                        const rs_operator_query *query)
{
    bool by_number = query->order_by->type != RS_TEXT_CELLS;
    RS_VEC(keyed_row) rows = {0};
    RS_EACH (const rs_operator, row, rank->operators)
        if (rs_operator_is_chosen(row, selection, query->communication, query->filter))
            RS_PUSH(rows, (keyed_row){by_number ? rs_operator_number(row, query->order_by, 0) : 0, row});
    rs_ordered_operators ordered = {0};
    if (!rows.count)
        return ordered;
    if (!by_number)
        key_by_text(rows.at, rows.count, query->order_by);
    RS_EACH (keyed_row, keyed, rows)
        keyed->key = !rs_known(keyed->key) ? INT64_MAX : query->descending ? -keyed->key : keyed->key;
    RS_SORT_BY_KEY(rows);
    RS_RESERVE(ordered, rows.count);
    RS_EACH (const keyed_row, keyed, rows)
        ordered.at[ordered.count++] = keyed->row;
    RS_FREE(rows);
    return ordered;
}
