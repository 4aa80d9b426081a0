#include "base/json_rows.h"

#include "base/memory.h"

/* A member that some path names or passes through. */
typedef struct member {
    rs_str key;
    struct member *first_child, *next;
    const rs_json_column *column; /* that takes its value, if any does */
    rs_json_cell value;
    char *text; /* the room for value.text */
    int64_t ordinal;
    /* Of the table whose rows are its items. */
    const rs_json_table *table;
    struct member **sources;
    rs_json_cell *cells;
} member;

typedef struct {
    rs_json *json;
    const rs_json_table *tables;
    rs_json_row_fn *take_row;
    void *context;
    member top;
    rs_arena arena;
} flattening;

static member *child_of(const member *parent, rs_str key)
{
    member *child = parent->first_child;
    while (child && !(child->key.len == key.len && memcmp(child->key.at, key.at, key.len) == 0))
        child = child->next;
    return child;
}

static member *add_path(flattening *f, member *from, const char *path)
{
    member *at = *path == '/' ? &f->top : from;
    for (rs_str rest = rs_str_of(path), key; rs_str_split(&rest, '/', &key);) {
        member *child = key.len ? child_of(at, key) : at;
        if (!child) {
            child = rs_arena_alloc(&f->arena, 1, sizeof *child);
            *child = (member){.key = key, .next = at->first_child};
            at->first_child = child;
        }
        at = child;
    }
    return at;
}

static void add_table(flattening *f, const rs_json_table *table)
{
    size_t count = 0;
    while (table->columns[count].name)
        count++;
    member *rows = add_path(f, &f->top, table->path);
    rows->table = table;
    rows->sources = rs_arena_alloc(&f->arena, count, sizeof(member *));
    rows->cells = rs_arena_alloc(&f->arena, count, sizeof *rows->cells);
    for (size_t i = 0; i < count; i++) {
        const rs_json_column *column = &table->columns[i];
        rows->sources[i] = add_path(f, rows, column->path ? column->path : column->name);
        if (column->type != RS_ORDINAL_COLUMN)
            rows->sources[i]->column = column;
    }
}

static void forget(member *at)
{
    free(at->text);
    at->text = NULL;
    at->value = (rs_json_cell){NULL, RS_UNKNOWN};
    for (member *child = at->first_child; child; child = child->next)
        forget(child);
}

static void read_cell(rs_json *json, member *at)
{
    rs_str text;
    if (at->column->type == RS_FLAG_COLUMN) {
        char first = rs_json_peek(json);
        at->value.number = first == 't' ? 1 : first == 'f' ? 0 : RS_UNKNOWN;
        rs_json_skip(json);
    } else if (at->column->type != RS_TEXT_COLUMN) {
        at->value.number = rs_json_decimal(json, rs_json_column_scale(at->column));
    } else if (rs_json_string(json, &text)) {
        at->value.text = at->text = rs_resize(at->text, text.len + 1, 1);
        *(char *)mempcpy(at->text, text.at, text.len) = '\0';
    }
}

static void end_row(const flattening *f, const member *rows)
{
    const rs_json_column *columns = rows->table->columns;
    for (size_t i = 0; columns[i].name; i++)
        rows->cells[i] = columns[i].type == RS_ORDINAL_COLUMN
                             ? (rs_json_cell){NULL, rows->sources[i]->ordinal}
                             : rows->sources[i]->value;
    f->take_row(f->context, (size_t)(rows->table - f->tables), rows->cells);
}

static void read_item(flattening *f, member *at);

static void read_value(flattening *f, member *at)
{
    rs_json *json = f->json;
    if (rs_json_peek(json) == '[' && rs_json_array(json)) {
        for (at->ordinal = 1; rs_json_item(json); at->ordinal++)
            read_item(f, at);
    } else if (at->column) {
        read_cell(json, at);
    } else if (rs_json_object(json)) {
        for (rs_str key; rs_json_key(json, &key);) {
            member *child = child_of(at, key);
            if (child)
                read_value(f, child);
            else
                rs_json_skip(json);
        }
    }
}

static void read_item(flattening *f, member *at)
{
    forget(at);
    read_value(f, at);
    if (at->table)
        end_row(f, at);
}

void rs_json_rows(rs_json *json, const rs_json_table *tables, rs_json_row_fn *take_row, void *context)
{
    flattening f = {json, tables, take_row, context, .top = {.ordinal = 1}};
    for (const rs_json_table *table = tables; table->name; table++)
        add_table(&f, table);
    read_item(&f, &f.top);
    forget(&f.top);
    rs_arena_free(&f.arena);
}
