/* How fast the ports were seen to be. Operations include waiting, so every figure is a lower bound. Senders
 * that share a port are each slower than it, so what arrives at once is added up. */
#include "analyze/fabric/flows.h"
#include "analyze/fabric/flows_patterns.h"
#include "base/names.h"

static const double least_bytes = 1e6;

/* What a card received during some of its operations, which are added by start. */
typedef struct {
    double size_bytes, busy_ns;
    int64_t until_ns;
} intake;

static void take_in(intake *into, const rs_comm_op *op, double size_bytes)
{
    int64_t from_ns = into->busy_ns > 0 && into->until_ns > op->start_ns ? into->until_ns : op->start_ns;
    into->size_bytes += size_bytes;
    if (op->end_ns > from_ns) {
        into->busy_ns += rs_since(from_ns, op->end_ns);
        into->until_ns = op->end_ns;
    }
}

static double speed_of(const intake *taken)
{
    return taken->size_bytes >= least_bytes && taken->busy_ns > 0 ? taken->size_bytes / taken->busy_ns : NAN;
}

/* The share of a collective's buffer that each member's port carries at the least; 0 when unknown. */
static double least_share(const rs_cluster *cluster, const rs_group *group)
{
    const rs_rank *first = NULL;
    double neighbours = 0, count = group->members.count;
    for (int32_t i = 0; i < group->members.count; i++) {
        const rs_rank *rank = rs_cluster_rank(cluster, rs_rank_list_at(&group->members, i));
        if (!rank || rank->host == RS_NO_RANK)
            return 0;
        first = first ? first : rank;
        neighbours += rank->host == first->host;
    }
    return count != 0 ? (count - neighbours) / count / neighbours : 0;
}

static void add_operations(const rs_cluster *cluster, const rs_rank *rank, const double *shares,
                           rs_carried *most)
{
    intake together = {0};
    int64_t last_start_ns = 0;
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        const rs_group *group = rs_cluster_group(cluster, rank, op->group_id);
        const rs_rank *peer = op->kind == RS_COMM_RECEIVE ? rs_cluster_rank(cluster, op->peer) : NULL;
        double size_bytes = 0;
        if (peer && peer->host != rank->host && peer->host != RS_NO_RANK && rank->host != RS_NO_RANK)
            size_bytes = rs_real(op->size_bytes);
        else if (group && rs_comm_ends_together(op->kind))
            size_bytes = rs_whole_bytes(op, rank->format, group->members.count) *
                         shares[group - cluster->groups.at] * (op->kind == RS_COMM_ALL_REDUCE ? 2 : 1);
        /* A receive may find some megabytes in the library's buffers already. */
        if (!(size_bytes >= (peer ? 64e6 : least_bytes)) || op->end_ns <= op->start_ns)
            continue;
        /* A later step's operation can start earlier, and then begins anew too. */
        if (op->start_ns >= together.until_ns || op->start_ns < last_start_ns)
            together = (intake){0};
        last_start_ns = op->start_ns;
        take_in(&together, op, size_bytes);
        most->alone = fmax(most->alone, size_bytes / rs_since(op->start_ns, op->end_ns));
        most->together = fmax(most->together, speed_of(&together));
    }
}

/* The RDMA bytes of the link matrices, by receiver, step and group. */
typedef struct {
    rs_names keys;
    RS_VEC(double) bytes;
} arrivals;

static void add_arrivals(const rs_rank *rank, arrivals *all)
{
    RS_EACH (const rs_link, link, rank->links) {
        if (link->in_group || !link->transport || !rs_is_rdma(link->transport) || link->size_bytes <= 0)
            continue;
        const rs_membership *membership = rs_rank_group(rank, link->group_id);
        if (!membership)
            continue;
        int64_t key[] = {link->dst, link->step, membership->group};
        uint32_t number = rs_names_add(&all->keys, RS_KEY(key));
        if (number >= all->bytes.count)
            RS_PUSH(all->bytes, 0);
        all->bytes.at[number] += (double)link->size_bytes;
    }
}

/* A step's bytes arrive while the receiver is in an operation of their groups. Each is taken from `all` once.
 */
static double carried_by_arrivals(const rs_rank *rank, arrivals *all)
{
    double most = NAN;
    intake in_step = {0};
    RS_EACH (const rs_comm_op, op, rank->comm_ops) {
        const rs_membership *membership = rs_rank_group(rank, op->group_id);
        int64_t key[] = {rank->id, op->step, membership ? membership->group : RS_NONE};
        uint32_t number = rs_names_find(&all->keys, RS_KEY(key));
        if (number != RS_NO_NAME) {
            take_in(&in_step, op, all->bytes.at[number]);
            all->bytes.at[number] = 0;
        }
        if (op == RS_LAST(rank->comm_ops) || op[1].step != op->step) {
            most = fmax(most, speed_of(&in_step));
            in_step = (intake){0};
        }
    }
    return most;
}

rs_carried rs_carried_by_ports(const rs_cluster *cluster)
{
    rs_carried most = {NAN, NAN};
    double *shares = rs_alloc(cluster->groups.count, sizeof *shares);
    rs_arena scratch = {0};
    arrivals all = {.keys.arena = &scratch};
    for (size_t g = 0; cluster->format == RS_FORMAT_KINETO && g < cluster->groups.count; g++)
        shares[g] = least_share(cluster, &cluster->groups.at[g]);
    RS_EACH (const rs_rank, rank, cluster->ranks) {
        RS_EACH (const rs_link, link, rank->links)
            most.alone = fmax(most.alone, rs_rdma_speed(link));
        add_arrivals(rank, &all);
        if (cluster->format == RS_FORMAT_KINETO)
            add_operations(cluster, rank, shares, &most);
    }
    for (size_t i = 0; all.bytes.count && i < cluster->ranks.count; i++)
        most.together = fmax(most.together, carried_by_arrivals(&cluster->ranks.at[i], &all));
    most.together = fmax(most.together, most.alone);
    RS_FREE(all.bytes);
    rs_names_free(&all.keys);
    rs_arena_free(&scratch);
    free(shares);
    return most;
}
