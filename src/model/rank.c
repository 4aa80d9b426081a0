#include "model/rank.h"

#include "base/sort.h"

rs_rank rs_rank_unknown(void)
{
    return (rs_rank){.id = RS_NO_RANK,
                     .device = RS_NO_RANK,
                     .stage = RS_NO_RANK,
                     .sequence_parallel = -1,
                     .host = RS_NO_RANK,
                     .boot_ns = RS_UNKNOWN,
                     .process_id = RS_UNKNOWN,
                     .captured_ns = RS_UNKNOWN,
                     .capture_length_ns = RS_UNKNOWN};
}

rs_step rs_step_unknown(int64_t id)
{
    return (rs_step){.id = id,
                     .computing_ns = RS_UNKNOWN,
                     .overlapped_ns = RS_UNKNOWN,
                     .not_overlapped_ns = RS_UNKNOWN,
                     .free_ns = RS_UNKNOWN,
                     .preparing_ns = RS_UNKNOWN,
                     .span_ns = RS_UNKNOWN,
                     .recorded_bubble_ns = RS_UNKNOWN};
}

int64_t rs_step_total_ns(const rs_step *step)
{
    return rs_add(rs_add(step->computing_ns, step->not_overlapped_ns),
                  rs_add(step->free_ns, rs_max(step->preparing_ns, 0)));
}

rs_step *rs_rank_step(const rs_rank *rank, int64_t id)
{
    return RS_FIND_KEY(rank->steps, id);
}

rs_membership *rs_rank_group(const rs_rank *rank, uint64_t id)
{
    RS_EACH (rs_membership, group, rank->groups)
        if (group->id == id)
            return group;
    return NULL;
}

rs_membership *rs_rank_join(rs_rank *rank, uint64_t id)
{
    rs_membership *known = rs_rank_group(rank, id);
    if (known)
        return known;
    RS_PUSH(rank->groups, (rs_membership){.id = id});
    return RS_LAST(rank->groups);
}

int32_t rs_likely_host(const rs_rank *rank)
{
    return rank->host != RS_NO_RANK ? rank->host
                                    : -RS_MOST_RANKS - (rank->id - (int32_t)rs_max(rank->device, 0));
}

bool rs_rank_has_events(const rs_rank *rank, const char *what, rs_error *err)
{
    return !rank->pack || rs_fail(err, RS_ERR_INPUT,
                                  "%s: a pack holds no single events, and %s needs them. Give rank %d's own "
                                  "profile beside the pack: %s",
                                  rank->pack, what, rank->id, rank->path);
}

void rs_rank_free(rs_rank *rank)
{
    RS_FREE(rank->steps);
    RS_FREE(rank->groups);
    RS_FREE(rank->comm_ops);
    RS_FREE(rank->links);
    RS_FREE(rank->operators);
    rs_kernels_free(&rank->kernels);
    RS_FREE(rank->waits);
    RS_FREE(rank->sources);
    RS_FREE(rank->transits);
    RS_FREE(rank->volumes);
    RS_FREE(rank->matrix);
    RS_FREE(rank->sendings);
    RS_FREE(rank->port);
    RS_FREE(rank->expert_kernels);
    RS_FREE(rank->layer_marks);
}

const char *rs_format_name(rs_format format)
{
    static const char *const names[] = {"ascend-text", "ascend-db", "kineto", "mixed"};
    return names[format];
}
