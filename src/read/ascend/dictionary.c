#include "read/ascend/dictionary.h"

rs_dictionary rs_dictionary_open(rs_db *db, const char *table, const char *column, rs_arena *arena)
{
    return (rs_dictionary){rs_db_select(db, table, column, "id = ?"), {.arena = arena}, {0}};
}

rs_str rs_look_up(rs_dictionary *words, rs_query *row, int column)
{
    int64_t id = rs_query_number(row, column, 0);
    uint32_t index = rs_names_add(&words->ids, RS_KEY(id));
    if (index == words->texts.count) {
        rs_str text = rs_query_find(&words->query, id) ? rs_query_text(&words->query, 0) : RS_STR("");
        RS_PUSH(words->texts, (rs_str){rs_arena_copy(words->ids.arena, text), text.len});
    }
    return words->texts.at[index];
}

void rs_dictionary_close(rs_dictionary *words)
{
    rs_query_close(&words->query);
    rs_names_free(&words->ids);
    RS_FREE(words->texts);
}
