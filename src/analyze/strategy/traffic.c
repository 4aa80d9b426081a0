#include "analyze/strategy/traffic.h"

/* What one rank did in one of its groups. */
typedef struct {
    const rs_comm_op *step; /* the first operation of the last step counted */
    const rs_comm_op *opening[2];
    int64_t point_to_point;
} own_traffic;

/* The backward pass begins a third into the step, and in a pipeline the last one after most receives. */
static int64_t late_from_ns(const rs_rank *rank, const rs_comm_op *first, const rs_comm_op *end)
{
    const rs_step *step = rs_rank_step(rank, first->step);
    int64_t last_ns = first->end_ns, receives = 0;
    for (const rs_comm_op *op = first; op < end; op++) {
        last_ns = rs_max(last_ns, op->end_ns);
        receives += rs_comm_may_receive(op->kind);
    }
    int64_t span_ns = rs_max(rs_subtract(last_ns, first->start_ns), step ? step->span_ns : RS_UNKNOWN);
    int64_t from_ns = rs_subtract(last_ns, rs_max(span_ns, 0) / 3 * 2);
    receives = (receives + 1) / 2;
    for (const rs_comm_op *op = first; receives; op++)
        if (rs_comm_may_receive(op->kind) && !--receives)
            from_ns = rs_max(from_ns, op->start_ns);
    return from_ns;
}

static void count_op(const rs_comm_op *op, int64_t late_ns, own_traffic *own, rs_traffic *traffic)
{
    if (rs_comm_is_point_to_point(op->kind)) {
        if (own->point_to_point < 2)
            own->opening[own->point_to_point] = op;
        own->point_to_point++;
        traffic->point_to_point++;
    }
    traffic->all_to_all += op->kind == RS_COMM_ALL_TO_ALL;
    if (op->kind == RS_COMM_ALL_REDUCE || op->kind == RS_COMM_ALL_GATHER ||
        op->kind == RS_COMM_REDUCE_SCATTER) {
        traffic->reductions++;
        traffic->all_reduces += op->kind == RS_COMM_ALL_REDUCE;
        traffic->late += op->end_ns > late_ns;
    }
}

/* The members of a ring run as many exchanges each, equally far apart. A pipeline's ends run fewer than its
 * middle, and after its first exchange the last stage runs a backward pass that the first does not. */
static void compare_with_first_member(const own_traffic *own, rs_traffic *traffic)
{
    const rs_comm_op *first = own->opening[0], *second = own->opening[1];
    int64_t pause_ns = second && first->kind == RS_COMM_BATCH
                           ? rs_max(rs_subtract(second->start_ns, first->end_ns), 0)
                           : RS_UNKNOWN;
    if (!traffic->exchanging++) {
        traffic->first_count = own->point_to_point;
        traffic->first_pause_ns = pause_ns;
    }
    int64_t shorter_ns = rs_min(pause_ns, traffic->first_pause_ns);
    traffic->dissimilar += !rs_known(shorter_ns) || own->point_to_point != traffic->first_count ||
                           rs_max(pause_ns, traffic->first_pause_ns) / 2 > shorter_ns;
}

static void count_rank(const rs_rank *rank, rs_traffic *traffic)
{
    own_traffic *own = rs_alloc(rank->groups.count, sizeof *own);
    const rs_comm_op *all_end = rank->comm_ops.at + rank->comm_ops.count;
    for (const rs_comm_op *first = rank->comm_ops.at, *end = first; first < all_end; first = end) {
        while (end < all_end && end->step == first->step)
            end++;
        int64_t late_ns = late_from_ns(rank, first, end);
        for (const rs_comm_op *op = first; op < end; op++) {
            const rs_membership *membership = rs_rank_group(rank, op->group_id);
            if (!membership)
                continue;
            own_traffic *in_group = &own[membership - rank->groups.at];
            traffic[membership->group].rank_steps += in_group->step != first;
            in_group->step = first;
            count_op(op, late_ns, in_group, &traffic[membership->group]);
        }
    }
    for (size_t m = 0; m < rank->groups.count; m++)
        if (own[m].point_to_point)
            compare_with_first_member(&own[m], &traffic[rank->groups.at[m].group]);
    free(own);
}

rs_traffic *rs_traffic_of_groups(const rs_cluster *cluster)
{
    rs_traffic *traffic = rs_alloc(cluster->groups.count, sizeof *traffic);
    RS_EACH (const rs_rank, rank, cluster->ranks)
        if (rank->comm_ops.count)
            count_rank(rank, traffic);
    return traffic;
}

void rs_traffic_pool(rs_traffic *sum, const rs_traffic *traffic)
{
    sum->rank_steps += traffic->rank_steps;
    sum->point_to_point += traffic->point_to_point;
    sum->all_to_all += traffic->all_to_all;
    sum->reductions += traffic->reductions;
    sum->all_reduces += traffic->all_reduces;
    sum->late += traffic->late;
    /* One member alone shows no likeness. */
    sum->exchanging += traffic->exchanging > 1;
    sum->dissimilar += traffic->exchanging > 1 && traffic->dissimilar;
}

rs_hint rs_traffic_hint(const rs_traffic *traffic)
{
    enum { MANY_PER_STEP = 4 };
    if (traffic->point_to_point)
        return traffic->exchanging > 2 * traffic->dissimilar ? RS_HINT_EXCHANGE : RS_HINT_PIPELINE;
    if (traffic->all_to_all && 2 * traffic->all_to_all >= traffic->reductions)
        return RS_HINT_ALL_TO_ALL;
    if (traffic->reductions && 10 * traffic->late >= 9 * traffic->reductions)
        return RS_HINT_LATE;
    if (!traffic->reductions || traffic->reductions < MANY_PER_STEP * traffic->rank_steps)
        return RS_HINT_NONE;
    return rs_traffic_mostly_gathers(traffic) ? RS_HINT_GATHERS : RS_HINT_BUSY;
}
