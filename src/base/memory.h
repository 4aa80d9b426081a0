/* memory.h: heap allocation and growable arrays.
 * Running out of memory ends the run with a message, so callers do not check. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define RS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for `count` items. The caller frees it. */
void *rs_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
/* Like realloc: new room is not zeroed. */
void *rs_resize(void *block, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Gives the system what has been freed, which the C library would keep although large tables cannot use it.
 */
void rs_return_free_memory(void);

/* A growable array. Zero-initialised it is empty; its owner calls RS_FREE. */
#define RS_VEC(type)            \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

void *rs_vec_grow(void *items, size_t *capacity, size_t item_size) __attribute__((returns_nonnull));

/* Appends a value. `vec` is evaluated more than once, and pointers into it become stale. */
#define RS_PUSH(vec, ...)                                                        \
    do {                                                                         \
        if ((vec).count == (vec).capacity)                                       \
            (vec).at = rs_vec_grow((vec).at, &(vec).capacity, sizeof *(vec).at); \
        (vec).at[(vec).count] = (__VA_ARGS__);                                   \
        (vec).count++;                                                           \
    } while (0)

/* Makes room for this many items in an empty array. */
#define RS_RESERVE(vec, most) \
    ((vec).capacity = (most), (vec).at = rs_resize((vec).at, (vec).capacity, sizeof *(vec).at))

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot take them
#define RS_EACH(type, item, vec) for (type *item = (vec).at; item && item < (vec).at + (vec).count; item++)
// NOLINTEND(bugprone-macro-parentheses)
#define RS_LAST(vec) (&(vec).at[(vec).count - 1])
#define RS_FREE(vec) (free((vec).at), (vec).at = NULL, (vec).count = (vec).capacity = 0)
/* Frees `to` and hands it the items of `from`, which becomes empty. */
#define RS_MOVE(to, from) (free((to).at), (to) = (from), (from).at = NULL, (from).count = (from).capacity = 0)

static inline int64_t rs_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t rs_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t rs_divide_up(uint64_t value, uint64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}
