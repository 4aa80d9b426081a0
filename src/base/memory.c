#include "base/memory.h"

#include "base/unfinished.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void *checked(void *block)
{
    if (block)
        return block;
    fputs("ringside: out of memory; try fewer --threads, or fewer ranks at a time\n", stderr);
    rs_unfinished_remove_all();
    _Exit(1);
}

/* Large tables are read out of order, and with small pages much of the time goes into finding those. The
 * advice covers the block's whole mapping, since realloc cannot move one that is split. */
static void *in_huge_pages(void *block, size_t bytes)
{
    enum { LEAST_BYTES = 4 << 20 };
    if (bytes >= LEAST_BYTES) {
        size_t before = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *rs_alloc(size_t count, size_t item_size)
{
    return in_huge_pages(checked(calloc(count ? count : 1, item_size)), count * item_size);
}

void *rs_resize(void *block, size_t count, size_t item_size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        return checked(NULL);
    return in_huge_pages(checked(realloc(block, bytes ? bytes : 1)), bytes);
}

void *rs_vec_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 4;
    return rs_resize(items, *capacity, item_size);
}

void rs_return_free_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
