/* names.h: keeps one copy of each distinct string, and numbers the strings in order of arrival.
 * Any bytes may serve as a string, so it doubles as the map from a small key to a dense index. */
#pragma once
#include "base/arena.h"
#include "base/memory.h"

/* Set `arena` and zero the rest. The strings belong to the arena and outlive the pool. */
typedef struct {
    rs_arena *arena;
    RS_VEC(rs_str) texts;
    struct rs_name_slot *slots;
    size_t slot_count;
} rs_names;

#define RS_NO_NAME UINT32_MAX
/* The bytes of a variable as a key. A struct must have no padding. */
#define RS_KEY(variable) ((rs_str){(const char *)&(variable), sizeof(variable)})

/* The number of `text`, which is copied when new and so may point into a read buffer. */
uint32_t rs_names_add(rs_names *pool, rs_str text);
/* Adds `text`, and says whether it was new. */
bool rs_names_add_new(rs_names *pool, rs_str text);
/* The number of `text`, or RS_NO_NAME. */
uint32_t rs_names_find(const rs_names *pool, rs_str text);
/* The pool's copy of `text`, ending in NUL. Equal strings give equal pointers. */
const char *rs_intern(rs_names *pool, rs_str text);
void rs_names_free(rs_names *pool);
