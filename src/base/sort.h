/* sort.h: stable sorting, so that ties come out alike with every C library.
 * Profiles are nearly in order already, which this merge sort turns into nearly linear time. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef int rs_compare_fn(const void *a, const void *b, const void *context);

void rs_sort(void *items, size_t count, size_t item_size, rs_compare_fn *compare, const void *context);
/* How many sorted items come before `key` or are equal to it. */
size_t rs_count_before(const void *items, size_t count, size_t item_size, const void *key,
                       rs_compare_fn *compare);
/* For items whose first member is their int64_t key. */
void rs_sort_by_key(void *items, size_t count, size_t item_size);
/* How many of such items, once sorted, have a key of at most `key`. */
size_t rs_count_up_to(const void *items, size_t count, size_t item_size, int64_t key);
/* The last of such items with exactly this key, or NULL. */
void *rs_find_key(void *items, size_t count, size_t item_size, int64_t key);

#define RS_SORT(vec, compare, context) rs_sort((vec).at, (vec).count, sizeof *(vec).at, compare, context)
#define RS_SORT_BY_KEY(vec) rs_sort_by_key((vec).at, (vec).count, sizeof *(vec).at)
#define RS_COUNT_UP_TO(vec, key) rs_count_up_to((vec).at, (vec).count, sizeof *(vec).at, key)
#define RS_FIND_KEY(vec, key) rs_find_key((vec).at, (vec).count, sizeof *(vec).at, key)

/* -1, 0 or 1. */
#define RS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
