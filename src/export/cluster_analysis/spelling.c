#include "export/cluster_analysis/files.h"

#include <inttypes.h>

const char *rs_vendor_rank_set(rs_arena *arena, const rs_ranks *ranks, bool as_text)
{
    char *text = rs_arena_alloc(arena, ranks->count + 1, sizeof ", 1048575"), *end = stpcpy(text, "(");
    RS_EACH (const int32_t, rank, *ranks) {
        if (rank != ranks->at)
            end = stpcpy(end, as_text ? ", " : ",");
        char digits[RS_DECIMAL_TEXT_SIZE];
        end = mempcpy(end, digits, rs_decimal_format(*rank, 0, digits));
    }
    stpcpy(end, as_text && ranks->count == 1 ? ",)" : ")");
    return text;
}

const char *rs_vendor_step_name(rs_arena *arena, int64_t step)
{
    return step == RS_NO_STEP ? "step" : rs_arena_format(arena, "step%" PRId64, step);
}

const char *rs_vendor_group_name(rs_arena *arena, const rs_vendor_group *group)
{
    return rs_arena_format(arena, "%" PRIu64, group->group->id);
}
