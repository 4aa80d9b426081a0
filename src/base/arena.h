/* arena.h: many allocations with one lifetime. One thread uses an arena at a time. */
#pragma once
#include "base/str.h"

#include <stdarg.h>

/* Zero-initialised it is empty. */
typedef struct {
    struct rs_arena_block *blocks;
    size_t used, size; /* of the first block */
} rs_arena;

/* Zeroed room for `count` items, aligned for any of our types. */
void *rs_arena_alloc(rs_arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* A copy that ends in NUL. */
char *rs_arena_copy(rs_arena *arena, rs_str text);
char *rs_arena_format(rs_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *rs_arena_vformat(rs_arena *arena, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));
/* Hands all that `from` holds to `arena`. Pointers stay valid, and `from` becomes empty. */
void rs_arena_adopt(rs_arena *arena, rs_arena *from);
void rs_arena_free(rs_arena *arena);
