#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

typedef struct {
    size_t size;
    rs_compare_fn *compare; /* NULL: by the leading key */
    const void *context;
    char *spare;
} sorter;

static int64_t key_of(const void *item)
{
    int64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

static bool comes_before(const sorter *s, const void *a, const void *b)
{
    return s->compare ? s->compare(a, b, s->context) < 0 : key_of(a) < key_of(b);
}

static void merge_sort(const sorter *s, char *items, size_t count)
{
    if (count < 2)
        return;
    char *right = items + count / 2 * s->size, *end = items + count * s->size;
    merge_sort(s, items, count / 2);
    merge_sort(s, right, count - count / 2);

    /* Only the left items that the first right one passes have to move. */
    char *out = right;
    while (out > items && comes_before(s, right, out - s->size))
        out -= s->size;
    if (out == right)
        return;
    char *left = s->spare, *left_end = left + (right - out);
    memcpy(left, out, (size_t)(right - out));
    for (; left < left_end && right < end; out += s->size) {
        char **next = comes_before(s, right, left) ? &right : &left;
        memcpy(out, *next, s->size);
        *next += s->size;
    }
    memcpy(out, left, (size_t)(left_end - left));
}

void rs_sort(void *items, size_t count, size_t item_size, rs_compare_fn *compare, const void *context)
{
    if (count < 2)
        return;
    sorter s = {item_size, compare, context, rs_resize(NULL, count / 2, item_size)};
    merge_sort(&s, items, count);
    free(s.spare);
}

void rs_sort_by_key(void *items, size_t count, size_t item_size)
{
    rs_sort(items, count, item_size, NULL, NULL);
}

static inline size_t search(const sorter *s, const char *items, size_t count, const void *key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (comes_before(s, key, items + middle * s->size))
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

size_t rs_count_before(const void *items, size_t count, size_t item_size, const void *key,
                       rs_compare_fn *compare)
{
    return search(&(sorter){.size = item_size, .compare = compare}, items, count, key);
}

size_t rs_count_up_to(const void *items, size_t count, size_t item_size, int64_t key)
{
    return search(&(sorter){.size = item_size}, items, count, &key);
}

void *rs_find_key(void *items, size_t count, size_t item_size, int64_t key)
{
    /* Ids mostly count up by one, and then need no search. */
    uint64_t guess = count ? (uint64_t)key - (uint64_t)key_of(items) : 0;
    if (count && guess < count - 1) {
        char *item = (char *)items + guess * item_size;
        if (key_of(item) == key && key_of(item + item_size) != key)
            return item;
    }
    size_t up_to = rs_count_up_to(items, count, item_size, key);
    if (!up_to)
        return NULL;
    char *last = (char *)items + (up_to - 1) * item_size;
    return key_of(last) == key ? last : NULL;
}
