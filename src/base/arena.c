#include "base/arena.h"

#include "base/memory.h"

#include <stdio.h>

/* The first block is small because each of many thousand ranks has an arena. */
enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct rs_arena_block {
    struct rs_arena_block *next;
    char bytes[];
};

void *rs_arena_alloc(rs_arena *arena, size_t count, size_t item_size)
{
    size_t bytes = (count * item_size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->blocks || bytes > arena->size - arena->used) {
        size_t size = arena->size < FIRST_BLOCK ? FIRST_BLOCK : arena->size * 2;
        size = size > LARGEST_BLOCK ? LARGEST_BLOCK : size;
        size = size < bytes ? bytes : size;
        struct rs_arena_block *block = rs_alloc(1, sizeof *block + size);
        block->next = arena->blocks;
        *arena = (rs_arena){.blocks = block, .size = size};
    }
    void *room = arena->blocks->bytes + arena->used;
    arena->used += bytes;
    return room;
}

char *rs_arena_copy(rs_arena *arena, rs_str text)
{
    char *copy = rs_arena_alloc(arena, text.len + 1, 1);
    if (text.len)
        memcpy(copy, text.at, text.len);
    return copy;
}

char *rs_arena_vformat(rs_arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = len < 0 ? 1 : (size_t)len + 1;
    char *text = rs_arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *rs_arena_format(rs_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = rs_arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

void rs_arena_adopt(rs_arena *arena, rs_arena *from)
{
    struct rs_arena_block *last = from->blocks;
    if (!last)
        return;
    while (last->next)
        last = last->next;
    last->next = arena->blocks;
    *arena = *from;
    *from = (rs_arena){0};
}

void rs_arena_free(rs_arena *arena)
{
    while (arena->blocks) {
        struct rs_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (rs_arena){0};
}
