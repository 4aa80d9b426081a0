/* rank_list.h: an ordered list of ranks.
 * Nearly all groups are evenly spaced and take no memory; else every rank would hold a copy of the world. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/memory.h"

enum { RS_MOST_RANKS = 1 << 20, RS_NO_RANK = -1 };

typedef RS_VEC(int32_t) rs_ranks;

/* Zero-initialised it is empty. */
typedef struct {
    int32_t count, first, stride;
    const int32_t *uneven; /* the ranks themselves, when no stride describes them */
} rs_rank_list;

rs_rank_list rs_rank_list_of(rs_arena *arena, const rs_ranks *ranks);
/* The position of `rank`, or RS_NO_RANK. */
int32_t rs_rank_list_find(const rs_rank_list *list, int32_t rank);
/* Such as "0-3, 8" or "0, 8, ..., 120". It stops with an ellipsis after about `longest` bytes. */
const char *rs_rank_list_text(rs_arena *arena, const rs_rank_list *list, size_t longest);
/* The rank that `text` spells, or RS_NO_RANK. */
int32_t rs_rank_of_text(rs_str text);
/* Adds a list such as "0-7,12" to a set. `noun` is what it lists, in the plural. */
bool rs_parse_list(rs_str text, const char *noun, rs_ranks *set, rs_error *err);
/* Sorts the ranks and drops repeats. */
void rs_ranks_make_set(rs_ranks *ranks);
bool rs_ranks_contain(const rs_ranks *set, int32_t rank);

static inline int32_t rs_rank_list_at(const rs_rank_list *list, int32_t position)
{
    return list->uneven ? list->uneven[position] : list->first + position * list->stride;
}

/* `number` as a rank, or RS_NO_RANK when it cannot be one. */
static inline int32_t rs_as_rank(int64_t number)
{
    return number >= 0 && number < RS_MOST_RANKS ? (int32_t)number : RS_NO_RANK;
}
