#include "read/later_tasks.h"

#include "base/statistics.h"

/* They are worth reading where a group is small or mostly missing; the world of
 * a large job that lacks one rank would have all of them read for little. */
rs_ranks rs_ranks_that_need_waits(const rs_cluster *cluster)
{
    enum { SMALL_GROUP = 64 };
    int32_t *present = rs_alloc(cluster->groups.count, sizeof *present);
    rs_ranks ranks = {0};
    for (size_t g = 0; g < cluster->groups.count; g++)
        for (int32_t i = 0; i < cluster->groups.at[g].members.count; i++)
            present[g] +=
                rs_cluster_rank(cluster, rs_rank_list_at(&cluster->groups.at[g].members, i)) != NULL;
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        bool needs = false;
        RS_EACH (const rs_membership, membership, rank->groups) {
            int32_t size = cluster->groups.at[membership->group].least_size,
                    seen = present[membership->group];
            needs |= seen < size && (size <= SMALL_GROUP || 2 * seen <= size);
        }
        if (needs && rank->format != RS_FORMAT_KINETO)
            RS_PUSH(ranks, rank->id);
    }
    free(present);
    return ranks;
}

static bool is_slowed(const rs_rank *rank, double best_bytes_per_ns)
{
    const double far_slower = 1.15, noticeable = 0.005;
    double lost_ns = 0, steps_ns = 0;
    RS_EACH (const rs_link, link, rank->links) {
        double speed = rs_rdma_speed(link);
        if (speed * far_slower < best_bytes_per_ns)
            lost_ns += (double)link->time_ns * (1 - speed / best_bytes_per_ns);
    }
    RS_EACH (const rs_step, step, rank->steps)
        steps_ns += rs_greater(rs_real(rs_step_total_ns(step)), 0);
    return lost_ns > noticeable * steps_ns;
}

rs_ranks rs_slowed_senders(const rs_cluster *cluster)
{
    double best_bytes_per_ns = NAN;
    rs_ranks ranks = {0};
    RS_EACH (const rs_rank, rank, cluster->ranks)
        RS_EACH (const rs_link, link, rank->links)
            best_bytes_per_ns = fmax(best_bytes_per_ns, rs_rdma_speed(link));
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (is_slowed(rank, best_bytes_per_ns))
            RS_PUSH(ranks, rank->id);
    return ranks;
}
