#include "model/rank_list.h"

#include "base/decimal.h"
#include "base/sort.h"

#include <stdio.h>

rs_rank_list rs_rank_list_of(rs_arena *arena, const rs_ranks *ranks)
{
    if (!ranks->count)
        return (rs_rank_list){0};
    rs_rank_list list = {(int32_t)ranks->count, ranks->at[0],
                         ranks->count > 1 ? ranks->at[1] - ranks->at[0] : 1, NULL};
    bool even = list.stride > 0;
    for (size_t i = 2; even && i < ranks->count; i++)
        even = ranks->at[i] - ranks->at[i - 1] == list.stride;
    if (!even)
        list.uneven = memcpy(rs_arena_alloc(arena, ranks->count, sizeof(int32_t)), ranks->at,
                             ranks->count * sizeof(int32_t));
    return list;
}

int32_t rs_rank_list_find(const rs_rank_list *list, int32_t rank)
{
    if (list->count && !list->uneven) {
        int32_t position = (rank - list->first) / list->stride;
        return position >= 0 && position < list->count && rs_rank_list_at(list, position) == rank
                   ? position
                   : RS_NO_RANK;
    }
    for (int32_t i = 0; i < list->count; i++)
        if (list->uneven[i] == rank)
            return i;
    return RS_NO_RANK;
}

const char *rs_rank_list_text(rs_arena *arena, const rs_rank_list *list, size_t longest)
{
    enum { LONGEST_PIECE = 32, MOST_SPELLED_OUT = 8 };
    if (!list->uneven && list->stride > 1 && list->count > MOST_SPELLED_OUT)
        return rs_arena_format(arena, "%d, %d, ..., %d", list->first, rs_rank_list_at(list, 1),
                               rs_rank_list_at(list, list->count - 1));
    longest = (size_t)rs_min((int64_t)longest, (int64_t)list->count * LONGEST_PIECE);
    size_t size = longest + 2 * (size_t)LONGEST_PIECE, len = 0;
    char *text = rs_arena_alloc(arena, size, 1);
    for (int32_t i = 0, last; i < list->count; i = last + 1) {
        if (len > longest) {
            snprintf(text + len, size - len, ", ...");
            break;
        }
        for (last = i;
             last + 1 < list->count && rs_rank_list_at(list, last + 1) == rs_rank_list_at(list, last) + 1;)
            last++;
        len += (size_t)snprintf(text + len, size - len, "%s%d", i ? ", " : "", rs_rank_list_at(list, i));
        if (last > i)
            len += (size_t)snprintf(text + len, size - len, "-%d", rs_rank_list_at(list, last));
    }
    return text;
}

int32_t rs_rank_of_text(rs_str text)
{
    int64_t number;
    return rs_decimal_parse(text, 0, &number) ? rs_as_rank(number) : RS_NO_RANK;
}

static int by_number(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return RS_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

void rs_ranks_make_set(rs_ranks *ranks)
{
    RS_SORT(*ranks, by_number, NULL);
    size_t kept = 0;
    RS_EACH (int32_t, rank, *ranks)
        if (!kept || *rank != ranks->at[kept - 1])
            ranks->at[kept++] = *rank;
    ranks->count = kept;
}

bool rs_ranks_contain(const rs_ranks *set, int32_t rank)
{
    size_t up_to = rs_count_before(set->at, set->count, sizeof rank, &rank, by_number);
    return up_to && set->at[up_to - 1] == rank;
}

static bool parse_bound(rs_str text, int64_t least, int64_t *bound)
{
    uint64_t value;
    if (!rs_unsigned_parse(rs_str_trim(text), &value) || value >= RS_MOST_RANKS)
        return false;
    *bound = (int64_t)value;
    return *bound >= least;
}

bool rs_parse_list(rs_str text, const char *noun, rs_ranks *set, rs_error *err)
{
    typedef struct {
        int64_t first, last;
    } range;
    RS_VEC(range) ranges = {0};
    for (rs_str rest = text.len ? text : RS_STR(","), piece, low = {0}; rs_str_split(&rest, ',', &piece);) {
        range found;
        bool is_range = rs_str_contains(piece, "-");
        if (!rs_str_split(&piece, '-', &low) || !parse_bound(low, 0, &found.first) ||
            !parse_bound(is_range ? piece : low, found.first, &found.last)) {
            RS_FREE(ranges);
            return rs_fail(err, RS_ERR_USAGE, "\"%.*s\" is not a list such as 0-7,12 of %s below 1048576",
                           RS_SHOW(text), noun);
        }
        RS_PUSH(ranges, found);
    }
    /* In order, ranges that overlap cost no more than their union. */
    RS_SORT_BY_KEY(ranges);
    int64_t next = 0;
    RS_EACH (const range, each, ranges)
        for (next = rs_max(next, each->first); next <= each->last; next++)
            RS_PUSH(*set, (int32_t)next);
    RS_FREE(ranges);
    rs_ranks_make_set(set);
    return true;
}
