#include "model/cluster.h"

#include "base/sort.h"

static int by_id(const void *id, const void *rank)
{
    return RS_ORDER(*(const int32_t *)id, ((const rs_rank *)rank)->id);
}

rs_rank *rs_cluster_rank(const rs_cluster *cluster, int32_t id)
{
    return cluster->ranks.count
               ? bsearch(&id, cluster->ranks.at, cluster->ranks.count, sizeof(rs_rank), by_id)
               : NULL;
}

const rs_group *rs_cluster_group(const rs_cluster *cluster, const rs_rank *rank, uint64_t id)
{
    const rs_membership *membership = rs_rank_group(rank, id);
    return membership ? &cluster->groups.at[membership->group] : NULL;
}

rs_rank_list rs_cluster_rank_ids(const rs_cluster *cluster, rs_arena *arena)
{
    rs_ranks ids = {0};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        RS_PUSH(ids, rank->id);
    rs_rank_list list = rs_rank_list_of(arena, &ids);
    RS_FREE(ids);
    return list;
}

void rs_cluster_free(rs_cluster *cluster)
{
    RS_EACH (rs_rank, rank, cluster->ranks)
        rs_rank_free(rank);
    RS_FREE(cluster->ranks);
    RS_FREE(cluster->groups);
    RS_FREE(cluster->step_ids);
    RS_FREE(cluster->strategy.candidates);
    rs_arena_free(&cluster->arena);
}
