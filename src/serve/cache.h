/* cache.h: values that are slow to make, shared between threads, within a budget of memory.
 * A value is made once however many ask for it, and those who want another do not wait. */
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef struct rs_cache rs_cache;

typedef struct {
    size_t size; /* of a value, which starts zeroed */
    /* Sets `*bytes` to the memory that the value holds. A failure is not remembered. */
    bool (*make)(void *value, const void *context, size_t *bytes, rs_error *err);
    /* Runs after a failure too. It may release other values. */
    void (*destroy)(void *value);
} rs_cached_type;

/* Values in use, and the few used last, stay whatever the budget. */
rs_cache *rs_cache_new(size_t budget_bytes);
/* NULL on failure. The value must not be changed, and lasts until it is released. */
void *rs_cache_get(rs_cache *cache, const rs_cached_type *type, const char *key, const void *context,
                   rs_error *err);
/* `value` may be NULL. */
void rs_cache_release(void *value);
/* No value may be in use, but by another value. */
void rs_cache_free(rs_cache *cache);
