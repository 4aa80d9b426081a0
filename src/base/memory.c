#include "base/memory.h"

#include <stdio.h>

static void *checked(void *block)
{
    if (block)
        return block;
    fputs("ringside: out of memory; try fewer --threads, or fewer ranks at a time\n", stderr);
    _Exit(1);
}

void *rs_alloc(size_t count, size_t item_size)
{
    return checked(calloc(count ? count : 1, item_size));
}

void *rs_resize(void *block, size_t count, size_t item_size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        return checked(NULL);
    return checked(realloc(block, bytes ? bytes : 1));
}

void *rs_vec_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 4;
    return rs_resize(items, *capacity, item_size);
}
