/* dictionary.h: a database's table of ids and their texts, read one id at a time: most are never needed. */
#pragma once
#include "base/database.h"
#include "base/names.h"

typedef struct {
    rs_query query;
    rs_names ids;
    RS_VEC(rs_str) texts;
} rs_dictionary;

/* The texts last as long as `arena`. */
rs_dictionary rs_dictionary_open(rs_db *db, const char *table, const char *column, rs_arena *arena);
/* The text of the id in this column of `row`; empty when there is none. */
rs_str rs_look_up(rs_dictionary *words, rs_query *row, int column);
void rs_dictionary_close(rs_dictionary *words);
