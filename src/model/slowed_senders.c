#include "model/slowed_senders.h"

#include "base/statistics.h"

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
